"""The sections of a report, put together behind a summary."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from analysis.document import Document
from analysis.phrases import count
from analysis.presentation import concordance, consistency, rankings, validation
from analysis.presentation.parts import Labels, Written
from analysis.validation import LOW_PAIRS_HAVE_NO_ACCURACY

if TYPE_CHECKING:
    from analysis.report import Report


def report_document(
    report: "Report", kpi_names: Mapping[str, str], wording: Mapping[tuple[str, str], str]
) -> Document:
    written = _sections(report, Labels(kpi_names, wording))
    if report.n_judgments:
        scope = (
            f"This report rests on {count(report.n_judgments, 'judgment')} by "
            f"{count(report.n_annotators, 'annotator')} on {count(report.n_claims, 'claim')}."
        )
    else:
        scope = "No judgments count towards this report yet, so it has no findings."
    return Document(
        summary=(scope, *(finding for part in written for finding in part.findings)),
        warnings=tuple(line for line in report.warnings if line != LOW_PAIRS_HAVE_NO_ACCURACY),
        sections=tuple(part.section for part in written),
    )


def _sections(report: "Report", labels: Labels) -> list[Written]:
    written = []
    if report.consistency is not None:
        shuffles = report.settings.consistency_permutations
        written.append(consistency.write(report.consistency, labels, shuffles))
    if report.concordance is not None:
        shuffles = report.settings.concordance_permutations
        written.append(concordance.write(report.concordance, report.split_half, labels, shuffles))
    if report.rankings is not None:
        written.append(rankings.write(report.rankings, labels))
    if report.validation is not None:
        by_annotator, low_pairs = report.validation_by_annotator, report.validation_low_pairs
        assert by_annotator is not None
        assert low_pairs is not None
        written.append(validation.write(report.validation, by_annotator, low_pairs, labels))
    return written
