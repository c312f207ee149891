"""The validation section."""

from collections.abc import Callable
from dataclasses import replace
from itertools import repeat

import pandas as pd

from analysis.conventions import FEWEST_UNITS
from analysis.document import Figure, Section, Table
from analysis.evaluation.validation import validation, validation_rows
from analysis.phrases import MISSING, percent, three_places
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.sections.data import ReportData
from analysis.sections.evaluation import validation_sentences as say
from analysis.sections.parts import ANNOTATOR, KPI, Labels, Written, empty_section
from analysis.sections.spec import SectionSpec

_TITLE = "Validation"
_GOLD = (
    "A pair's gold answer is the text expected to win{}. Accuracy is the share of choices for it. "
    "Cohen's kappa also allows for a habit of choosing one side."
)
_VERDICTS = (
    "Judgments of one pair are not independent, so the verdict comes from an exact test over "
    "pairs, and describes these claims and annotators. The same test over claims, or over "
    f"annotators, says whether it holds across them. Each test needs at least {FEWEST_UNITS}. "
    "Wilson's interval and the binomial p take judgments as independent, as the paper does."
)
_LOW_PAIRS = (
    "A low-difference pair has no clear winner, so its share of left choices tests only for a "
    "bias towards one side. Chance agreement is what the annotators' habits of side would give."
)
_TIES = (
    "A tie counts as half a choice of each text, so it draws a share towards 50% and adds nothing "
    "to a test. In agreement it is a third answer."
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
    rows: pd.DataFrame,
    by_annotator: pd.DataFrame,
    low_pairs: pd.DataFrame,
    labels: Labels,
    agreement: pd.DataFrame | None = None,
) -> Written:
    if rows.empty:
        return empty_section("validation", _TITLE)
    gold = _printable(labels.arranged(rows[rows["pair_type"] != "low"]))
    low = _printable(labels.arranged(low_pairs))
    figures, tables = [], []
    for pair_type, own in gold.groupby("pair_type"):
        title = "High-difference pairs" if pair_type == "high" else "Pairs with a gold answer"
        accuracy = (KPI, *_counts(own), t.share("Accuracy (chance 50%)", "accuracy"))
        tables.append(t.frame_table(title, own, *accuracy, *_TESTS))
        if not own["n"].any():
            continue
        figures.append(_figure(own, "accuracy", title, "Share choosing gold"))
        each = by_annotator[by_annotator["pair_type"] == pair_type]
        each = _printable(labels.arranged(each, "annotator"))
        papers = (*accuracy, *_INDEPENDENT, *_KAPPA)
        tables += [
            t.frame_table(f"{title}: the paper's figures", own, *papers),
            t.frame_table(f"{title} by annotator", each, ANNOTATOR, *papers, *_BY_CLAIM),
        ]
        if agreement is not None and len(shared := agreement[agreement["pair_type"] == pair_type]):
            tables.append(_agreement_table(title, _printable(labels.arranged(shared))))

    scored = gold[gold["n"] > 0]
    findings = say.accuracy_findings(scored)
    if not low.empty:
        figures.append(_figure(low, "left_share", "Low-difference pairs", "Share choosing left"))
        tables += _low_pair_tables(low)
        findings += say.side_findings(low)
    # Where a KPI has gold answers in two types of pair, the type with more judgments speaks.
    leading = gold.loc[gold.groupby("kpi", sort=False)["n"].idxmax()]
    return Written(
        Section("validation", _TITLE, _paragraphs(rows), tuple(figures), tuple(tables)),
        tuple(findings),
        advice=say.advice(leading[leading["n"] > 0]),
        answers={row["kpi"]: say.answer(row, by_annotator) for _, row in leading.iterrows()},
        trust=say.trust(by_annotator),
    )


def _write(report: ReportData, labels: Labels) -> Written:
    rows, by_annotator, low_pairs = (report.tables[key] for key in SECTION.table_keys[:3])
    # Where one type of pair is the whole study, the section on agreement has said it.
    said = "agreement" in report.tables and rows["n"].sum() == report.n_judgments
    said = said and rows["pair_type"].nunique() == 1
    agreement = None if said else report.tables.get("validation_agreement")
    written = write(rows, by_annotator, low_pairs, labels, agreement)
    if report.extent.validation_judgments == report.n_judgments:
        return written
    if not report.extent.validation_judgments and 2 * rows["n"].sum() < report.n_judgments:
        # A few gold answers do not make accuracy the study's question.
        written = replace(written, answers={}, advice=())
    # Other pairs have the reliability sections, which tell more.
    return replace(written, trust="")


def _paragraphs(rows: pd.DataFrame) -> tuple[str, ...]:
    scored = rows[rows["accuracy"].notna()]
    refined = len(scored) and scored["refined"].all()
    applies = {
        _GOLD.format(", here the refined one" if refined else ""): True,
        _VERDICTS: True,
        _LOW_PAIRS: (rows["pair_type"] == "low").any(),
        _TIES: rows["ties"].any(),
    }
    return tuple(paragraph for paragraph, needed in applies.items() if needed)


def _counts(rows: pd.DataFrame) -> list[t.Field]:
    return [_N, t.whole("Of which ties", "ties")] if rows["ties"].any() else [_N]


def _agreement_table(title: str, rows: pd.DataFrame) -> Table:
    return t.frame_table(
        f"{title}: agreement between annotators",
        rows,
        KPI,
        t.whole("Pairs judged by two or more", "n_shared_pairs"),
        t.share("Agreement", "agreement"),
        t.share("Chance", "chance_agreement"),
        t.KeyField("95% interval by claim", "agreement_interval", str),
        *_KAPPA,
    )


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
    left = KPI, *_counts(low), t.share("Left chosen (chance 50%)", "left_share")
    tables = [
        t.frame_table("Low-difference pairs: side bias", low, *left, *_TESTS),
        t.frame_table("Low-difference pairs: the paper's figures", low, *left, *_INDEPENDENT),
        _agreement_table("Low-difference pairs", low),
    ]
    if low["n_gold"].any():
        gold = (
            t.whole("Judgments", "n_gold"),
            t.share("Gold chosen (chance 50%)", "gold_share"),
            t.KeyField("95% interval by claim", "gold_interval", str),
        )
        tables.append(
            t.frame_table("Low-difference pairs: choices of the gold text", low, KPI, *gold)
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
    other_tables=("validation_by_annotator", "validation_low_pairs", "validation_agreement"),
    pairs="all",
    suits=lambda study: not validation_rows(study.judgments).empty,
    tab="findings",
    order=50,
    methods={
        "validation": _methods,
        "validation_low_pairs": _LOW_PAIR_METHODS,
        "validation_agreement": "",
    },
)
