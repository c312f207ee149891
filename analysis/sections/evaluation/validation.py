"""The validation section."""

from collections.abc import Callable
from itertools import repeat

import pandas as pd

from analysis.conventions import SIGNIFICANCE
from analysis.document import Figure, Section, Table
from analysis.evaluation.validation import validation
from analysis.phrases import MISSING, count, percent, three_places
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.sections.data import ReportData
from analysis.sections.parts import ANNOTATOR, KPI, Labels, Written, empty_section
from analysis.sections.spec import SectionSpec

_TITLE = "Validation"
_PARAGRAPHS = (
    "A high-difference pair has a gold text, the one expected to win: the text from the refined "
    "prompt or, in a study by score gap, the one that the agents scored higher. "
    "Accuracy is the share of choices for it, with a Wilson "
    "interval and an exact two-sided test against 50%. Cohen's kappa also allows for a habit of "
    "choosing one side; its chance level is 0.",
    "Judgments of one claim and KPI share a generator, and so its texts. The clustered interval "
    "allows for that and is the one to quote. It needs at least two claims, and is wide with few.",
    "A low-difference pair has no clear winner. The share of left choices tests only for a bias "
    "towards one side. Agreement is how often two annotators of a pair chose the same text, and "
    "its chance level is what their habits of choosing a side would give.",
)
# With fewer, not even a unanimous choice reaches p < 0.05 in the exact test.
_FEWEST_TO_TEST = 6
_N = t.whole("Judgments", "n")
_AGAINST_HALF = (
    t.share("Chance", "half"),
    t.KeyField("95% interval", "interval", str),
    t.p_value("p", "p"),
    t.whole("Claims", "n_claims"),
    t.KeyField("Clustered 95% interval", "clustered_interval", str),
)
_KAPPA = (
    t.decimal("Kappa (chance 0)", "kappa", 3),
    t.KeyField("Kappa's clustered 95% interval", "kappa_interval", str),
)
_LOW_PAIR_METHODS = (
    "On pairs with no clear winner we tested the share of left choices against one half."
)


def write(
    rows: pd.DataFrame, by_annotator: pd.DataFrame, low_pairs: pd.DataFrame, labels: Labels
) -> Written:
    if rows.empty:
        return empty_section("validation", _TITLE)
    high = _printable(labels.arranged(rows[rows["pair_type"] == "high"]))
    low = _printable(labels.arranged(low_pairs))
    scored = high[high["n"] > 0]
    figures, tables, findings = [], [], []

    accuracy = (KPI, _N, t.share("Accuracy", "accuracy"), *_AGAINST_HALF, *_KAPPA)
    if not high.empty:
        tables.append(t.frame_table("High-difference pairs", high, *accuracy))
    if scored.empty:
        findings.append(
            "No judged pair has a text expected to win, so there is no accuracy to report."
        )
    else:
        figures.append(_figure(high, "accuracy", "High-difference pairs", "Share choosing gold"))
        each = _printable(labels.arranged(by_annotator, "annotator"))
        tables.append(
            t.frame_table("High-difference pairs by annotator", each, ANNOTATOR, *accuracy)
        )
        findings += [_accuracy_finding(row) for _, row in scored.iterrows()]
    if not low.empty:
        figures.append(_figure(low, "left_share", "Low-difference pairs", "Share choosing left"))
        tables += _low_pair_tables(low)
        findings += _side_findings(low)
    findings.append("These figures describe these annotators rather than any population.")
    section = Section("validation", _TITLE, _PARAGRAPHS, tuple(figures), tuple(tables))
    return Written(section, tuple(findings))


def _printable(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(
        half=0.5,
        interval=list(map(_interval, rows["low"], rows["high"])),
        clustered_interval=list(map(_interval, rows["clustered_low"], rows["clustered_high"])),
        kappa_interval=[
            _interval(*ends, three_places)
            for ends in zip(rows["kappa_low"], rows["kappa_high"], strict=True)
        ],
    )


def _interval(low: float, high: float, as_text: Callable[[float], str] = percent) -> str:
    return MISSING if pd.isna(low) else f"{as_text(low)} to {as_text(high)}"


def _accuracy_finding(row: pd.Series) -> str:
    if row["n_claims"] > 1:
        interval = f"{row['clustered_interval']}, clustered by claim"
    else:
        interval = f"{row['interval']}, on one claim, treating judgments as independent"
    # The exact test comes first: with few judgments an interval can miss 50% too easily.
    if row["p"] >= SIGNIFICANCE:
        verdict = "An exact test cannot tell that from the 50% of chance."
    elif row["clustered_low"] <= 0.5 <= row["clustered_high"]:
        verdict = "That interval includes the 50% of chance, so it may not hold for other claims."
    else:
        verdict = f"That is {'above' if row['accuracy'] > 0.5 else 'below'} the 50% of chance."
    return (
        f"{row['kpi_name']}: the text expected to win was chosen in {percent(row['accuracy'])} of "
        f"{count(row['n'], 'judgment')} (95% interval {interval}). {verdict}"
    )


def _side_findings(low: pd.DataFrame) -> list[str]:
    too_few, biased = low["n"] < _FEWEST_TO_TEST, low["p"] < SIGNIFICANCE
    verdicts = {
        f"suggest a bias towards one side (p < {SIGNIFICANCE})": biased,
        "show no clear bias towards one side": ~biased & ~too_few,
        "have too few judgments to test for a bias towards one side": too_few,
    }
    return [
        f"Low-difference pairs {verdict}: {', '.join(low.loc[applies, 'kpi_name'])}."
        for verdict, applies in verdicts.items()
        if applies.any()
    ]


def _figure(rows: pd.DataFrame, column: str, title: str, measure: str) -> Figure:
    # One kind of interval for the whole figure, so that its rows compare.
    if (rows["n_claims"] == 1).any():
        low, high, kind = rows["low"], rows["high"], "that treat judgments as independent"
    else:
        low, high, kind = rows["clustered_low"], rows["clustered_high"], "clustered by claim"
    estimates = map(Estimate, rows["kpi_name"], rows[column], repeat(0.5), low, high)
    svg = dot_plot({title: list(estimates)}, measure=measure, rows="KPI", limits=(0, 1))
    return Figure(svg, f"{title}: {measure.lower()}, with 95% intervals {kind}.")


def _low_pair_tables(low: pd.DataFrame) -> list[Table]:
    left = t.share("Left chosen", "left_share")
    low = low.assign(
        agreement_interval=list(map(_interval, low["agreement_low"], low["agreement_high"])),
        gold_interval=list(map(_interval, low["gold_low"], low["gold_high"])),
    )
    tables = [
        t.frame_table("Low-difference pairs: side bias", low, KPI, _N, left, *_AGAINST_HALF),
        t.frame_table(
            "Low-difference pairs: agreement between annotators",
            low,
            KPI,
            t.whole("Pairs judged by two or more", "n_shared_pairs"),
            t.share("Agreement", "agreement"),
            t.share("Chance", "chance_agreement"),
            t.KeyField("Clustered 95% interval", "agreement_interval", str),
            *_KAPPA,
        ),
    ]
    if low["n_gold"].any():
        gold = (
            t.whole("Judgments", "n_gold"),
            t.share("Gold chosen", "gold_share"),
            t.share("Chance", "half"),
            t.KeyField("Clustered 95% interval", "gold_interval", str),
        )
        tables.append(
            t.frame_table("Low-difference pairs: the slightly higher score", low, KPI, *gold)
        )
    return tables


def _methods(report: ReportData) -> str:
    rows = report.tables["validation"]
    if rows["accuracy"].isna().all():
        return ""
    clustered = " and one clustered by claim" if rows["clustered_low"].notna().any() else ""
    return (
        f"On pairs with an expected winner we give accuracy with Wilson's 95% interval{clustered}, "
        "an exact binomial test and Cohen's kappa."
    )


SECTION = SectionSpec(
    "validation",
    compute=lambda study: validation(study.judgments),
    write=lambda report, labels: write(
        report.tables["validation"],
        report.tables["validation_by_annotator"],
        report.tables["validation_low_pairs"],
        labels,
    ),
    other_tables=("validation_by_annotator", "validation_low_pairs"),
    pairs="all",
    suits=lambda study: study.extent.validation_judgments > 0,
    order=50,
    methods={"validation": _methods, "validation_low_pairs": _LOW_PAIR_METHODS},
)
