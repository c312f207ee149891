"""The validation section."""

from collections.abc import Callable
from dataclasses import replace
from itertools import repeat

import pandas as pd

from analysis.conventions import FEWEST_UNITS
from analysis.document import Figure, Section, Table
from analysis.evaluation.validation import validation
from analysis.phrases import MISSING, percent, three_places
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.sections.data import ReportData
from analysis.sections.evaluation import validation_sentences as say
from analysis.sections.parts import ANNOTATOR, KPI, Labels, Written, empty_section
from analysis.sections.spec import SectionSpec

_TITLE = "Validation"
_PARAGRAPHS = (
    "A high-difference pair has a gold text, the one expected to win: the refined prompt's or, in "
    "a study by score gap, the one that the agents scored higher. Accuracy is the share of choices "
    "for it. Cohen's kappa also allows for a habit of choosing one side.",
    "Judgments of one pair are not independent, so the verdict comes from an exact test over "
    "pairs, and describes these claims and annotators. The same test over claims, or over "
    f"annotators, says whether it holds across them. Each test needs at least {FEWEST_UNITS}. "
    "Wilson's interval and the binomial p take judgments as independent, as the paper does.",
    "A low-difference pair has no clear winner, so its share of left choices tests only for a "
    "bias towards one side. Chance agreement is what the annotators' habits of side would give.",
)
_N = t.whole("Judgments", "n")
_BY_CLAIM = (
    t.whole("Claims", "n_claims"),
    t.KeyField("95% interval by claim", "clustered_interval", str),
)
_TESTS = (
    t.whole("Pairs", "n_pairs"),
    t.KeyField("95% interval by pair", "pair_interval", str),
    t.p_value("p by pair", "pair_p"),
    *_BY_CLAIM,
    t.p_value("p by claim", "claim_p"),
    t.whole("Annotators", "n_annotators"),
    t.p_value("p by annotator", "annotator_p"),
)
_INDEPENDENT = (t.KeyField("Wilson's 95% interval", "interval", str), t.p_value("Binomial p", "p"))
_KAPPA = (
    t.decimal("Kappa (chance 0)", "kappa", 3),
    t.KeyField("Kappa's 95% interval by claim", "kappa_interval", str),
)
_LOW_PAIR_METHODS = (
    "On pairs with no clear winner we tested the share of left choices against one half, by an "
    "exact sign-flip test over pairs."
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

    accuracy = (KPI, _N, t.share("Accuracy (chance 50%)", "accuracy"))
    if not high.empty:
        tables.append(t.frame_table("High-difference pairs", high, *accuracy, *_TESTS))
    if scored.empty:
        findings.append(say.NO_ACCURACY)
    else:
        figures.append(_figure(high, "accuracy", "High-difference pairs", "Share choosing gold"))
        each = _printable(labels.arranged(by_annotator, "annotator"))
        papers = (*accuracy, *_INDEPENDENT, *_KAPPA)
        tables += [
            t.frame_table("High-difference pairs: the paper's figures", high, *papers),
            t.frame_table(
                "High-difference pairs by annotator", each, ANNOTATOR, *papers, *_BY_CLAIM
            ),
        ]
        findings += [say.accuracy_finding(row) for _, row in scored.iterrows()]
    if not low.empty:
        figures.append(_figure(low, "left_share", "Low-difference pairs", "Share choosing left"))
        tables += _low_pair_tables(low)
        findings += say.side_findings(low)
    return Written(
        Section("validation", _TITLE, _PARAGRAPHS, tuple(figures), tuple(tables)),
        tuple(findings),
        advice=say.advice(scored),
        answers={row["kpi"]: say.answer(row, by_annotator) for _, row in high.iterrows()},
        trust=say.trust(by_annotator),
    )


def _write(report: ReportData, labels: Labels) -> Written:
    rows, by_annotator, low_pairs = (report.tables[key] for key in SECTION.table_keys)
    written = write(rows, by_annotator, low_pairs, labels)
    # Other pairs have the reliability sections, which tell more.
    alone = report.extent.validation_judgments == report.n_judgments
    return written if alone else replace(written, trust="")


def _printable(rows: pd.DataFrame) -> pd.DataFrame:
    """Each interval as one cell: `pair_low` and `pair_high` give `pair_interval`."""
    cells = {}
    for kind in (column.removesuffix("low") for column in rows.columns if column.endswith("low")):
        as_text = three_places if kind == "kappa_" else percent
        ends = rows[f"{kind}low"], rows[f"{kind}high"]
        cells[f"{kind}interval"] = list(map(_interval, *ends, repeat(as_text)))
    return rows.assign(**cells)


def _interval(low: float, high: float, as_text: Callable[[float], str]) -> str:
    return MISSING if pd.isna(low) else f"{as_text(low)} to {as_text(high)}"


def _figure(rows: pd.DataFrame, column: str, title: str, measure: str) -> Figure:
    ends = rows["pair_low"], rows["pair_high"]
    estimates = map(Estimate, rows["kpi_name"], rows[column], repeat(0.5), *ends)
    svg = dot_plot({title: list(estimates)}, measure=measure, rows="KPI", limits=(0, 1))
    return Figure(svg, f"{title}: {measure.lower()}, with 95% intervals clustered by pair.")


def _low_pair_tables(low: pd.DataFrame) -> list[Table]:
    left = KPI, _N, t.share("Left chosen (chance 50%)", "left_share")
    tables = [
        t.frame_table("Low-difference pairs: side bias", low, *left, *_TESTS),
        t.frame_table("Low-difference pairs: the paper's figures", low, *left, *_INDEPENDENT),
        t.frame_table(
            "Low-difference pairs: agreement between annotators",
            low,
            KPI,
            t.whole("Pairs judged by two or more", "n_shared_pairs"),
            t.share("Agreement", "agreement"),
            t.share("Chance", "chance_agreement"),
            t.KeyField("95% interval by claim", "agreement_interval", str),
            *_KAPPA,
        ),
    ]
    if low["n_gold"].any():
        gold = (
            t.whole("Judgments", "n_gold"),
            t.share("Gold chosen (chance 50%)", "gold_share"),
            t.KeyField("95% interval by claim", "gold_interval", str),
        )
        tables.append(
            t.frame_table("Low-difference pairs: the slightly higher score", low, KPI, *gold)
        )
    return tables


def _methods(report: ReportData) -> str:
    rows = report.tables["validation"]
    if rows["accuracy"].isna().all():
        return ""
    by_claim = " and one clustered by claim" if rows["clustered_low"].notna().any() else ""
    return (
        "On pairs with an expected winner we give accuracy and Cohen's kappa. Accuracy was tested "
        "against one half by an exact sign-flip test over pairs, with a 95% interval "
        f"clustered by pair{by_claim}. The same test over claims, and over annotators, decided "
        "whether a result is said to hold across them. Wilson's interval and the binomial test, "
        "which take judgments as independent, are given for comparison."
    )


SECTION: SectionSpec = SectionSpec(
    "validation",
    compute=lambda study: validation(study.judgments),
    write=_write,
    other_tables=("validation_by_annotator", "validation_low_pairs"),
    pairs="all",
    suits=lambda study: study.extent.validation_judgments > 0,
    tab="findings",
    order=50,
    methods={"validation": _methods, "validation_low_pairs": _LOW_PAIR_METHODS},
)
