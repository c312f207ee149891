"""What a study found, for the pages around its report."""

from dataclasses import replace

from analysis.document import Caution, Document
from annotation.models import Study
from annotation.reports.store import Store
from annotation.reports.study_report import ReportContext, has_at_most
from annotation.reports.version import MAX_PROMPTLY_CHECKED, report_version


def stored_finding(study: Study) -> Document | None:
    """The answers of its stored report, unless the study has changed since. None is computed."""
    store = Store(study.pk)
    stamp = store.stamp()
    if stamp is None or not has_at_most(study, MAX_PROMPTLY_CHECKED):
        return None
    version = report_version(study, ReportContext.of(study))
    stored = store.load() if stamp.version == version else None
    # It may have been replaced between the two readings.
    if not (stored and stored.stamp.version == version and stored.document):
        return None
    cautions = tuple(line for line in stored.document.warnings if isinstance(line, Caution))
    finding = replace(stored.document, summary=(), warnings=cautions, sections=(), methods="")
    return finding if finding.answers else None
