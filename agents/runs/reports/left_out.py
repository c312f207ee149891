"""What a run's report says of the work that stalled, and of what was left out for that."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agents.models import Run
from agents.runs.jobs import Report
from agents.runs.stalls import lacks_replies
from analysis.document import Caution, Section
from analysis.phrases import count, some_of
from analysis.rendering import tabulating as t

Row = dict[str, Any]

FIELDS = ("id", "subject", "part", "reason", "left_out")
TITLE = "What stalled"
# A page or a paragraph names so many. The table has them all.
NAMED_SUBJECTS, NAMED_REASONS = 10, 3


@dataclass(frozen=True)
class Subject:
    """All that stalled of one claim, say."""

    name: str
    # Each a reason, after the parts of the work that it stopped.
    reasons: list[tuple[str, str]]

    @property
    def lead_and_quotation(self) -> tuple[str, str]:
        """So that a page can lay out the researcher's words in their own direction."""
        lead, _, quotation = self.name.partition("“")
        return (lead, quotation[:-1]) if quotation.endswith("”") else (self.name, "")


def stall_rows(run: Run, **lookups: Any) -> list[Row]:
    """The `stalls` of a report."""
    return [dict(row) for row in run.stalls.filter(**lookups).values(*FIELDS)]


def undecided_rows(run: Run) -> list[Row]:
    return stall_rows(run, left_out=False)


def by_subject(rows: list[Row]) -> list[Subject]:
    parts: dict[str, dict[str, list[str]]] = {}
    for row in rows:
        own = parts.setdefault(row["subject"], {}).setdefault(row["reason"], [])
        own += filter(None, [row["part"]])
    return [
        Subject(name, [(some_of(own), why) for why, own in list(reasons.items())[:NAMED_REASONS]])
        for name, reasons in parts.items()
    ]


def named(rows: list[Row], limit: int = 3) -> str:
    """The first few subjects, each with the parts of it that stalled."""
    parts: dict[str, list[str]] = {}
    for row in rows:
        parts.setdefault(row["subject"], []).extend(filter(None, [row["part"]]))
    return some_of(
        [f"{name} ({some_of(own)})" if own else name for name, own in parts.items()], limit
    )


def left_out_warnings(report: Report) -> list[str]:
    if not (rows := _left_out(report)):
        return []
    return [Caution(f"Left out of these results: {_sentence_end(named(rows))} {_reasons(rows)}")]


def left_out_methods(run: Run, report: Report) -> Iterator[str]:
    """A kind speaks for itself of a classifier that it went without."""
    refused = set(lacks_replies(run.stalls.all()))
    if rows := [row for row in _left_out(report) if row["id"] in refused]:
        yield (
            f"We left out {count(len(rows), 'piece')} of the planned work, for lack of valid "
            f"responses: {_sentence_end(named(rows, NAMED_SUBJECTS))} {_reasons(rows)}"
        )


def left_out_sections(run: Run, report: Report) -> list[Section]:
    if not report["stalls"]:
        return []
    gone = {row["id"] for row in _left_out(report)}
    table = t.table(
        TITLE,
        report["stalls"],
        t.text("What", "subject"),
        t.text("Part", "part"),
        t.text("Why", "reason"),
        ("Outcome", lambda row: "Left out" if row["id"] in gone else "Set aside", False),
    )
    caution = (
        "What stalls is seldom a random part of the work, so the results need not hold for it."
    )
    about = (caution,) if lacks_replies(run.stalls.all()) else ()
    return [Section("stalls", TITLE, about, tables=(table,), tab="methods")]


def _left_out(report: Report) -> list[Row]:
    """Cancelling decides the matter too."""
    is_cancelled = report["status"] == Run.Status.CANCELLED
    return [row for row in report["stalls"] if row["left_out"] or is_cancelled]


def _sentence_end(text: str) -> str:
    """A quoted claim may bring its own full stop."""
    return text if text.endswith(".”") else f"{text}."


def _reasons(rows: list[Row]) -> str:
    first, *others = dict.fromkeys(row["reason"] for row in rows)
    if not others:
        return first
    return f"The table “{TITLE}” gives each reason. The first: {first}"
