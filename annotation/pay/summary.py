"""A pay sheet's answer, in sentences."""

from collections.abc import Iterator

from analysis.phrases import count
from annotation.models import Study
from annotation.models.scales.words import words_of
from annotation.pay.rows import Outcome
from annotation.pay.sheet import PaySheet


def summary(sheet: PaySheet) -> list[str]:
    """The first says how many to pay."""
    return [_to_pay(sheet), *_rate(sheet)]


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60:,} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def _to_pay(sheet: PaySheet) -> str:
    if not sheet.outcomes[Outcome.FINISHED]:
        return "Nobody has finished yet."
    verb = "Approve" if sheet.study.enrolment == Study.Enrolment.PROLIFIC else "Pay"
    answer = f"{verb} {count(len(sheet.due('approve')), words_of(sheet.study).person)} who finished"
    held = len(sheet.due("review"))
    return f"{answer}, and look at {held:,} more first." if held else f"{answer}."


def _rate(sheet: PaySheet) -> Iterator[str]:
    working, total = sheet.median_seconds, sheet.median_total_seconds
    if working is None:
        return
    time = f"Their median working time is {duration(working)}"
    if sheet.hourly_rate is None:
        yield f"{time}."
        return
    yield f"{time}, so the reward of {sheet.study.reward:.2f} pays {sheet.hourly_rate:,} an hour."
    if total != working:
        yield (
            f"With breaks it is {duration(total)}, which pays {sheet.hourly_rate_with_breaks:,} "
            "an hour."
        )
