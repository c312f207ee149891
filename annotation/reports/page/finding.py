"""What a study found, for the pages around its report."""

from dataclasses import replace

from analysis.document import Caution, Document
from analysis.rendering.figure_sources import figures_from, no_figure
from annotation.models import Study
from annotation.reports.downloads import as_of
from annotation.reports.store import Store
from annotation.reports.study_report import ReportContext, has_at_most, report_builder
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
    finding = _without_detail(stored.document)
    return replace(finding, summary=()) if finding.answers else None


def computed_finding(study_id: int) -> Document:
    """From the sections that answer, and with no figure. It is quick for a small study."""
    from analysis.presentation.assemble import ANSWERING

    study = Study.objects.get(pk=study_id)
    builder, context = report_builder(study), ReportContext.of(study)
    for section in builder.settings.sections:
        if section in ANSWERING:
            builder.compute(section)
    with figures_from(no_figure):
        return _without_detail(context.document(context.warned(builder.report())))


def last_finding(study: Study) -> Document | None:
    """Its `scope` dates it, since checking a large study for changes reads every judgment."""
    stored = Store(study.pk).load()
    if stored is None or stored.document is None:
        return None
    return replace(_without_detail(stored.document), scope=f"As of {as_of(stored)}:")


def _without_detail(document: Document) -> Document:
    cautions = tuple(line for line in document.warnings if isinstance(line, Caution))
    return replace(document, warnings=cautions, sections=(), methods="")
