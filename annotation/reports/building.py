"""Computing a study's report once for each version, here or on a worker."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from analysis.document import Document, Tab
from annotation.models import Study, Task
from annotation.reports.drawing import drawn_document, figures_put_off
from annotation.reports.kept_files.orders import Note, unnoted
from annotation.reports.store import DEFAULT, Stamp, Store, Stored
from annotation.reports.study_report import ReportContext, report_builder
from annotation.reports.version import code_version, report_version
from annotation.studies.version import digest
from annotation.worker.tasks import TaskLease, do_here

if TYPE_CHECKING:
    from analysis.report import Report
    from analysis.sections.parts import Written
    from analysis.sections.spec import SectionSpec

# The steps that are no section.
_STEPS = {
    "reading": "Reading the answers",
    "figures": "Drawing the figures",
    "saving": "Saving the report",
}


def current_report(
    study: Study,
    sections: Sequence[str] | None = None,
    *,
    drawn: bool = False,
    observer: Note = unnoted,
    **options: int,
) -> Stored:
    """The report of the data as they are now: from the cache, or computed before returning."""

    def build(lease: TaskLease) -> Stored:
        def note(done: int, total: int, step: str) -> None:
            lease.note(done, total, step)
            observer(done, total, step)

        return _build(study, lease, sections, options, drawn, note)

    return do_here(Task.REPORT, study.pk, build)


def report_as_read(study: Study) -> Callable[[Note], Stored]:
    """Reads all that it needs now, and writes nothing. The computing is left for later."""
    as_of, (context, version) = time.time(), _read_version(study)
    stored = Store(study.pk).load_version(version)
    if stored and stored.stamp.complete:
        return lambda note: stored
    builder = report_builder(study)

    def compute(note: Note) -> Stored:
        for done, key in enumerate(sections := builder.settings.sections):
            note(done, len(sections), key)
            builder.compute(key)
        report = context.warned(builder.report())
        return Stored(Stamp(version, as_of, True, False), context, report, None)

    return compute


def build_for_page(lease: TaskLease) -> None:
    if study := Study.objects.filter(pk=lease.task.subject).first():
        _build(study, lease, None, {}, True, lease.note)


def step_label(step: str) -> str:
    from analysis.sections.registry import every_spec
    from analysis.sections.spec import SectionSpec

    labels = _STEPS | {spec.key: spec.progress for spec in every_spec()}
    return labels.get(step, SectionSpec.progress)


def in_words(note: Note) -> Note:
    """For a progress bar that knows nothing of sections."""
    return lambda done, total, step: note(done, total, step_label(step))


def load_libraries() -> None:
    """They take longer than a small study's report."""
    for name in ("analysis.scale_report", "analysis.presentation.assemble", "matplotlib.figure"):
        import_module(name)
    code_version()


def _build(
    study: Study,
    lease: TaskLease,
    sections: Sequence[str] | None,
    options: dict[str, int],
    drawn: bool,
    observer: Note,
) -> Stored:
    plain = sections is None and not options
    slot = DEFAULT if plain else digest(sections, sorted(options.items()))
    store, as_of = Store(study.pk), time.time()
    observer(0, 1, "reading")
    context, version = _read_version(study)
    stored = store.load(slot)
    written: dict[str, Written] = {}
    if stored is None or not stored.stamp.complete or stored.stamp.version != version:
        builder = report_builder(study, sections, **options)
        if _read_version(study)[1] != version:
            # The rows changed while they were read, so they may belong to neither version.
            version = f"changing-{secrets.token_hex(6)}"
        # After a failure, what a reader has already is not taken away again.
        shown = stored.stamp.stage if stored and stored.stamp.version == version else -1
        specs = (builder.specs[key] for key in builder.settings.sections)
        steps = sorted(specs, key=lambda spec: spec.stage)
        for done, spec in enumerate(steps):
            observer(done, len(steps) + 1, spec.key)
            if drawn and plain and done and shown < steps[done - 1].stage < spec.stage:
                stamp = Stamp(version, as_of, False, True, steps[done - 1].stage)
                so_far = context.warned(builder.report())
                store.save(_incomplete(stamp, context, so_far, written, steps[done:]), lease)
            builder.compute(spec.key)
        observer(len(steps), len(steps) + 1, "figures" if drawn else "saving")
        report = context.warned(builder.report())
        stored = Stored(Stamp(version, as_of, True, False), context, report, None)
    if drawn and stored.document is None:
        stored = replace(stored, document=drawn_document(_undrawn(context, stored.report, written)))
    stored = replace(stored, stamp=Stamp(version, as_of, True, stored.document is not None))
    store.save(stored, lease, slot)
    return stored


def _incomplete(
    stamp: Stamp,
    context: ReportContext,
    report: "Report",
    written: "dict[str, Written]",
    left: "Sequence[SectionSpec]",
) -> Stored:
    """At its first stage, only the figures of the opening are drawn."""
    document = _undrawn(context, report, written)
    to_come: dict[Tab, list[str]] = {"methods": ["the methods paragraph"]}
    for spec in left:
        to_come.setdefault(spec.tab_in(report), []).append(spec.noun or spec.key)
    sections = [section for section in document.sections if section.key != "methods"]
    if stamp.stage == 0:
        for tab in {section.tab for section in sections if section.figures}:
            to_come.setdefault(tab, []).append("figures")
        sections = [replace(section, figures=()) for section in sections]
    document = drawn_document(replace(document, sections=tuple(sections), methods=""))
    return Stored(stamp, context, report, document, to_come)


def _undrawn(context: ReportContext, report: "Report", written: "dict[str, Written]") -> Document:
    with figures_put_off():
        return context.document(report, written)


def _read_version(study: Study) -> tuple[ReportContext, str]:
    study = Study.objects.get(pk=study.pk)
    context = ReportContext.of(study)
    return context, report_version(study, context)
