"""What every step of a study does, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from django.db import Error
from django.http import HttpResponse, QueryDict
from django.utils.functional import cached_property

from annotation.judging.answers import Answer, Outcome
from annotation.judging.flow import practice_for
from annotation.judging.forms import drafted_answer
from annotation.judging.queue_sql import Card, next_card
from annotation.judging.scales.allotting import is_allotted
from annotation.judging.scales.answers import next_item
from annotation.models import Item, Participant, Study
from annotation.outages.causes import outage_of
from annotation.views.screens import Screen, log_outage, note_on

# What to say on the next page. templates/judging/note.html has the words.
NOTES = {
    Outcome.SAVED: "saved",
    Outcome.REPEATED: "saved",
    Outcome.OVERTAKEN: "overtaken",
    Outcome.GONE: "gone",
}
# The fields by which a form names a page of a queue.
ANSWERED = ("assignment", "item")


@dataclass
class Visit:
    """One look at where someone is. What several steps ask for is read once."""

    screen: Screen
    participant: Participant
    steps: Sequence["Step"]
    # To be said on the page.
    note: str = ""

    @property
    def study(self) -> Study:
        return self.participant.study

    @property
    def data(self) -> QueryDict:
        return self.screen.request.POST

    @property
    def is_open(self) -> bool:
        return self.study.status == Study.Status.OPEN

    @cached_property
    def card(self) -> Card | None:
        return next_card(self.participant)

    @cached_property
    def practice(self) -> list[Card]:
        return practice_for(self.study)

    @cached_property
    def allotted(self) -> bool:
        return is_allotted(self.participant)

    @cached_property
    def item(self) -> Item | None:
        """Read second, or a queue that another tab writes between the two would look finished."""
        return next_item(self.participant) if self.allotted else None

    @cached_property
    def drafted(self) -> Answer | None:
        """What they had filled in on their next pair when they went back to the last one."""
        draft = self.data.get("draft")
        return drafted_answer(draft, self.card.pk) if draft and self.card else None


@dataclass(frozen=True)
class Sample:
    """One of a step's pages, for nobody in particular. Showing it stores nothing."""

    # For researchers.
    title: str
    show: Callable[[Screen], HttpResponse]
    # The same page with its errors, if the form that was sent for it has any.
    refuse: Callable[[Screen], HttpResponse | None] = lambda screen: None
    # Whether the preview walks through it. The study plan shows the others too.
    on_the_way: bool = True


class Step(ABC):
    # Whoever has no such step due has finished.
    is_work = False

    @abstractmethod
    def is_due(self, visit: Visit) -> bool: ...

    @abstractmethod
    def show(self, visit: Visit) -> HttpResponse | None:
        """None if it needed no page, and is no longer due."""

    def accept(self, visit: Visit) -> HttpResponse | str | None:
        """A note for the next page, or a page in its place. None if the form is another step's.

        Any form may arrive twice, or from an old tab, when the step is no longer due.
        """
        return None

    def preview(self, study: Study) -> Iterable[Sample]:
        return ()


def saving(
    visit: Visit, save: Callable[[], Outcome], again: Callable[[int, str], HttpResponse]
) -> HttpResponse | str:
    """An answer that cannot be saved now stays on screen. `again` takes a status and a note."""
    if visit.is_open:
        try:
            return NOTES[save()]
        except Error as error:
            if not ((outage := outage_of(error)) and outage.allows_reading):
                raise
            log_outage(error)
            status, note = 503, note_on(outage)
    else:
        status, note = 409, visit.study.status
    return visit.screen.notify(note, status) if visit.screen.partial else again(status, note)
