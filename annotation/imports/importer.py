"""An import as a researcher asks for it on a page, in a form that a worker can take over."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from annotation.access.rights import why_not
from annotation.errors import InputError
from annotation.imports.plans import Plan
from annotation.imports.updates.record import Updates
from annotation.models import Topic
from annotation.studies.version import digest
from annotation.tables.columns.layout import Layout, ReadOptions
from annotation.tables.table import Row, Table


class Upload(NamedTuple):
    content: bytes
    filename: str
    options: ReadOptions
    update: bool = False


class UpdateChoice(NamedTuple):
    """It holds for the updates that were shown, and for no others."""

    answer: str = ""
    shown: str = ""

    def about(self, updates: Updates) -> str:
        is_current = self.shown == digest(updates)
        return self.answer if is_current and self.answer in ("yes", "no") else ""


class UpdatesUnchosenError(InputError):
    def __init__(self, updates: Updates) -> None:
        super().__init__("Choose whether to update what the topic has.")
        self.updates = updates


class Importer(ABC):
    """`given` is what the form says, as JSON, with the `permission` that its page needs."""

    layout: ClassVar[Layout]
    can_update: ClassVar[bool] = False
    # Needed in the topic, beside the page's own.
    permissions: ClassVar[tuple[str, ...]] = ()

    def __init__(self, user: Any, given: dict[str, Any]) -> None:
        self.user, self.given = user, given

    def topic(self) -> Topic:
        """Where the file goes, unsaved if that is new. It raises unless the user may do this."""
        topic = Topic.objects.filter(slug=self.given["topic"]).first()
        if topic is None:
            raise InputError(f"The topic {self.given['topic']} is gone. Choose another.")
        if reason := self.why_not(topic):
            raise InputError(reason)
        return topic

    def why_not(self, topic: Topic) -> str:
        return why_not(self.user, self.given["permission"], *self.permissions, topic=topic)

    @abstractmethod
    def plan(self, upload: Upload) -> Plan[Any]:
        """Its result has `updates` where the importer can update."""

    @abstractmethod
    def next_url(self, result: Any) -> str:
        """The page to go on to."""

    @staticmethod
    def masked(table: Table, rows: list[Row]) -> list[Row]:
        """The rows, as a page may show them."""
        return rows

    def chosen_plan(self, upload: Upload, choice: UpdateChoice) -> Plan[Any]:
        plan = self.plan(upload._replace(update=self.can_update))
        if not (self.can_update and plan.result.updates):
            return plan
        if not (answer := choice.about(plan.result.updates)):
            raise UpdatesUnchosenError(plan.result.updates)
        return plan if answer == "yes" else self.plan(upload)
