"""A study's report. It is built from the exported rows, so the two cannot disagree."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from analysis.document import Column, Document, Section, Table
from annotation.errors import InputError
from annotation.exports import judgment_rows
from annotation.models import Study
from annotation.studies import is_rehearsal, paired_texts

if TYPE_CHECKING:
    from analysis.report import Report

ANALYSED_COLUMNS = [
    *("annotator", "claim", "kpi", "left", "right", "left_chosen"),
    *("pair_type", "gold", "note", "excluded"),
]
REHEARSAL_WARNING = (
    "Rehearsal: this study has placeholder texts from a dry run. Its results say nothing about "
    "refinement or about any real model."
)


def study_report(study: Study, sections: Sequence[str] | None = None, **options: int) -> "Report":
    """`options` are the seed and permutation counts of `analysis.report.build_report`."""
    import pandas as pd

    from analysis.report import build_report

    rows = ([row[column] for column in ANALYSED_COLUMNS] for row in judgment_rows(study))
    frame = pd.DataFrame(rows, columns=ANALYSED_COLUMNS)
    try:
        report = build_report(
            frame.astype({"left_chosen": bool, "excluded": bool}), sections, **options
        )
    except ValueError as error:
        raise InputError(str(error)) from error
    return replace(report, warnings=(*_study_warnings(study), *report.warnings))


def report_json(study: Study, report: "Report") -> dict[str, Any]:
    return {"study": study.slug, "rehearsal": is_rehearsal(study), **report.to_dict()}


def report_document(study: Study, report: "Report") -> Document:
    kpi_names = dict(study.questions.values_list("kpi__slug", "kpi__name"))
    texts = paired_texts(study).exclude(text="").values_list("claim__key", "key", "text")
    document = report.to_document(kpi_names, {(claim, key): text for claim, key, text in texts})
    return replace(document, sections=(*document.sections, _questions(study)))


def _questions(study: Study) -> Section:
    rows = tuple(study.questions.values_list("kpi__name", "wording"))
    table = Table("The question behind each KPI", (Column("KPI"), Column("Question")), rows)
    caveat = "Where the imported file gave no question, this is the topic's."
    paragraphs = (caveat,) if study.kind == Study.Kind.IMPORTED else ()
    return Section("questions", "Questions", paragraphs, tables=(table,))


def _study_warnings(study: Study) -> list[str]:
    warnings = [REHEARSAL_WARNING] if is_rehearsal(study) else []
    if study.opened_at is None:
        return warnings
    if dropped := study.pairs.filter(assignments=None).count():
        warnings.append(
            f"{dropped} of {study.pairs.count()} pairs were never shown, because a researcher "
            "rejected one of their texts. The results hold for the approved texts only."
        )
    if withdrawn := study.participants.exclude(withdrawn_at=None).count():
        warnings.append(
            f"{withdrawn} of {study.annotator_count} annotators withdrew, and their judgments "
            "were deleted. Pairs that only they had are missing from the design."
        )
    unfinished = study.participants.filter(withdrawn_at=None, assignments__done=False)
    if waiting := unfinished.distinct().count():
        warnings.append(
            f"{waiting} of {study.annotator_count} annotators have pairs still to judge."
        )
    return warnings
