"""How long each annotator took, from agreeing to take part until their last answer."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby, pairwise
from operator import itemgetter

from django.db import connection

from annotation.models import Participant, Study
from annotation.studies.monitoring import queued

# A page that took longer held a break, or a pause of the study. It counts as this long.
LONGEST_PAGE = timedelta(minutes=5)


@dataclass(frozen=True)
class Time:
    total_seconds: int
    working_seconds: int


def times_of(study: Study, people: Iterable[Participant]) -> dict[int, Time]:
    """By participant id, for those who have an answer."""
    began = {person.pk: person.consented_at for person in people}
    answered = queued(study).filter(participant__study=study, answered_at__isnull=False)
    moments = answered.order_by("participant").values_list("participant", "answered_at")
    # No time is kept of the instructions and practice, so the first gap holds several pages.
    first_pages = 1 + bool(study.instructions or study.background_questions) + study.practice_pairs
    # The ORM's conversion of every time to a zone took longer than all the rest of the page.
    with connection.cursor() as cursor:
        cursor.execute(*moments.query.sql_with_params())
        return {
            pk: _time(start, sorted(map(itemgetter(1), rows)), first_pages)
            for pk, rows in groupby(cursor, itemgetter(0))
            if (start := began.get(pk))
        }


def _time(start: datetime, answers: list[datetime], first_pages: int) -> Time:
    # All are in UTC, but SQLite's do not say so.
    start = start.replace(tzinfo=answers[0].tzinfo)
    first = min(answers[0] - start, first_pages * LONGEST_PAGE)
    working = sum((min(b - a, LONGEST_PAGE) for a, b in pairwise(answers)), first)
    return Time(round((answers[-1] - start).total_seconds()), round(working.total_seconds()))
