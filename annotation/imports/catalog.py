"""A topic's claims and texts, as a file adds to them. It may fill gaps, and never overwrites."""

import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils import timezone

from annotation.imports.categories import Categories
from annotation.models import Claim, CounterNarrative, Pair, Study, Style, Technique, Topic
from annotation.models.topics import KEY_LENGTH
from annotation.tables import cells
from annotation.tables.table import CellError, Row, Table, quoted

Origin = CounterNarrative.Origin
Status = CounterNarrative.Status

BATCH_SIZE = 2000
ORIGINS = cells.Choices(Origin.choices)


def comparable(wording: str) -> str:
    """Wording without the differences that no reader sees."""
    return " ".join(unicodedata.normalize("NFC", wording).split())


class Description(NamedTuple):
    """What a row says of a text, by the model's field names. Blank means that it does not say."""

    text: str
    technique: Technique | None
    style: Style | None
    condition: str
    origin: str


class Catalog:
    """Holds new and completed claims and texts until `save`. The topic may be unsaved."""

    def __init__(self, topic: Topic, table: Table) -> None:
        self.topic = topic
        self.table = table
        self.techniques = Categories(Technique, topic)
        self.styles = Categories(Style, topic)
        self.claims = {claim.key: claim for claim in Claim.objects.filter(topic=topic.pk)}
        self.claims_by_wording: dict[str, list[Claim]] = {}
        for claim in self.claims.values():
            self.claims_by_wording.setdefault(comparable(claim.text), []).append(claim)
        stored = CounterNarrative.objects.filter(claim__in=Claim.objects.filter(topic=topic.pk))
        self.texts = {
            (text.claim.key, text.key): text
            for text in stored.select_related("claim", "technique", "style")
        }
        self.new_claims: list[Claim] = []
        self.new_texts: list[CounterNarrative] = []
        self.filled_claims: list[Claim] = []
        self.filled_texts: dict[int, CounterNarrative] = {}
        # The row that gave a claim or text the value of a field, for messages.
        self.given_in: dict[tuple[int, str], int] = {}

    @property
    def changed(self) -> bool:
        return bool(self.new_claims or self.new_texts or self.filled_claims or self.filled_texts)

    def find_claim(self, row: Row) -> Claim | None:
        """The claim that the row names by key or wording, with its `claim_text` applied."""
        value = cells.required(row, "claim")
        claim = self.claims.get(value)
        if claim is None:
            matches = self.claims_by_wording.get(comparable(value), [])
            if len(matches) > 1:
                raise CellError("claim", "several claims have this wording. Use the claim's id")
            if not matches:
                return None
            claim = matches[0]
        wording = row.get("claim_text")
        if wording and wording != claim.text:
            self._refuse_other(claim, "text", wording, "claim_text")
            if not claim.text:
                self._word_claim(claim, wording, row)
                if claim.pk:
                    self.filled_claims.append(claim)
        return claim

    def add_claim(self, key: str, wording: str, row: Row) -> Claim:
        claim = self.claims[key] = Claim(topic=self.topic, key=key)
        self._word_claim(claim, wording, row)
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
        """Fill the text's blank fields from the row. Other values for the rest are an error."""
        for field, value in description._asdict().items():
            if not value:
                continue
            if value == getattr(text, field):
                if field == "origin":
                    self.given_in.setdefault((id(text), field), row.number)
                continue
            is_open = self.origin_is_open(text) if field == "origin" else not getattr(text, field)
            if not is_open:
                self._refuse_other(text, field, value, f"{prefix}{field}")
                continue
            setattr(text, field, value)
            self.given_in[id(text), field] = row.number
            if text.pk:
                self.filled_texts[text.pk] = text

    def origin_is_open(self, text: CounterNarrative) -> bool:
        """Whether nothing has said where the text came from.

        A stored text known only by id is "supplied" by default, until its wording arrives.
        """
        return not text.origin or (
            text.origin == Origin.SUPPLIED
            and (id(text), "text") in self.given_in
            and (id(text), "origin") not in self.given_in
        )

    def review(self, text: CounterNarrative, status: str, user: Any = None) -> None:
        text.status = status
        if status != Status.PENDING:
            text.reviewed_by, text.reviewed_at = user, timezone.now()

    def save(self) -> None:
        self.techniques.save()
        self.styles.save()
        Claim.objects.bulk_create(self.new_claims, BATCH_SIZE)
        Claim.objects.bulk_update(self.filled_claims, ["text"], BATCH_SIZE)
        for text in self.new_texts:
            text.origin = text.origin or Origin.SUPPLIED
        CounterNarrative.objects.bulk_create(self.new_texts, BATCH_SIZE)
        fields = [*Description._fields, "status", "reviewed_by", "reviewed_at"]
        CounterNarrative.objects.bulk_update(self.filled_texts.values(), fields, 200)
        if any_rehearsal(self.filled_texts.values()):
            pairs = Pair.objects.filter(
                Q(first__origin=Origin.REHEARSAL) | Q(second__origin=Origin.REHEARSAL),
                study__topic=self.topic,
            )
            Study.objects.filter(pk__in=pairs.values("study_id")).update(rehearsal=True)

    def warnings(self) -> list[str]:
        return [*self.techniques.warnings(), *self.styles.warnings()]

    def _word_claim(self, claim: Claim, wording: str, row: Row) -> None:
        claim.text = wording
        self.claims_by_wording.setdefault(comparable(wording), []).append(claim)
        self.given_in[id(claim), "text"] = row.number

    def _refuse_other(
        self, owner: Claim | CounterNarrative, field: str, value: object, column: str
    ) -> None:
        held = getattr(owner, field)
        if not held or (field == "text" and comparable(held) == comparable(str(value))):
            return
        number = self.given_in.get((id(owner), field))
        source = self.table.place(number) if number else "the topic"
        what = "wording" if field == "text" else field
        shown = quoted(getattr(held, "key", None) or str(held))
        name = f"{owner._meta.verbose_name} {quoted(owner.key)}"
        raise CellError(column, f"{name} already has the {what} {shown} in {source}")


def contents(topic: Topic) -> list[list[tuple[Any, ...]]]:
    """All that a file is read against, to tell whether any of it has changed since."""
    tables: list[Any] = [topic.claims, topic.kpis, topic.techniques, topic.styles]
    tables.append(CounterNarrative.objects.filter(claim__topic=topic))
    return [list(rows.order_by("pk").values_list()) for rows in tables]


def any_rehearsal(texts: Iterable[CounterNarrative]) -> bool:
    return any(text.origin == Origin.REHEARSAL for text in texts)
