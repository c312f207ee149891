"""The section that opens an experiment's report: each arm's effect against the control."""

from dataclasses import replace

import pandas as pd

from analysis.document import Answer, Figure, Section, Table
from analysis.experiments.conclusions import measures
from analysis.experiments.effects import COLUMNS, JSON_COLUMNS, condition_effects
from analysis.experiments.least_squares import FEWEST_GAPS_FOR_A_TERM
from analysis.phrases import count, listed
from analysis.rendering import tabulating as t
from analysis.rendering.forest import forest_plot
from analysis.results import Result, Warnings, stacked
from analysis.sections.data import ReportData, StudyData
from analysis.sections.experiments import sentences
from analysis.sections.experiments.outcome import (
    CONDITION,
    MAX_DRAWN,
    Outcome,
    at_both_ends,
    outcomes,
)
from analysis.sections.parts import Labels, Written, empty_section
from analysis.sections.spec import SectionSpec

_KEY, _TITLE = "condition_effects", "Each arm's effect"
_PARAGRAPHS = (
    "An effect is how far an arm's ratings after lie from the control's, in points of the scale, "
    "allowing for the claim and for any rating before and covariates. Everyone who answered counts "
    "in the arm that they were assigned to, even if they were excluded later.",
    "The 95% interval is for these texts. The general interval also treats them as a sample of "
    "their condition, so it is the one to quote for replies of that kind. It is wide where there "
    "are few texts or few claims, since the texts of one claim may work alike.",
    "The words follow the adjusted p, which corrects for the number of arms by Holm's method. The "
    "intervals are not corrected. Two arms differ only if a test of the two says so: one having an "
    "effect and the other not does not show it.",
)


def compute(study: StudyData) -> Result:
    rows, warnings, without = study.rows, Warnings(), stacked([], COLUMNS)
    if rows["excluded"].any():
        # Blanked and not dropped, so that an arm with nobody left keeps its row.
        without = condition_effects(rows.assign(after=rows["after"].mask(rows["excluded"])))
    tables = {
        _KEY: condition_effects(rows, warnings),
        "effects_without_excluded": without,
        "measures": measures(rows),
    }
    return Result(tables, warnings.lines())


def write(report: ReportData, labels: Labels) -> Written:
    each = list(outcomes(report, labels))
    if not each or not report.n_judgments:
        return empty_section(_KEY, _TITLE, "This needs answers in the control and in another arm.")
    answers = {outcome.slug: _answer(outcome) for outcome in each}
    findings = tuple(" ".join([a.finding, *a.cautions]) for a in answers.values())
    bounds = [f"{o.points(o.about['small'])} of {o.noun}" for o in each if o.about["small"] > 0]
    small = (
        f"An effect is called small if its whole interval is within {listed(bounds)}. That is a "
        "twentieth of the scale, or a sixth of the answers' standard deviation where the scale's "
        "ends are not known."
    )
    section = Section(
        _KEY,
        _TITLE,
        _PARAGRAPHS + (small,) * bool(bounds),
        tuple(filter(None, (_figure(outcome, general=True) for outcome in each))),
        tuple(table for outcome in each for table in _tables(outcome)),
        findings,
    )
    return Written(
        section,
        findings,
        tuple(f"{a.title}: {a.certainty}" for a in answers.values() if a.certainty),
        tuple(step for outcome in each for step in sentences.advice(outcome)),
        answers,
    )


def _answer(outcome: Outcome) -> Answer:
    return Answer(
        outcome.title,
        sentences.finding(outcome),
        sentences.certainty(outcome),
        _figure(outcome, general=False),
        cautions=sentences.changes_without_excluded(outcome),
    )


def _figure(outcome: Outcome, general: bool) -> Figure | None:
    arms = outcome.arms
    if arms["effect"].isna().all() or (general and arms["general_low"].isna().all()):
        return None
    caption = (
        f"{outcome.title}: each arm's effect in points, with its 95% interval. "
        "A dot is filled if its adjusted p is below 0.05."
    )
    caption += " The pale bar is the general interval." * general
    if len(arms) > MAX_DRAWN:
        caption += f" These are the first and last {MAX_DRAWN // 2} of {count(len(arms), 'arm')}."
        arms = at_both_ends(arms.dropna(subset="effect"), MAX_DRAWN)
    panel = outcome.panel(arms, general)
    if len(arms) < len(outcome.arms):
        panel = replace(panel, title=f"{len(arms)} of {len(outcome.arms):,} arms, from both ends")
    return Figure(forest_plot([panel], description=caption, true_size=general), caption)


def _tables(outcome: Outcome) -> list[Table]:
    tables = [_table(outcome.title, outcome, outcome.arms)]
    if n := outcome.about["n_excluded"]:
        title = f"{outcome.title}, without the {count(n, 'excluded participant')}"
        tables.append(_table(title, outcome, outcome.concluded(outcome.without_excluded)))
    return tables


def _table(title: str, outcome: Outcome, arms: pd.DataFrame) -> Table:
    digits = outcome.digits + 1
    return t.frame_table(
        title,
        arms,
        *(CONDITION, *outcome.fields(), t.decimal("SE", "se", digits)),
        *(t.p_value("p", "p"), t.p_value("Adjusted p", "p_adjusted")),
        t.decimal("General low", "general_low", digits),
        t.decimal("General high", "general_high", digits),
        *(t.whole("People", "n_people"), t.whole("Answers", "n"), t.whole("Texts", "n_texts")),
    )


def _methods(report: ReportData) -> str:
    about, effects = report.tables["measures"], report.tables[_KEY]
    slopes = ["the rating before"] * bool(about["before"].any())
    if covariates := about["covariates"].iloc[0]:
        slopes.append(f"the covariates ({covariates})")
    terms = ["condition", "claim"] + [f"each claim's own slopes for {listed(slopes)}"] * bool(
        slopes
    )
    errors = "clustered by participant (CR2)" if about["clustered"].any() else "robust (HC2)"
    general = (
        " A second interval treated texts as a sample of their condition, adding the variance "
        "between texts or, if that gave a wider interval, between claims."
    )
    gaps = (
        " A missing number among those was replaced by its claim's mean, with a term for being "
        f"missing where a claim had {FEWEST_GAPS_FOR_A_TERM} such gaps or more."
    ) * bool(about["n_filled"].any())
    return (
        f"We analysed everyone who answered as assigned, by least squares of the rating after on "
        f"{listed(terms)}.{gaps} Standard errors were {errors}, with Student's t on a lower bound "
        "of Bell and McCaffrey's degrees of freedom. "
        "Tests were two-sided, and adjusted by Holm's method over the "
        f"conditions of each measure.{general * bool(effects['general_low'].notna().any())}"
    )


SECTION = SectionSpec(
    _KEY,
    compute,
    write,
    other_tables=("effects_without_excluded", "measures"),
    json_columns=JSON_COLUMNS,
    essential=True,
    order=10,
    progress="Estimating each arm's effect",
    methods={_KEY: _methods},
)
