"""The head-to-head section: each two conditions by their own meetings."""

import pandas as pd

from analysis.conventions import SIGNIFICANCE
from analysis.document import Figure, Section, Table
from analysis.phrases import count, percent
from analysis.ranking.systems.leaderboard import head_to_head
from analysis.rendering import tabulating as t
from analysis.rendering.leaderboard_figures import MAX_NUMBERED, matrix_plot
from analysis.sections.parts import KPI, Labels, Written, empty_section, low_and_high
from analysis.sections.spec import SectionSpec
from analysis.sections.systems.drawn import MAX_DRAWN
from analysis.sections.systems.leaderboard import NOTHING_TO_RANK, noun_of, suits

_TITLE = "Head to head"
_CLOSE_UP = 8
_PARAGRAPH = (
    "Each two {noun}s are compared by their own meetings alone, with a tie as half a win. The "
    "leaderboard also uses how both did against others, so it can tell apart two that this table "
    "cannot. Intervals allow for claims and annotators as the leaderboard's do, and each holds by "
    "itself. The p-values are adjusted by Holm's method over all of a KPI's pairs."
)


def write(rows: pd.DataFrame, labels: Labels, noun: str = "system") -> Written:
    """`rows` are the table `head_to_head`. `noun` is what a condition is called."""
    if rows.empty:
        return empty_section("head_to_head", _TITLE, NOTHING_TO_RANK)
    panels = dict(labels.panels(rows))
    figures = tuple(f for title, own in panels.items() for f in _figures(title, own, noun))
    findings = tuple(_finding(title, _once(own), noun) for title, own in panels.items())
    paragraphs, table = (_PARAGRAPH.format(noun=noun),), pairs_table(rows, labels, noun)
    return Written(Section("head_to_head", _TITLE, paragraphs, figures, (table,), findings))


def pairs_table(rows: pd.DataFrame, labels: Labels, noun: str) -> Table:
    return t.frame_table(
        f"Each two {noun}s",
        pd.concat(_once(own) for _, own in labels.panels(rows)),
        KPI,
        t.KeyField(noun.capitalize(), "condition"),
        t.KeyField("Against", "other"),
        *(t.whole(key.capitalize(), key) for key in ("wins", "ties", "losses")),
        t.share("Win rate", "win_rate"),
        *low_and_high(percent),
        t.p_value("Adjusted p", "p_adjusted"),
        t.whole("Claims", "n_claims"),
    )


def _once(rows: pd.DataFrame) -> pd.DataFrame:
    """Each pair from the side of the one that ranks higher."""
    places = {name: place for place, name in enumerate(rows["condition"].unique())}
    return rows[rows["condition"].map(places) < rows["other"].map(places)]


def _finding(title: str, pairs: pd.DataFrame, noun: str) -> str:
    sure, untested = (pairs["p_adjusted"] < SIGNIFICANCE).sum(), pairs["p_adjusted"].isna().sum()
    finding = (
        f"{title}: by their own meetings, the two differ beyond chance in {sure:,} of "
        f"{count(len(pairs), 'pair')} of {noun}s."
    )
    return finding + f" {untested:,} met on only one claim, and cannot be tested." * bool(untested)


def _figures(title: str, rows: pd.DataFrame, noun: str) -> list[Figure]:
    """A matrix too large for its numbers comes after a close-up of its top."""
    order = list(rows["condition"].unique())
    sizes = [len(order)] if len(order) <= MAX_NUMBERED else [_CLOSE_UP, min(len(order), MAX_DRAWN)]
    figures = []
    for size in sizes:
        rates, p = (
            rows.pivot(index="condition", columns="other", values=key).loc[
                order[:size], order[:size]
            ]
            for key in ("win_rate", "p_adjusted")
        )
        which = f"the first {size} of {len(order):,}" if size < len(order) else f"all {size}"
        caption = f"{title}: {which} {noun}s, in the leaderboard's order."
        if (sure := p < SIGNIFICANCE).any(axis=None):
            caption += f" A star marks an adjusted p under {SIGNIFICANCE}."
        if rates.isna().to_numpy().sum() > size:
            caption += " Two with a grey cell never met."
        figures.append(Figure(matrix_plot(rates, sure, title=title), caption))
    return figures


SECTION = SectionSpec(
    "head_to_head",
    compute=lambda study: head_to_head(study.judgments),
    write=lambda report, labels: write(report.tables["head_to_head"], labels, noun_of(report)),
    suits=suits,
    opens=False,
    on_validation_pairs=True,
    order=26,
    progress="Comparing the conditions head to head",
    noun="head-to-head results",
    methods={
        "head_to_head": (
            "Head-to-head win rates had Wilson intervals on the effective sample size, and their "
            "tests were adjusted by Holm's method."
        )
    },
)
