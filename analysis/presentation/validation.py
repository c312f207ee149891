"""The validation section."""

from itertools import repeat

import pandas as pd

from analysis.document import Figure, Section, Table
from analysis.figures import Estimate, dot_plot
from analysis.phrases import count, p_value, percent
from analysis.presentation.parts import Field, Labels, Written, empty, table, three_places, whole
from analysis.results import SIGNIFICANCE

_TITLE = "Validation"
_PARAGRAPHS = (
    "A high-difference pair has a gold text, the one expected to win: in a study by source, the "
    "text from the refined prompt. Accuracy is the share of choices for it, with a Wilson "
    "interval and an exact two-sided test against 50%. Cohen's kappa also allows for a habit of "
    "choosing one side; its chance level is 0.",
    "A low-difference pair has no right answer. The share of left choices tests only for a bias "
    "towards one side. Agreement is how often two annotators of a pair chose the same text, and "
    "its chance level is what their habits of choosing a side would give.",
)
_KPI = Field("KPI", "kpi_name")
_N = Field("Judgments", "n", whole)
_AGAINST_HALF = (
    Field("Chance", "half", percent),
    Field("95% low", "low", percent),
    Field("95% high", "high", percent),
    Field("p", "p", p_value),
)
_KAPPA = Field("Kappa (chance 0)", "kappa", three_places)


def write(
    rows: pd.DataFrame, by_annotator: pd.DataFrame, low_pairs: pd.DataFrame, labels: Labels
) -> Written:
    if rows.empty:
        return empty("validation", _TITLE)
    high = labels.arranged(rows[rows["pair_type"] == "high"]).assign(half=0.5)
    low = labels.arranged(low_pairs).assign(half=0.5)
    scored = high[high["n"] > 0]
    figures, tables, findings = [], [], []

    accuracy = (_KPI, _N, Field("Accuracy", "accuracy", percent), *_AGAINST_HALF, _KAPPA)
    if not high.empty:
        tables.append(table("High-difference pairs", high, *accuracy))
    if scored.empty:
        findings.append("No judged pair has a gold text, so there is no accuracy to report.")
    else:
        figures.append(_figure(high, "accuracy", "High-difference pairs", "Share choosing gold"))
        each = labels.arranged(by_annotator, "annotator").assign(half=0.5)
        annotator = Field("Annotator", "annotator")
        tables.append(table("High-difference pairs by annotator", each, annotator, *accuracy))
        findings += [_accuracy_finding(row) for _, row in scored.iterrows()]
    if not low.empty:
        figures.append(_figure(low, "left_share", "Low-difference pairs", "Share choosing left"))
        tables += _low_pair_tables(low)
        biased = ", ".join(low.loc[low["p"] < SIGNIFICANCE, "kpi_name"])
        findings.append(
            f"Low-difference pairs suggest a bias towards one side (p < {SIGNIFICANCE}): {biased}."
            if biased
            else "No bias towards one side was detected on the low-difference pairs."
        )
    findings.append(
        "These figures treat judgments as independent, and describe these annotators rather "
        "than any population."
    )
    section = Section("validation", _TITLE, _PARAGRAPHS, tuple(figures), tuple(tables))
    return Written(section, tuple(findings))


def _accuracy_finding(row: pd.Series) -> str:
    # The exact test decides: with few judgments Wilson's interval can miss 50% too easily.
    if row["p"] >= SIGNIFICANCE:
        verdict = "which an exact test cannot tell from"
    else:
        verdict = "which is above" if row["accuracy"] > 0.5 else "which is below"
    return (
        f"{row['kpi_name']}: the text expected to win was chosen in {percent(row['accuracy'])} of "
        f"{count(row['n'], 'judgment')} (95% interval {percent(row['low'])} to "
        f"{percent(row['high'])}), {verdict} the 50% of chance."
    )


def _figure(rows: pd.DataFrame, column: str, title: str, measure: str) -> Figure:
    estimates = map(
        Estimate, rows["kpi_name"], rows[column], repeat(0.5), rows["low"], rows["high"]
    )
    svg = dot_plot({title: list(estimates)}, measure=measure, rows="KPI", limits=(0, 1))
    return Figure(svg, f"{title}: {measure.lower()}, with 95% intervals. Chance is one half.")


def _low_pair_tables(low: pd.DataFrame) -> list[Table]:
    left = Field("Left chosen", "left_share", percent)
    return [
        table("Low-difference pairs: side bias", low, _KPI, _N, left, *_AGAINST_HALF),
        table(
            "Low-difference pairs: agreement between annotators",
            low,
            _KPI,
            Field("Pairs judged by two or more", "n_shared_pairs", whole),
            Field("Agreement", "agreement", percent),
            Field("Chance", "chance_agreement", percent),
            _KAPPA,
        ),
    ]
