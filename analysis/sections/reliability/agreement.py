"""The section on agreement where pairs overlap."""

import pandas as pd

from analysis.document import Figure, Section
from analysis.phrases import counted_share, listed, three_places
from analysis.reliability.agreement import (
    MAX_ANNOTATORS,
    MIN_SHARED,
    SHUFFLES,
    agreement,
    shared_rows,
)
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.sections.data import ReportData
from analysis.sections.parts import (
    ANNOTATOR,
    KPI,
    Labels,
    Written,
    above_chance,
    empty_section,
    low_and_high,
)
from analysis.sections.reliability.ties import has_ties
from analysis.sections.reliability.trust import beyond_chance
from analysis.sections.spec import SectionSpec

_TITLE = "Agreement on shared pairs"
_NAMES = {
    "agreement": "Share agreeing",
    "cohen_kappa": "Cohen's kappa",
    "fleiss_kappa": "Fleiss' kappa",
    "krippendorff_alpha": "Krippendorff's alpha",
}
_PARAGRAPHS = (
    "Where several annotators judged one pair, agreement is how often two of them chose the same "
    "text. Kappa and alpha rescale that, so that 0 is what habits of side would give and 1 is full "
    "agreement. Choices between similar texts are partly luck, so a low kappa can go with a sound "
    "ranking.",
    f"The share's chance level and p come from {SHUFFLES} shuffles of each annotator's "
    "choices. The intervals take the pairs as a sample, and these annotators as given. Two "
    f"annotators get a row of their own from {MIN_SHARED} shared pairs, among the "
    f"{MAX_ANNOTATORS} who shared the most.",
)
_TIES = "A tie is a third answer: it agrees with another tie, and with nothing else."
_METHODS = (
    "On shared pairs we give Cohen's kappa (Conger's extension, for more than two annotators), "
    "Fleiss' kappa and Krippendorff's alpha, with chance agreement from the habits of choosing a "
    "side, on the sides that each annotator saw."
)
# With fewer shared pairs, the study's other pairs tell more of the annotators.
_FEWEST_TO_TRUST = 10


def write(
    rows: pd.DataFrame, by_two: pd.DataFrame, labels: Labels, all_shared: bool = False
) -> Written:
    if rows.empty:
        return empty_section("agreement", _TITLE, "No pair was judged by two annotators.")
    rows = labels.arranged(rows.assign(name=rows["statistic"].map(_NAMES)))
    pairs = t.whole("Shared pairs", "n_pairs")
    tables = [
        t.frame_table(
            "Agreement of all annotators",
            rows,
            KPI,
            t.text("Statistic", "name"),
            pairs,
            t.whole("Annotators", "n_annotators"),
            t.decimal("Value", "value", 3),
            *low_and_high(three_places),
            t.decimal("Chance", "chance", 3),
            t.p_value("p", "p"),
        )
    ]
    if not by_two.empty:
        tables.append(
            t.frame_table(
                "Agreement of each two annotators",
                labels.arranged(by_two, "annotator", "other"),
                ANNOTATOR,
                t.text("With", "other"),
                KPI,
                pairs,
                t.decimal("Share agreeing", "agreement", 3),
                t.decimal("Chance", "chance_agreement", 3),
                t.decimal("Cohen's kappa (chance 0)", "kappa", 3),
                *low_and_high(three_places),
                collapsed=True,
            )
        )
    raw = rows[rows["statistic"] == "agreement"]
    shares = [
        f"{counted_share(row['value'])} of the time for {row['kpi_name']} "
        f"(chance {counted_share(row['chance'])})"
        for _, row in raw.iterrows()
    ]
    or_tied = ", or both tied," if has_ties(raw) else ""
    finding = (
        f"Two annotators of one pair chose the same text{or_tied} {listed(shares)}. "
        f"That is {above_chance(raw['p'], 'KPI')}."
    )
    figure = _figure(rows[rows["statistic"] != "agreement"], labels)
    paragraphs = (*_PARAGRAPHS, _TIES) if or_tied else _PARAGRAPHS
    section = Section("agreement", _TITLE, paragraphs, (figure,), tuple(tables))
    return Written(section, certainty=(finding,), trust=_trust(raw, all_shared))


def _trust(shares: pd.DataFrame, all_shared: bool) -> str:
    if shares["n_pairs"].min() < _FEWEST_TO_TRUST and not all_shared:
        return ""
    found, chance = (counted_share(shares[column].mean()) for column in ("value", "chance"))
    return beyond_chance("agree", shares["p"], "KPI", f"{found} of the time, against {chance}")


def _figure(rows: pd.DataFrame, labels: Labels) -> Figure:
    panels = {
        title: list(map(Estimate, *(own[c] for c in ("name", "value", "chance", "low", "high"))))
        for title, own in labels.panels(rows)
    }
    limits = min(0, rows[["value", "low"]].fillna(0).to_numpy().min()), 1
    measure = "Agreement beyond chance"
    svg = dot_plot(panels, measure=measure, rows="Statistic", limits=limits, stacked=True)
    return Figure(svg, "Kappa and alpha, with 95% intervals.")


def _methods(report: ReportData) -> str:
    return _METHODS + " A tie was a third category." * has_ties(report.tables["agreement"])


SECTION = SectionSpec(
    "agreement",
    compute=lambda study: agreement(study.judgments, seed=study.settings.seed),
    write=lambda report, labels: write(
        report.tables["agreement"],
        report.tables["agreement_by_annotators"],
        labels,
        all_shared=report.extent.annotators_per_pair[0] > 1,
    ),
    other_tables=("agreement_by_annotators",),
    pairs="fixed",
    on_validation_pairs=True,
    suits=lambda study: not shared_rows(study.judgments).empty,
    tab="reliability",
    order=90,
    methods={"agreement": _methods},
)
