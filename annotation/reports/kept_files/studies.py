"""The orders for the files of a study's report."""

import json
from collections.abc import Sequence
from typing import Any, BinaryIO

from annotation.errors import InputError
from annotation.models import Study
from annotation.reports.building import current_report, in_words
from annotation.reports.downloads import download
from annotation.reports.files import write_content
from annotation.reports.kept_files.orders import Note, Order
from annotation.reports.store import Stamp, Store
from annotation.reports.study_report import report_json
from annotation.reports.version import version_of
from annotation.worker import tasks

GONE = "The data have changed since that page. Download from this one."


def shown_file(study: Study, stamp: Stamp, name: str) -> Order:
    """Of the report that a page has shown, whatever has been judged since."""
    # These are in its files too, and can change while its version stays.
    besides = [str(study), study.slug, stamp.complete, stamp.stage]
    arguments = study.pk, stamp.version, name, besides
    return Order(_write_shown, arguments, study.pk, lambda: stamp.version)


def current_file(study: Study, name: str, sections: Sequence[str] | None = None) -> Order:
    """Of the data as they are at the request, or later."""
    arguments = study.pk, name, sections and list(sections), [str(study), study.slug]
    return Order(_write_current, arguments, study.pk, lambda: version_of(study.pk))


def current_json(study: Study, sections: Sequence[str] | None = None) -> dict[str, Any]:
    """For a request that waits."""
    if not tasks.can_hand_over():
        return report_json(study, current_report(study, sections).report)
    with current_file(study, "report.json", sections).wait() as file:
        return dict(json.load(file))


def _write_shown(file: BinaryIO, note: Note, pk: int, version: str, name: str, _: object) -> str:
    if not (stored := Store(pk).load_version(version)):
        raise InputError(GONE)
    write_content(file, download(Study.objects.get(pk=pk), stored, name, note))
    return version


def _write_current(
    file: BinaryIO, note: Note, pk: int, name: str, sections: list[str] | None, _: object
) -> str:
    study = Study.objects.get(pk=pk)
    stored = current_report(study, sections, observer=in_words(note))
    write_content(file, download(study, stored, name, note))
    return stored.stamp.version
