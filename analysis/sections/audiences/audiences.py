"""The section that splits a report's main result by each background question."""

import pandas as pd

from analysis.audiences import pairs, scales
from analysis.audiences.groups import FEWEST_PEOPLE
from analysis.audiences.splitting import LEVEL, Split, audiences
from analysis.conventions import SIGNIFICANCE
from analysis.document import Section
from analysis.evaluation.validation import scored_rows, validation_rows
from analysis.judgments import for_ranking
from analysis.phrases import count, listed, p_value
from analysis.ranking.effects.combinations import has_combinations
from analysis.ranking.systems.votes import between_conditions
from analysis.results import Result
from analysis.sections.audiences import drawn
from analysis.sections.audiences.people import have_answers, numbered
from analysis.sections.data import BELIEF, RATINGS, SYSTEMS, ReportData, StudyData
from analysis.sections.parts import Labels, Written, empty_section
from analysis.sections.spec import SectionSpec

_TITLE = "Audiences"
_MOST_FIGURES = 4
_NOTHING = (
    f"This needs a background question with two answers that at least {FEWEST_PEOPLE} people "
    "each gave."
)
_PARAGRAPHS = (
    "Each group's figures come from the main analysis, run on that group alone. A clear result "
    "in one group and none in another does not show that they differ: only the test does. It "
    "shuffles whole people between the groups, is adjusted for the number of tests, and speaks "
    "of these claims and texts.",
    "A split is not causal. Nobody was assigned to a group at random, so groups differ in much "
    "besides their answer. Treat a difference that was not planned for as a lead for a new study.",
    f"No group or figure that is shown rests on fewer than {FEWEST_PEOPLE} people.",
)


def compute(study: StudyData) -> Result:
    rows, found = numbered(study)
    if not found:
        return Result({key: pd.DataFrame() for key in SECTION.table_keys}, ())
    return audiences(main_split(study, rows), found, study.settings.seed)


def main_split(study: StudyData, rows: pd.DataFrame) -> Split:
    """Of the result that the report opens with."""
    if study.compares == BELIEF:
        return scales.of_condition_effects(rows)
    if study.compares == RATINGS:
        return scales.of_ratings(rows)
    ranked, scored, seed = for_ranking(rows), scored_rows(rows), study.settings.seed
    if study.compares == SYSTEMS and between_conditions(ranked).any():
        return pairs.of_leaderboard(ranked, study.fits)
    validates = study.extent.validation_judgments or 2 * len(validation_rows(rows)) >= len(rows)
    if validates and len(scored):
        return pairs.of_accuracy(scored)
    if study.about_techniques and any(map(has_combinations, study.fits().values())):
        return pairs.of_effects(ranked, study.fits, seed)
    return pairs.of_strengths(ranked, study.fits, seed)


def write(report: ReportData, labels: Labels) -> Written:
    rows, tests = report.tables["audiences"], report.tables["audience_tests"]
    if tests.empty:
        return empty_section("audiences", _TITLE, _NOTHING)
    view = drawn.VIEWS[tests["table"].iloc[0]]
    tests = labels.arranged(tests.rename(columns={"measure": "kpi"})).sort_index()
    tests["subject"] = [drawn.HOW_HIGH if of == LEVEL else view.subject for of in tests["of"]]
    tests["clear"] = tests["p_adjusted"] < SIGNIFICANCE
    figures, tables = [], [drawn.tests_table(tests, view)]
    if len(rows):
        rows = view.named(rows, labels)
        by_question = dict(iter(rows.groupby("question", sort=False)))
        tables += [drawn.groups_table(own, view) for own in by_question.values()]
        # Those whose groups clearly differ are drawn first.
        first = tests.sort_values("clear", ascending=False, kind="stable")["question"].unique()
        shown = [by_question[question] for question in first if question in by_question]
        figures = [drawn.groups_figure(own, view, labels) for own in shown[:_MOST_FIGURES]]
    findings = _findings(tests)
    section = Section("audiences", _TITLE, _PARAGRAPHS, tuple(figures), tuple(tables), findings)
    return Written(section)


def _findings(tests: pd.DataFrame) -> tuple[str, ...]:
    said, alike, untested = [], [], []
    for question, own in tests.groupby("question", sort=False):
        if own["p"].isna().all():
            untested.append(f"“{question}”")
        elif not own["clear"].any():
            alike.append(f"“{question}”")
        else:
            differences = [
                f"{test['subject']} ({test['kpi_name']}, adjusted p {p_value(test['p_adjusted'])})"
                for _, test in own[own["clear"]].iterrows()
            ]
            said.append(f"The groups of “{question}” clearly differ in {listed(differences)}.")
    if said:
        said[-1] += " That does not show that the answer is the cause."
    if alike:
        said.append(
            f"The groups of {listed(alike)} do not clearly differ. That does not show that they "
            "are alike: small groups can hide a large difference."
        )
    if untested:
        said.append(f"The groups of {listed(untested)} could not be compared.")
    return tuple(said)


def _methods(report: ReportData) -> str:
    tests = report.tables["audience_tests"].dropna(subset="p")
    if tests.empty:
        return ""
    questions = count(tests["question"].nunique(), "background question")
    return (
        f"We repeated the main analysis in each group of at least {FEWEST_PEOPLE} people of "
        f"{questions}, and tested for differences between the groups by permuting whole "
        f"{report.nouns[1]}s with a studentised statistic, adjusted by Holm's method for "
        f"{count(len(tests), 'test')}."
    )


SECTION: SectionSpec = SectionSpec(
    "audiences",
    compute,
    write,
    other_tables=("audience_tests",),
    pairs="all",
    suits=have_answers,
    slow=True,
    order=56,
    progress="Comparing the audiences",
    noun="the audiences",
    methods={"audience_tests": _methods},
)
