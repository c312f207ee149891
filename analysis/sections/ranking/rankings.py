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
_METHODS = "Texts were ranked within each claim by a Bradley-Terry model with a N(0, 1) prior."


def write(rows: pd.DataFrame, labels: Labels) -> Written:
    if rows.empty:
        return empty_section("rankings", _TITLE)
    rows = labels.with_wording(labels.arranged(rows, "claim"))
    claims = list(rows.groupby("claim", sort=False))
    rankings = [ranking for _, ranking in rows.groupby(["claim", "kpi"], sort=False)]
    connected = [ranking for ranking in rankings if ranking["component"].max() == 1]

    paragraphs = [
        "Strengths come from a Bradley-Terry model of all annotators' choices. An average text "
        "has strength 0, and a text 1 stronger than another is chosen about 73% of the time. "
        "A text seen rarely is pulled towards 0. Copeland is wins minus losses.",
        "The intervals treat judgments as independent and describe these annotators only. "
        "Random choices also produce a ranking, and the first of many texts usually owes part "
        "of its lead to luck: check that annotators agree above chance before relying on it.",
    ]
    if len(claims) > _CLAIMS_DRAWN:
        paragraphs.append(
            f"Figures show the first {_CLAIMS_DRAWN} of {len(claims)} claims; tables hold all."
        )
    figures = tuple(_figure(str(claim), own, labels) for claim, own in claims[:_CLAIMS_DRAWN])
    tables = [_leaders(connected)] if connected else []
    tables += map(_ranking, rankings)
    section = Section("rankings", _TITLE, tuple(paragraphs), figures, tuple(tables))
    return Written(section, (_finding(connected, len(rankings)),))


def _rivals(ranking: pd.DataFrame) -> int:
    """How many other texts' intervals overlap the leader's."""
    return int((ranking["high"].iloc[1:] >= ranking["low"].iloc[0]).sum())


def _finding(connected: list[pd.DataFrame], n_rankings: int) -> str:
    sentences = []
    if connected:
        n_clear = sum(_rivals(ranking) == 0 for ranking in connected)
        if n_clear:
            sentences.append(
                f"In {n_clear} of {count(len(connected), 'ranking')} one text stands clear: its "
                "95% interval overlaps no other."
            )
        if n_clear < len(connected):
            sentences.append(
                f"In {len(connected) - n_clear} of {count(len(connected), 'ranking')} the leading "
                "text's 95% interval overlaps another's, so treat first place as provisional."
            )
    if len(connected) < n_rankings:
        sentences.append(
            f"In {count(n_rankings - len(connected), 'ranking')} the texts fall into groups never "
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


def _leaders(rankings: list[pd.DataFrame]) -> Table:
    leaders = pd.concat(r[r["rank"] == 1].assign(rivals=_rivals(r)) for r in rankings)
    return t.frame_table(
        "Texts in first place",
        leaders,
        CLAIM,
        KPI,
        *text_fields(leaders),
        *_ESTIMATE,
        t.whole("Others whose interval overlaps", "rivals"),
    )


def _ranking(rows: pd.DataFrame) -> Table:
    return t.frame_table(
        f"Claim {rows['claim'].iloc[0]}, {rows['kpi_name'].iloc[0]}",
        rows,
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
    order=40,
    methods={"rankings": _METHODS},
)
