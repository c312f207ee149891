"""A study's report. It is built from the exported rows, so the two cannot disagree."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from analysis.document import Column, Document, Section, Table
from annotation.errors import InputError
from annotation.exports import judgment_rows
from annotation.models import Study
from annotation.report_warnings import study_warnings
from annotation.studies import is_rehearsal, paired_texts

if TYPE_CHECKING:
    from analysis.report import Report

ANALYSED_COLUMNS = [
    *("annotator", "claim", "kpi", "left", "right", "left_chosen"),
    *("pair_type", "gold", "note", "excluded"),
]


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
    return replace(report, warnings=(*study_warnings(study), *report.warnings))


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
