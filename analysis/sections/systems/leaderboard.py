"""The leaderboard section: which system, or other condition, is best."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from analysis.document import Answer, Caution, Section
from analysis.judgments import CONDITION_COLUMNS, VALIDATION_PAIR_TYPES
from analysis.phrases import listed
from analysis.ranking.systems.head_to_head import LOPSIDED
from analysis.ranking.systems.leaderboard import COLUMNS, MAX_CONDITIONS, ranked_conditions
from analysis.ranking.systems.spread import MANY_ANNOTATORS
from analysis.ranking.systems.votes import between_conditions
from analysis.results import Result
from analysis.sections.data import SYSTEMS, ReportData, StudyData
from analysis.sections.parts import Labels, Written, empty_section
from analysis.sections.spec import SectionSpec
from analysis.sections.systems import drawn
from analysis.sections.systems.board import Board, boards

_TITLE = "Leaderboard"
NOTHING_TO_RANK = (
    f"This needs judged pairs of texts from different conditions, of which there can be 2 to "
    f"{MAX_CONDITIONS}. A text's condition names its group, such as the system that wrote it."
)
PICKED_PAIRS = (
    "The leaderboard rests on pairs that were made for a validation. It describes those pairs, "
    "and the validation's verdict is the test to quote."
)
_PARAGRAPHS = (
    "Strengths come from a Bradley-Terry model of the {noun}s, in which a tie is half a win for "
    "each side. They are log odds that average 0: a {noun} 1 stronger than another wins about 73 "
    "comparisons in 100. A win rate also depends on the rivals that a {noun} met.",
    "A {noun} can do well on one claim and badly on the next, so the intervals allow for having "
    f"tried only these claims. From {MANY_ANNOTATORS} annotators on, they also allow for having "
    "asked only these people. Each {noun}'s true rank lies between its best and its worst with "
    "95% confidence, and one is called best only if its worst rank is 1.",
    "The ranking at equal length adds a term for the ratio of the two texts' lengths. It shows "
    "how much of a lead goes with length, and not that length is its cause. A theme's ranking "
    "rests on that theme's claims alone, so themes can differ by chance.",
)


def suits(study: StudyData) -> bool:
    """Pairs picked for their gap in score say nothing of conditions. Those of a validation by
    source do, and are known by this: they expect one condition to beat one other throughout."""
    rows = study.judgments[between_conditions(study.judgments)]
    if study.compares == SYSTEMS or rows.empty or not _for_validation(study):
        return study.compares == SYSTEMS or not rows.empty
    if (rows["pair_type"] != "high").any() or (rows["gold"] == "").any():
        return False
    sides = rows[list(CONDITION_COLUMNS)].to_numpy()
    on_left = rows["gold"].to_numpy() == rows["left"].to_numpy()
    return len({*map(tuple, sides[on_left]), *map(tuple, sides[~on_left, ::-1])}) == 1


def compute(study: StudyData) -> Result:
    found = ranked_conditions(study.judgments)
    if found.tables["leaderboard"].empty:
        # In a study of systems, that leaves its question unanswered.
        kind = Caution if study.compares == SYSTEMS else str
        return Result(found.tables, tuple(map(kind, found.warnings)))
    return Result(found.tables, found.warnings + (PICKED_PAIRS,) * _for_validation(study))


def write(tables: Mapping[str, pd.DataFrame], labels: Labels, noun: str = "system") -> Written:
    """`tables` are those of `ranking.systems.leaderboard`. `noun` is what a condition is called."""
    if tables["leaderboard"].empty:
        return empty_section("leaderboard", _TITLE, NOTHING_TO_RANK)
    each = list(boards(tables, labels, noun))
    shown = [drawn.standings_table(tables["leaderboard"], labels, noun)]
    if len(rows := tables["leaderboard_at_equal_length"]):
        shown.append(drawn.length_table(rows, labels, noun))
    if len(rows := tables["leaderboard_by_theme"]):
        shown += drawn.theme_tables(rows, labels, noun)
    findings = tuple(f"{board.title}: {board.finding} {board.certainty}" for board in each)
    section = Section(
        "leaderboard",
        _TITLE,
        tuple(paragraph.format(noun=noun) for paragraph in _PARAGRAPHS),
        tuple(map(drawn.standings_figure, each)),
        tuple(shown),
        tuple(
            " ".join(filter(None, [finding, board.on_themes, board.on_length]))
            for finding, board in zip(findings, each, strict=True)
        ),
    )
    answers = {board.kpi: _answer(board) for board in each}
    return Written(section, findings, advice=_advice(each, noun), answers=answers)


def noun_of(report: ReportData) -> str:
    return "system" if report.compares == SYSTEMS else "condition"


def _for_validation(study: StudyData) -> bool:
    return bool(study.judgments["pair_type"].isin(VALIDATION_PAIR_TYPES).any())


def _answer(board: Board) -> Answer:
    figure = drawn.card(board)
    return Answer(board.title, board.finding, board.certainty, figure, (), board.cautions)


def _advice(each: Sequence[Board], noun: str) -> tuple[str, ...]:
    steps = {
        f"quote the best {noun} with its interval": [
            b for b in each if b.clear and not b.scope["one_sided"]
        ],
        # The strengths' intervals are then the prior's.
        f"quote the best {noun} with its win rate": [
            b for b in each if b.clear and b.scope["one_sided"]
        ],
        f"compare the leading {noun}s on more claims before calling one the best": [
            b for b in each if b.linked and not b.clear
        ],
        f"add pairs that link the separate groups of {noun}s": [b for b in each if not b.linked],
        "compare texts of similar length, to tell quality from length": [
            b for b in each if b.length_caution
        ],
    }
    return tuple(
        f"For {listed([board.title for board in own])}, {step}."
        for step, own in steps.items()
        if own
    )


def _write(report: ReportData, labels: Labels) -> Written:
    """In any other study than one of systems, the opening stays with that study's question."""
    written = write(report.tables, labels, noun_of(report))
    if report.compares == SYSTEMS:
        return written
    findings = () if report.validation is not None else written.findings
    return replace(written, findings=findings, advice=(), answers={})


def _methods(report: ReportData) -> str:
    noun, scope = noun_of(report), report.tables["leaderboard_scope"]
    many = scope["n_annotators"] >= MANY_ANNOTATORS
    where = "" if many.all() else f" where there were at least {MANY_ANNOTATORS}"
    units = ["claims"] * bool((scope["n_claims"] > 1).any()) + [f"annotators{where}"] * bool(
        many.any()
    )
    intervals = "were the model's own, which take judgments as independent"
    if units:
        intervals = (
            f"came from a one-step jackknife over {' and over '.join(units)}, with Student's t, "
            "and were never narrower than the model's own"
        )
    return (
        f"We ranked the {noun}s by a Bradley-Terry model with a N(0, 10²) prior. Its 95% intervals "
        f"{intervals}. A {noun}'s range of ranks came from tests against each other {noun} "
        f"(an exact sign test too, where one had a win rate of {LOPSIDED:.0%} or more against the "
        "other and lost no claim to it), adjusted by Holm's method."
    )


SECTION = SectionSpec(
    "leaderboard",
    compute,
    _write,
    other_tables=tuple(key for key in COLUMNS if key not in ("leaderboard", "head_to_head")),
    suits=suits,
    on_validation_pairs=True,
    order=25,
    progress="Ranking the conditions",
    noun="the leaderboard",
    methods={
        "leaderboard": _methods,
        "leaderboard_at_equal_length": (
            "To control for length, we added the log ratio of the two texts' lengths in characters."
        ),
        "leaderboard_by_theme": "We also fitted the model to each theme's claims.",
    },
)
