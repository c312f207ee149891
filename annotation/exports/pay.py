"""One row for each annotator's pay. Sums are text, so that no format makes floats of them."""

from collections.abc import Generator
from decimal import Decimal

from annotation.exports.annotators import study_labels
from annotation.exports.rows import Row
from annotation.models import Study
from annotation.models.scales.words import words_of
from annotation.pay.sheet import PaySheet

_COLUMNS = [
    "annotator",
    "outcome",
    "approval",
    "done",
    "pairs",
    "skipped",
    "failed_checks",
    "excluded",
    "total_seconds",
    "working_seconds",
    "pay",
    "bonuses_paid",
    "hourly_rate",
    "part_pay_due",
    "top_up_due",
    "notes",
    "rehearsal",
    "simulated",
]


def pay_columns(study: Study, secrets: bool) -> list[str]:
    """The `secrets` are a code, which claims payment, and an id, which leads to a person."""
    ids = ["prolific_id"] if study.enrolment == Study.Enrolment.PROLIFIC else []
    words = words_of(study)
    names = {"annotator": words.person, "pairs": f"{words.page}s"}
    columns = [names.get(column, column) for column in _COLUMNS]
    return [*columns, "shown_code", *ids] if secrets else columns


def pay_rows(sheet: PaySheet, columns: list[str]) -> Generator[Row]:
    labels, words = study_labels(sheet.study), words_of(sheet.study)
    for one in sheet.rows:
        person = one.participant
        row = {
            words.person: person.pseudonym,
            "outcome": one.outcome.value,
            "approval": "approve" if one.to_approve else "review" if one.to_review else "",
            "done": None if person.withdrawn_at else one.done,
            f"{words.page}s": one.given,
            "skipped": one.progress.skips,
            "failed_checks": one.progress.failed_checks,
            "excluded": int(person.excluded),
            "total_seconds": one.total_seconds,
            "working_seconds": one.working_seconds,
            "pay": as_text(one.pay),
            "bonuses_paid": as_text(one.bonuses_paid),
            "hourly_rate": as_text(one.hourly_rate),
            "part_pay_due": as_text(one.part_pay),
            "top_up_due": as_text(one.top_up if sheet.top_up_rate else None),
            "notes": "; ".join(one.notes),
            **labels,
            "shown_code": person.shown_code,
            "prolific_id": person.prolific_id,
        }
        yield {column: row[column] for column in columns}


def as_text(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{amount:.2f}"
