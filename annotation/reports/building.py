"""Computing a study's report once for each data version, here or in the background."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from celery import current_app
from django.db import connection
from kombu.exceptions import KombuError

from annotation.errors import InputError
from annotation.models import Study
from annotation.reports.store import DEFAULT, Progress, Stamp, Store, Stored
from annotation.reports.study_report import Setting, report_builder
from annotation.reports.version import data_version, digest

if TYPE_CHECKING:
    from analysis.presentation.parts import Written

BUILD_TASK = "annotation.build_report"
# After this many seconds with no worker, the web server does the work itself.
WORKER_PATIENCE = 4

logger = logging.getLogger(__name__)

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
    store = Store(study.pk)
    with store.building(wait=True):
        return _build(study, store, sections, options, drawn, observer)


def start_in_background(study: Study) -> None:
    """Make sure that a build is under way. Call it again until the report is there."""
    store = Store(study.pk)
    if store.is_building():
        return
    asked_at = store.asked_at()
    if asked_at is None:
        store.ask()
        try:
            current_app.send_task(BUILD_TASK, args=[study.pk], retry=False)
            return
        except (KombuError, OSError) as error:
            logger.warning("Could not queue the report of study %s: %s", study.pk, error)
    elif time.time() - asked_at < WORKER_PATIENCE:
        return
    name = f"cnstudy-report-{study.pk}"
    threading.Thread(target=build_in_thread, args=[study.pk, False], name=name, daemon=True).start()


def build_in_thread(study_id: int, on_worker: bool) -> None:
    try:
        build_for_page(study_id, on_worker)
    finally:
        connection.close()


def build_for_page(study_id: int, on_worker: bool) -> None:
    """Does nothing where another builder is at work. A failure is kept for the page to show."""
    store = Store(study_id)

    def note(done: int, total: int, step: str) -> None:
        store.note(Progress(time.time(), done, total, step, on_worker))

    with store.building(wait=False) as held:
        if not held:
            return
        try:
            if study := Study.objects.filter(pk=study_id).first():
                _build(study, store, None, {}, True, note)
            else:
                store.forget()
        except Exception as error:
            logger.exception("The report of study %s failed", study_id)
            cause = str(error) if isinstance(error, InputError) else type(error).__name__
            store.note(Progress(time.time(), error=cause))


def _build(
    study: Study,
    store: Store,
    sections: Sequence[str] | None,
    options: dict[str, int],
    drawn: bool,
    observer: Observer,
) -> Stored:
    plain = sections is None and not options
    slot = DEFAULT if plain else digest(sections, sorted(options.items()))
    as_of = time.time()
    observer(0, 1, "reading")
    setting, version = _read_version(study)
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
                so_far = setting.warned(builder.report())
                document = setting.document(so_far, written)
                store.save(Stored(Stamp(version, as_of, False, True), setting, so_far, document))
            builder.compute(step)
        observer(len(steps), len(steps) + 1, "figures" if drawn else "saving")
        report = setting.warned(builder.report())
        stored = Stored(Stamp(version, as_of, True, False), setting, report, None)
    if drawn and stored.document is None:
        stored = replace(stored, document=setting.document(stored.report, written))
    stored = replace(stored, stamp=Stamp(version, as_of, True, stored.document is not None))
    store.save(stored, slot)
    return stored


def _read_version(study: Study) -> tuple[Setting, str]:
    study = Study.objects.get(pk=study.pk)
    setting = Setting.of(study)
    return setting, data_version(study, setting)
