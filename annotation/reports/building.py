"""Computing a study's report once for each version, here or on a worker."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from annotation.models import Study, Task
from annotation.reports.store import DEFAULT, Stamp, Store, Stored
from annotation.reports.study_report import ReportContext, report_builder
from annotation.reports.version import report_version
from annotation.studies.version import digest
from annotation.worker.tasks import TaskLease, do_here

if TYPE_CHECKING:
    from analysis.sections.parts import Written

# Told the steps done, their total and the step now starting.
Observer = Callable[[int, int, str], None]


def current_report(
    study: Study,
    sections: Sequence[str] | None = None,
    *,
    drawn: bool = False,
    observer: Observer = lambda done, total, step: None,
    **options: int,
) -> Stored:
    """The report of the data as they are now: from the cache, or computed before returning."""

    def build(lease: TaskLease) -> Stored:
        def note(done: int, total: int, step: str) -> None:
            lease.note(done, total, step)
            observer(done, total, step)

        return _build(study, lease, sections, options, drawn, note)

    return do_here(Task.REPORT, study.pk, build)


def build_for_page(lease: TaskLease) -> None:
    if study := Study.objects.filter(pk=lease.task.subject).first():
        _build(study, lease, None, {}, True, lease.note)


def _build(
    study: Study,
    lease: TaskLease,
    sections: Sequence[str] | None,
    options: dict[str, int],
    drawn: bool,
    observer: Observer,
) -> Stored:
    plain = sections is None and not options
    slot = DEFAULT if plain else digest(sections, sorted(options.items()))
    store, as_of = Store(study.pk), time.time()
    observer(0, 1, "reading")
    context, version = _read_version(study)
    stored = store.load(slot)
    written: dict[str, Written] = {}
    if stored is None or not stored.stamp.complete or stored.stamp.version != version:
        from analysis.report import SLOW_SECTIONS

        builder = report_builder(study, sections, **options)
        if _read_version(study)[1] != version:
            # The rows changed while they were read, so they may belong to neither version.
            version = f"changing-{secrets.token_hex(6)}"
        steps = builder.settings.sections
        first_slow = next((step for step in steps if step in SLOW_SECTIONS), None)
        for done, step in enumerate(steps):
            observer(done, len(steps) + 1, step)
            if step == first_slow and drawn and plain:
                so_far = context.warned(builder.report())
                document = context.document(so_far, written)
                store.save(
                    Stored(Stamp(version, as_of, False, True), context, so_far, document), lease
                )
            builder.compute(step)
        observer(len(steps), len(steps) + 1, "figures" if drawn else "saving")
        report = context.warned(builder.report())
        stored = Stored(Stamp(version, as_of, True, False), context, report, None)
    if drawn and stored.document is None:
        stored = replace(stored, document=context.document(stored.report, written))
    stored = replace(stored, stamp=Stamp(version, as_of, True, stored.document is not None))
    store.save(stored, lease, slot)
    return stored


def _read_version(study: Study) -> tuple[ReportContext, str]:
    study = Study.objects.get(pk=study.pk)
    context = ReportContext.of(study)
    return context, report_version(study, context)
