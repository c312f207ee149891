"""What a checked file will write."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, partial
from typing import Any, Generic, Self, TypeVar

from django.db.models import Model, QuerySet

from annotation.batches.reach import with_ids
from annotation.batches.staging import hidden_slug
from annotation.defaults import DEFAULT_KPIS
from annotation.errors import InputError
from annotation.imports.plans.basis import Basis
from annotation.imports.plans.stage import Stage
from annotation.imports.slugs import check_slug, name_from_slug
from annotation.imports.topics import TopicFacts
from annotation.models import CounterNarrative, Kpi, Study, Topic

# The last step holds the lock while it moves or changes this many. docs/files.md states both.
MAX_MOVED = 50_000
MAX_CHANGED = 25_000

Result = TypeVar("Result")


class Plan(Generic[Result]):
    """Making one writes nothing. The topic is unsaved if it is new, and `founder` will own it."""

    # What to tell the user. It has `warnings` and `summary()`. Storing gives its rows their ids.
    result: Result

    def __init__(self, topic: Topic, founder: Any = None) -> None:
        self.topic, self.founder = topic, founder
        self.is_new = topic.pk is None
        self.size = 0
        self.steps: list[Callable[[Stage], None]] = []
        # These run under the lock once all rows are in place, so each must be quick.
        self.last_steps: list[Callable[[], object]] = []
        # Whether what the file was read against still holds, beyond the rows relied on.
        self.conditions: list[Callable[[], bool]] = []
        # The last step locks these rows, and has the file read again if one is gone. The topic's
        # lock keeps two imports from drawing the same ids.
        stored = Topic.objects.select_for_update(no_key=True).filter(pk=topic.pk)
        self.locks: list[QuerySet[Any]] = [] if self.is_new else [stored]
        self._bases: list[Basis] = []
        self._moved = self._changed = 0

    @classmethod
    def into(cls, slug: str, founder: Any = None) -> Self:
        """For the topic of this short name. A new one gets the default KPIs."""
        check_slug(slug, "topic")
        topic = Topic.objects.filter(slug=slug).first()
        plan = cls(topic or Topic(slug=slug, name=name_from_slug(slug)), founder)
        if plan.is_new:
            plan.add(plan.kpis)
        return plan

    def stating(self, facts: TopicFacts) -> Self:
        self.last_steps.append(lambda: facts.give_to(self.topic))
        return self

    @cached_property
    def kpis(self) -> list[Kpi]:
        """The topic's, or those that a new one starts with."""
        if self.is_new:
            return [Kpi(topic=self.topic, **fields) for fields in DEFAULT_KPIS]
        self.relies_on(self.topic.kpis.values_list())
        return list(self.topic.kpis.all())

    def relies_on(self, *rows: QuerySet[Any]) -> None:
        """Rows of `values_list`. Say so before reading them."""
        self._bases += map(Basis, rows)

    def holds(self, under_lock: bool) -> bool:
        if self.is_new and Topic.objects.filter(slug=self.topic.slug).exists():
            return False
        bases = [basis for basis in self._bases if under_lock or basis.is_large]
        return all(basis.holds(under_lock) for basis in bases) and all(
            condition() for condition in self.conditions
        )

    def add(self, rows: Sequence[Model], under: str = "topic") -> None:
        """New rows of one model, after those that they point at. They hang by the field `under`."""
        self.size += len(rows)
        self.steps.append(partial(Stage.add, rows=rows, under=under))
        if not self.is_new:
            moving = [pk for row in rows if (pk := getattr(row, under).pk)]
            self._moved += len(moving)
            # Each stored parent gets a stand-in.
            self.size += 0 if under == "topic" else len(set(moving))
            self._require_room()

    def add_study(self, study: Study) -> None:
        """Its short name stays free until the last step."""
        slug = study.slug

        def add(stage: Stage) -> None:
            study.slug = hidden_slug()
            stage.add([study], "topic")
            study.slug = slug
            stage.change([study], ["slug"])

        self.conditions.append(lambda: not Study.objects.filter(slug=slug).exists())
        self.write(1, add)

    def add_claims_of(self, study: Study, texts: Iterable[CounterNarrative]) -> None:
        """Give the study those claims of the texts that it lacks."""
        link = Study.claims.through
        has = set(study.claims.values_list("key", flat=True)) if study.pk else set()
        claims = {text.claim.key: text.claim for text in texts if text.claim.key not in has}
        self.add([link(study=study, claim=claim) for claim in claims.values()], under="study")

    def write(self, size: int, step: Callable[[Stage], None]) -> None:
        self.size += size
        self.steps.append(step)

    def change(self, rows: Collection[Model], names: Sequence[str]) -> None:
        """Stored rows of one model, whose fields of these names have new values."""
        if not rows:
            return
        self._changed += len(rows)
        self._require_room()
        self.steps.append(partial(Stage.change, rows=list(rows), names=names))
        # However large the topic, no edit of these is overwritten: a withdrawal, for one.
        stored = with_ids(type(next(iter(rows))), (row.pk for row in rows)).order_by("pk")
        self._bases.append(Basis(stored.values_list(*names), always_in_full=True))
        self.locks.append(stored.select_for_update(no_key=True).values_list("pk"))

    @property
    def rows_touched(self) -> int:
        return self.size + self._changed

    def _require_room(self) -> None:
        if self._moved / MAX_MOVED + self._changed / MAX_CHANGED > 1:
            raise InputError(
                f"One file can attach up to {MAX_MOVED:,} new rows to what the topic {self.topic} "
                f"has, or complete up to {MAX_CHANGED:,} of its rows. This one attaches at least "
                f"{self._moved:,} and completes {self._changed:,}. Import it in parts, or into a "
                "new topic. Judgments stay one study if you first import their texts, in parts."
            )
