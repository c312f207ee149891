"""The sections of a report, put together behind a summary."""

from collections.abc import Callable, Container, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from analysis.conventions import SIGNIFICANCE
from analysis.document import Document, Section
from analysis.evaluation.validation import LOW_PAIRS_HAVE_NO_ACCURACY
from analysis.phrases import count
from analysis.presentation import (
    agreement,
    concordance,
    consistency,
    effects,
    influence,
    lasso,
    position,
    rankings,
    split_half,
    strengths,
    validation,
)
from analysis.presentation.parts import Labels, Written

if TYPE_CHECKING:
    from analysis.report import Report

# Results first, then the grounds for trusting them. Each writer takes these tables of a report.
_WRITERS: dict[str, tuple[Callable[..., Written], tuple[str, ...]]] = {
    "effects": (effects.write, ("effects", "main_effects", "effect_scales", "prediction")),
    "lasso": (lasso.write, ("lasso", "lasso_model")),
    "strengths": (strengths.write, ("strengths",)),
    "rankings": (rankings.write, ("rankings",)),
    "validation": (
        validation.write,
        ("validation", "validation_by_annotator", "validation_low_pairs"),
    ),
    "consistency": (consistency.write, ("consistency",)),
    "concordance": (concordance.write, ("concordance", "split_half")),
    "split_half": (split_half.write, ("split_half",)),
    "agreement": (agreement.write, ("agreement", "agreement_by_annotators")),
    "position": (position.write, ("position", "position_by_annotator")),
    "influence": (influence.write, ("influence", "influence_on_effects")),
}


def report_document(
    report: "Report",
    kpi_names: Mapping[str, str],
    wording: Mapping[tuple[str, str], str],
    technique_names: Mapping[str, str] | None = None,
    style_names: Mapping[str, str] | None = None,
) -> Document:
    labels = Labels(kpi_names, wording, technique_names or {}, style_names or {})
    return assemble(report, write_sections(report, labels))


def write_sections(
    report: "Report", labels: Labels, skip: Container[str] = ()
) -> dict[str, Written]:
    """The sections that the report has, by key."""
    repeats = {
        "consistency": [report.settings.consistency_permutations],
        "concordance": [report.settings.concordance_permutations],
        "lasso": [report.settings.bootstraps],
    }
    return {
        key: write(*(getattr(report, name) for name in tables), labels, *repeats.get(key, []))
        for key, (write, tables) in _WRITERS.items()
        if key not in skip and getattr(report, key) is not None
    }


def assemble(report: "Report", sections: Mapping[str, Written]) -> Document:
    written = {key: sections[key] for key in _WRITERS if key in sections}
    opening = _for_opening(report, written)
    certainty = tuple(sentence for part in opening for sentence in part.certainty)
    advice = tuple(sentence for part in opening for sentence in part.advice)
    return Document(
        summary=(_scope(report), *(f for part in opening for f in part.findings), *certainty),
        warnings=tuple(line for line in report.warnings if line != LOW_PAIRS_HAVE_NO_ACCURACY),
        sections=tuple(map(_with_findings, written.values())),
        certainty=certainty,
        advice=advice or (_general_advice(report),),
    )


def _with_findings(part: Written) -> Section:
    return replace(part.section, findings=part.section.findings or part.findings + part.certainty)


def _for_opening(report: "Report", written: dict[str, Written]) -> list[Written]:
    """Where two sections answer one question, the opening takes the better answer."""
    parts = dict(written)
    if "strengths" in parts:
        parts.pop("rankings", None)
        if "effects" in parts and parts["effects"].advice:
            parts["strengths"] = replace(parts["strengths"], advice=())
    if _w_suffices(report):
        parts.pop("split_half", None)
    return list(parts.values())


def _w_suffices(report: "Report") -> bool:
    """Not where W rests on a minority of the texts, such as a crowd's anchors."""
    if report.concordance is None or report.split_half is None:
        return False
    both = report.concordance.merge(report.split_half, on=["claim", "kpi"], suffixes=("", "_split"))
    minority = 2 * both["n_texts"] < both["n_texts_split"]
    return bool(report.concordance["w"].notna().all() and not minority.any())


def _scope(report: "Report") -> str:
    if not report.n_judgments:
        return "No judgments count towards this report yet, so it has no findings."
    return (
        f"This report rests on {count(report.n_judgments, 'judgment')} by "
        f"{count(report.n_annotators, 'annotator')} on {count(report.n_claims, 'claim')}."
    )


def _general_advice(report: "Report") -> str:
    if not report.n_judgments:
        return "Collect or import judgments, then come back."
    if report.validation is None or report.validation.empty:
        return "Read each figure against chance, and the warnings, before quoting it."
    high = report.validation[report.validation["pair_type"] == "high"]
    sure = (high["p"] < SIGNIFICANCE) & ~(high["clustered_low"] <= 0.5) & (high["accuracy"] > 0.5)
    if len(high) and sure.all():
        return "Quote each accuracy with its interval, and say whose judgments it describes."
    return (
        "Claim no gain for a KPI whose accuracy is not above chance. More claims and annotators "
        "would narrow the intervals, and another round of refinement may widen the gap."
    )
