"""The rankings section."""

from itertools import repeat

import pandas as pd

from analysis.document import Figure, Section, Table
from analysis.phrases import count
from analysis.ranking.rankings import JSON_COLUMNS, rankings
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.sections.parts import (
    CLAIM,
    KPI,
    Labels,
    Written,
    component_field,
    empty_section,
    low_and_high,
    text_fields,
)
from analysis.sections.spec import SectionSpec

_TITLE = "Rankings of the texts, by Bradley-Terry"
_TEXTS_DRAWN = 10
_CLAIMS_DRAWN = 6
_ESTIMATE = (t.decimal("Strength", "strength", 2), *low_and_high())
_RANKING = ["claim", "kpi"]
_PARAGRAPHS = (
    "Strengths come from a Bradley-Terry model of all annotators' choices, as in the paper. An "
    "average text has strength 0, and a text 1 stronger than another is chosen about 73% of the "
    "time. Copeland is wins minus losses.",
    "The paper's N(0, 1) prior is fixed. It pulls every text towards 0, most of all one seen "
    "rarely. Among similar texts it pulls too little, which inflates the leader. And it shrinks "
    "the gap between groups of texts that few comparisons link.",
    "The intervals treat judgments as independent and describe these annotators only. Random "
    "choices also produce a ranking, so check that annotators agree above chance.",
)
_METHODS = (
    "Texts were ranked within each claim by a Bradley-Terry model with a fixed N(0, 1) prior, "
    "which shrinks strengths towards 0."
)


def write(rows: pd.DataFrame, labels: Labels) -> Written:
    if rows.empty:
        return empty_section("rankings", _TITLE)
    rows = labels.with_wording(labels.arranged(rows, "claim"))
    claims = rows["claim"].unique()
    paragraphs: tuple[str, ...] = _PARAGRAPHS
    if len(claims) > _CLAIMS_DRAWN:
        paragraphs += (
            f"Figures show the first {_CLAIMS_DRAWN} of {len(claims):,} claims; tables hold all.",
        )
    figures = tuple(
        _figure(claim, rows[rows["claim"] == claim], labels) for claim in claims[:_CLAIMS_DRAWN]
    )
    leaders = _leaders(rows)
    tables = (*([_leaders_table(leaders)] if len(leaders) else []), _full_table(rows))
    finding = _finding(leaders.drop_duplicates(_RANKING), len(rows.drop_duplicates(_RANKING)))
    return Written(Section("rankings", _TITLE, paragraphs, figures, tables), (finding,))


def _leaders(rows: pd.DataFrame) -> pd.DataFrame:
    """The first texts of each connected ranking, and how many others' intervals overlap theirs."""
    rows = rows[rows.groupby(_RANKING)["component"].transform("max") == 1]
    # Of texts that tie for first place, the one with the widest interval sets the bar.
    rows = rows.assign(bar=rows["low"].where(rows["rank"] == 1))
    rows = rows.assign(reaches=rows["high"] >= rows.groupby(_RANKING)["bar"].transform("min"))
    rows = rows.assign(rivals=rows.groupby(_RANKING)["reaches"].transform("sum") - 1)
    return rows[rows["rank"] == 1]


def _finding(leaders: pd.DataFrame, n_rankings: int) -> str:
    """`leaders` has a row for each connected ranking."""
    sentences = []
    n_clear, connected = int((leaders["rivals"] == 0).sum()), count(len(leaders), "ranking")
    if n_clear:
        sentences.append(
            f"In {n_clear:,} of {connected} one text stands clear for these annotators: its 95% "
            "interval overlaps no other."
        )
    if n_clear < len(leaders):
        sentences.append(
            f"In {len(leaders) - n_clear:,} of {connected} the leading text's 95% interval "
            "overlaps another's, so treat first place as provisional."
        )
    if len(leaders) < n_rankings:
        sentences.append(
            f"In {count(n_rankings - len(leaders), 'ranking')} the texts fall into groups never "
            "compared with each other, so there is no overall leader."
        )
    return " ".join(sentences)


def _figure(claim: str, rows: pd.DataFrame, labels: Labels) -> Figure:
    panels = {}
    for title, ranking in labels.panels(rows):
        top = ranking[ranking["component"] == 1].head(_TEXTS_DRAWN)
        panels[title] = list(
            map(Estimate, top["text"], top["strength"], repeat(0.0), top["low"], top["high"])
        )
    caption = f"Claim {claim}: the strongest texts, up to {_TEXTS_DRAWN}, with 95% intervals."
    if rows["component"].max() > 1:
        caption += " Only the largest connected group of texts is drawn."
    return Figure(
        dot_plot(panels, measure="Strength", rows="Text", baseline="Average text"), caption
    )


def _leaders_table(leaders: pd.DataFrame) -> Table:
    return t.frame_table(
        "Texts in first place",
        leaders,
        CLAIM,
        KPI,
        *text_fields(leaders),
        *_ESTIMATE,
        t.whole("Others whose interval overlaps", "rivals"),
    )


def _full_table(rows: pd.DataFrame) -> Table:
    return t.frame_table(
        "All texts, by claim and KPI",
        rows,
        CLAIM,
        KPI,
        *component_field(rows),
        t.whole("Rank", "rank"),
        *text_fields(rows),
        *_ESTIMATE,
        t.whole("Copeland", "copeland"),
        t.whole("Judgments", "n_pairs"),
        collapsed=True,
    )


SECTION = SectionSpec(
    "rankings",
    compute=lambda study: rankings(study.judgments),
    write=lambda report, labels: write(report.tables["rankings"], labels),
    json_columns=JSON_COLUMNS,
    essential=True,
    opens=False,
    tab="rankings",
    order=40,
    methods={"rankings": _METHODS},
)
