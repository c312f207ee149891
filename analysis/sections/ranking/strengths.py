"""The section on each claim's best text, by the effects model."""

from itertools import repeat

import pandas as pd

from analysis.document import Figure, Section
from analysis.phrases import count
from analysis.ranking.effects.leaders import MIN_JUDGMENTS, SURE
from analysis.ranking.effects.tables import strengths
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.sections.parts import (
    BEING_BEST,
    CLAIM,
    COMBINATION,
    KPI,
    Labels,
    Written,
    component_field,
    empty_section,
    low_and_high,
    text_fields,
)
from analysis.sections.spec import SectionSpec

_TITLE = "The best text for each claim"
_PARAGRAPHS = (
    "These strengths come from the effects model. Unlike the plain rankings they allow for a habit "
    "of choosing one side, and a text borrows evidence from others of its technique and style. An "
    "average text has strength 0. Near the best means that no text would be chosen over it more "
    "than 55 times in 100.",
)
_ESTIMATE = (
    t.decimal("Strength (chance 0)", "strength", 2),
    *low_and_high(),
    *BEING_BEST,
    t.share("Near the best", "p_near_best"),
    t.whole("Judgments", "n_pairs"),
)


def write(rows: pd.DataFrame, labels: Labels) -> Written:
    if rows.empty:
        return empty_section("strengths", _TITLE)
    rows = labels.with_wording(labels.with_combinations(rows, "claim"))
    firsts = rows.drop_duplicates(["claim", "kpi"])
    linked = rows.groupby(["claim", "kpi"])["component"].transform("max") == 1
    leaders = firsts[linked[firsts.index]]
    named = [*text_fields(rows), *([COMBINATION] if (rows["combination"] != "").any() else [])]
    every = CLAIM, KPI, *component_field(rows), *named, *_ESTIMATE
    tables = [t.frame_table("All texts", rows, *every, collapsed=True)]
    figures = []
    if len(leaders):
        tables.insert(0, t.frame_table("Leading texts", leaders, CLAIM, KPI, *named, *_ESTIMATE))
        figures.append(_figure(leaders, labels))
    section = Section("strengths", _TITLE, _PARAGRAPHS, tuple(figures), tuple(tables))

    enough = leaders["n_pairs"] >= MIN_JUDGMENTS
    clear = int((enough & (leaders["p_best"] >= SURE)).sum())
    settled = int((enough & (leaders["p_near_best"] >= SURE)).sum())
    unlinked = len(firsts) - len(leaders)
    verdicts = {
        f"one text stands clear, with a probability of at least {SURE:.0%} of being best": clear,
        "the leader is not clear, but no other text is likely to beat it by much": settled - clear,
        "first place is provisional: another text could well be better": len(leaders) - settled,
        "the texts fall into groups never compared, so there is no overall leader": unlinked,
    }
    finding = " ".join(
        f"In {n} of {count(len(firsts), 'ranking')} of texts, {verdict}."
        for verdict, n in verdicts.items()
        if n
    )
    if unlinked:
        advice = "Add pairs that link the separate groups of texts."
    elif settled < len(leaders):
        advice = "To settle each claim's best text, judge more pairs among the leaders."
    else:
        advice = (
            "Each claim's leading text is settled: more judgments are unlikely to find a better."
        )
    return Written(section, (finding,), advice=(advice,))


def _figure(leaders: pd.DataFrame, labels: Labels) -> Figure:
    panels = {
        title: list(
            map(Estimate, own["claim"], own["strength"], repeat(0.0), own["low"], own["high"])
        )
        for title, own in labels.panels(leaders)
    }
    svg = dot_plot(panels, measure="Strength", rows="Claim", baseline="Average text")
    return Figure(svg, "The strength of each claim's leading text, with its 95% interval.")


SECTION = SectionSpec(
    "strengths",
    compute=lambda study: strengths(study.fits(), seed=study.settings.seed),
    write=lambda report, labels: write(report.tables["strengths"], labels),
    order=30,
    progress="Estimating the texts' strengths",
)
