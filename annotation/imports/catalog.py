"""A topic's claims and texts, as a file adds to them, fills their gaps, or corrects them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.imports.categories import Categories
from annotation.imports.plans import Plan
from annotation.imports.updates.likeness import (
    MAX_COMPARISONS,
    comparable,
    near_repeats,
    warn_of_near_repeats,
)
from annotation.imports.updates.record import FIELD_NAMES, Updates
from annotation.models import (
    Claim,
    CounterNarrative,
    Pair,
    Stimulus,
    Study,
    Style,
    Technique,
    Theme,
)
from annotation.models.topics import KEY_LENGTH
from annotation.models.wording import UNOPENED
from annotation.tables import cells
from annotation.tables.table import CellError, Row, Table, quoted, some

Origin = CounterNarrative.Origin
Status = CounterNarrative.Status

# Of the texts that gain a label, this many are looked up in opened studies.
LABELS_TRACED = 2000
LABELS = ("technique", "style", "condition")
ORIGINS = cells.Choices(Origin.choices)


class Description(NamedTuple):
    """What a row says of a text, by the model's field names. Blank means that it does not say."""

    text: str
    technique: Technique | None
    style: Style | None
    condition: str
    origin: str


class Catalog:
    """Holds new and changed claims and texts until `add_to_plan`.

    A row that contradicts the topic is refused, unless `update` lets it correct the topic. None
    means that this kind of file never corrects.
    """

    def __init__(self, plan: Plan[Any], table: Table, update: bool | None = None) -> None:
        self.plan = plan
        self.topic = topic = plan.topic
        self.table = table
        self.may_update = update
        self.updates = Updates()
        self.techniques = Categories(Technique, plan)
        self.styles = Categories(Style, plan)
        self.themes = Categories(Theme, plan)
        claims = Claim.objects.filter(topic=topic.pk)
        stored = CounterNarrative.objects.filter(claim__in=claims)
        plan.relies_on(claims.values_list(), stored.values_list())
        self.claims = {claim.key: claim for claim in claims.select_related("theme")}
        self.claims_by_wording: dict[str, list[Claim]] = {}
        for claim in self.claims.values():
            self.claims_by_wording.setdefault(comparable(claim.text), []).append(claim)
        self.texts = {
            (text.claim.key, text.key): text
            for text in stored.select_related("claim", "technique", "style")
        }
        self.new_claims: list[Claim] = []
        self.new_texts: list[CounterNarrative] = []
        self.filled_claims: dict[int, Claim] = {}
        self.filled_texts: dict[int, CounterNarrative] = {}
        self.corrected_claims: dict[int, Claim] = {}
        self.corrected_texts: dict[int, CounterNarrative] = {}
        # What the file first said of a field of a claim or text, and in which row.
        self._said: dict[tuple[int, str], tuple[object, int]] = {}
        self._newly_worded: set[int] = set()
        self._newly_labelled: set[int] = set()

    @property
    def changed(self) -> bool:
        return bool(self.new_claims or self.new_texts or self.filled_claims or self.filled_texts)

    def find_claim(self, row: Row) -> Claim | None:
        """The claim that the row names by key or wording, with the row's wording applied."""
        value = cells.required(row, "claim")
        claim = self.claims.get(value)
        if claim is None:
            matches = self.claims_by_wording.get(comparable(value), [])
            if len(matches) > 1:
                raise CellError("claim", "several claims have this wording. Use the claim's id")
            if not matches:
                return None
            claim = matches[0]
            self.say(claim, "text", value, row, "claim")
        self.say(claim, "text", row.get("claim_text"), row, "claim_text")
        return claim

    def add_claim(self, key: str, wording: str, row: Row) -> Claim:
        claim = self.claims[key] = Claim(topic=self.topic, key=key, claim_set="")
        self.say(claim, "text", wording, row, "claim")
        self.new_claims.append(claim)
        return claim

    def add_text(self, claim: Claim, key: str) -> CounterNarrative:
        """A text known only by id. It stays pending, so that no study can show it blank."""
        text = self.texts[claim.key, key] = CounterNarrative(claim=claim, key=key, origin="")
        self.new_texts.append(text)
        return text

    def read_description(self, row: Row, prefix: str = "") -> Description:
        return Description(
            text=row.get(f"{prefix}text"),
            technique=self.techniques.read(row, f"{prefix}technique"),
            style=self.styles.read(row, f"{prefix}style"),
            condition=cells.key(row, f"{prefix}condition", KEY_LENGTH),
            origin=ORIGINS.read(row, f"{prefix}origin"),
        )

    def describe(
        self, text: CounterNarrative, description: Description, row: Row, prefix: str = ""
    ) -> None:
        for field, value in description._asdict().items():
            self.say(text, field, value, row, f"{prefix}{field}")

    def say(
        self, owner: Claim | CounterNarrative, field: str, value: object, row: Row, column: str
    ) -> None:
        """Take what a cell says of a field. An empty cell says nothing."""
        if not value:
            return
        if earlier := self._said.get((id(owner), field)):
            if _differ(earlier[0], value):
                raise CellError(
                    column, _holds(owner, field, earlier[0], self.table.place(earlier[1]))
                )
            return
        held = getattr(owner, field)
        if isinstance(owner, CounterNarrative) and field == "origin" and self.origin_is_open(owner):
            held = held if held == value else ""
        if not held:
            self._fill(owner, field, value)
        elif _differ(held, value):
            # No file may take the label off a rehearsal's or a model's text.
            if not self.may_update or field == "origin":
                can_update = self.may_update is not None and field != "origin"
                advice = ". To correct it, choose to update (--update)" if can_update else ""
                if can_update and field == "text" and (row.get("id") or row.get("claim_text")):
                    advice += ". To keep both, give this one a new id"
                raise CellError(column, _holds(owner, field, held, "the topic") + advice)
            self.correct(owner, field, value)
        self._said[id(owner), field] = value, row.number

    def correct(self, owner: Claim | CounterNarrative, field: str, value: object) -> None:
        if self.updates.correct(owner, field, value):
            if isinstance(owner, Claim):
                self.corrected_claims[owner.pk] = owner
            else:
                self.corrected_texts[owner.pk] = owner

    def origin_is_open(self, text: CounterNarrative) -> bool:
        """Whether nothing has said where the text came from.

        A stored text known only by id is "supplied" by default, until its wording arrives.
        """
        return not text.origin or (
            text.origin == Origin.SUPPLIED
            and id(text) in self._newly_worded
            and (id(text), "origin") not in self._said
        )

    def label_rehearsal_texts(self) -> None:
        """In a rehearsal, a new text of no stated origin may be a placeholder, so it is one."""
        for text in self.new_texts:
            text.origin = text.origin or Origin.REHEARSAL
        for text in self.filled_texts.values():
            if self.origin_is_open(text):
                text.origin = Origin.REHEARSAL

    def review(self, text: CounterNarrative, status: str, user: Any = None) -> None:
        text.status = status
        if status != Status.PENDING:
            text.reviewed_by, text.reviewed_at = user, timezone.now()

    def add_to_plan(self) -> None:
        plan = self.plan
        for categories in (self.techniques, self.styles, self.themes):
            categories.add_to_plan()
        for claim in self.new_claims:
            claim.claim_set = claim.claim_set or Claim.Set.MAIN
        plan.add(self.new_claims)
        claims = (self.filled_claims | self.corrected_claims).values()
        plan.change(claims, ["text", "correction", "theme", "claim_set"])
        for text in self.new_texts:
            text.origin = text.origin or Origin.SUPPLIED
        plan.add(self.new_texts, under="claim")
        fields = [*Description._fields, "claim", "status", "reviewed_by", "reviewed_at"]
        plan.change((self.filled_texts | self.corrected_texts).values(), fields)
        if self.corrected_claims or self.corrected_texts:
            plan.conditions.append(self._may_still_correct)
        if any_rehearsal(self.filled_texts.values()):
            plan.last_steps.append(self._label_rehearsals)

    def _may_still_correct(self) -> bool:
        """A study that has opened since the file was read has frozen its wording."""
        texts = CounterNarrative.objects.filter(pk__in=list(self.corrected_texts))
        pairs = Pair.objects.filter(claim__in=list(self.corrected_claims))
        on_scales = Study.claims.through.objects.filter(
            claim__in=list(self.corrected_claims), study__compares__in=Study.ON_SCALES
        )
        using = texts.studies() | Study.objects.filter(
            Q(pk__in=pairs.values("study")) | Q(pk__in=on_scales.values("study"))
        )
        return not using.exclude(status__in=UNOPENED).exists()

    def _label_rehearsals(self) -> None:
        pairs = Pair.objects.filter(
            Q(first__origin=Origin.REHEARSAL) | Q(second__origin=Origin.REHEARSAL),
            study=OuterRef("pk"),
        )
        alone = Stimulus.objects.filter(text__origin=Origin.REHEARSAL, study=OuterRef("pk"))
        showing = self.topic.studies.filter(Exists(pairs) | Exists(alone), rehearsal=False)
        showing.update(rehearsal=True)

    def warnings(self) -> list[str]:
        warnings = [*self.techniques.warnings(), *self.styles.warnings(), *self.themes.warnings()]
        if self.may_update is not None:
            warnings += self._warn_of_near_repeats()
        labelled = CounterNarrative.objects.filter(
            pk__in=list(self._newly_labelled)[:LABELS_TRACED]
        )
        if judged := labelled.studies().exclude(status__in=UNOPENED):
            warnings.append(
                "The file adds labels to texts that annotators have seen, which changes the "
                f"reports of {some(study.name for study in judged)}."
            )
        return [*warnings, *self.updates.warnings()]

    def _warn_of_near_repeats(self) -> list[str]:
        by_claim = defaultdict(list)
        for text in self.texts.values():
            if text.status != Status.REJECTED and text.origin != Origin.REHEARSAL:
                by_claim[text.claim.key].append(text)
        repeats, comparisons = [], 0
        for texts in sorted(by_claim.values(), key=len):
            comparisons += len(texts) * sum(id(text) in self._newly_worded for text in texts)
            if comparisons <= MAX_COMPARISONS:
                repeats += self._near_repeats(texts)
        claims = self._near_repeats(self.claims.values())
        return [*warn_of_near_repeats("claims", claims), *warn_of_near_repeats("texts", repeats)]

    def _near_repeats(self, owners: Iterable[Claim | CounterNarrative]) -> list[tuple[str, str]]:
        new: list[str] = []
        old: list[str] = []
        for owner in owners:
            if owner.text:
                (new if id(owner) in self._newly_worded else old).append(comparable(owner.text))
        return list(near_repeats(new, old))

    def _fill(self, owner: Claim | CounterNarrative, field: str, value: object) -> None:
        setattr(owner, field, value)
        if field == "text":
            self._newly_worded.add(id(owner))
        if isinstance(owner, Claim):
            if field == "text":
                self.claims_by_wording.setdefault(comparable(owner.text), []).append(owner)
            if owner.pk:
                self.filled_claims[owner.pk] = owner
        elif owner.pk:
            self.filled_texts[owner.pk] = owner
            if field in LABELS:
                self._newly_labelled.add(owner.pk)


def _differ(held: object, value: object) -> bool:
    if held == value:
        return False
    return not isinstance(held, str) or comparable(held) != comparable(str(value))


def _holds(owner: Claim | CounterNarrative, field: str, held: object, source: str) -> str:
    shown = quoted(getattr(held, "key", None) or str(held))
    name = f"{owner._meta.verbose_name} {quoted(owner.key)}"
    return f"{name} already has the {FIELD_NAMES.get(field, field)} {shown} in {source}"


def any_rehearsal(texts: Iterable[CounterNarrative]) -> bool:
    return any(text.origin == Origin.REHEARSAL for text in texts)
