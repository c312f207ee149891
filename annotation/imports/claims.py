"""Import a table of claims into a topic. It may fill gaps, and never overwrites."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction

from annotation.imports.catalog import BATCH_SIZE, comparable
from annotation.imports.categories import Categories
from annotation.imports.slugs import check_slug
from annotation.imports.topics import locked_topic
from annotation.models import Claim, Theme, Topic
from annotation.models.topics import KEY_LENGTH
from annotation.naming import unused_keys
from annotation.tables import cells
from annotation.tables.ids import doubtful_ids, unify_ids
from annotation.tables.reading import read_table
from annotation.tables.table import CellError, Layout, Row, Table, quoted, some

LAYOUT = Layout(
    required=("claim",),
    optional=("id", "theme", "theme_name", "correction", "set"),
    aliases={"text": "claim", "claim_text": "claim", "claim_id": "id", "claim_set": "set"},
)
SETS = cells.Choices(Claim.Set.choices)


@dataclass(frozen=True)
class ClaimImport:
    topic: Topic
    added: int
    # Claims that were there and had a gap filled.
    filled: int
    warnings: list[str]

    def summary(self) -> str:
        return f"Topic {self.topic.slug}: claims added {self.added:,}, completed {self.filled:,}."


def import_claims(content: bytes, filename: str, topic_slug: str, user: Any = None) -> ClaimImport:
    check_slug(topic_slug, "topic")
    table = read_table(content, filename, LAYOUT)
    for column in ("id", "theme"):
        unify_ids(table, [column])
    table.warnings += doubtful_ids(table, ["id"])
    with transaction.atomic():
        reader = _ClaimReader(locked_topic(topic_slug, user), table)
        table.for_each(reader.read)
        reader.save()
    warnings = [*table.warnings, *reader.themes.warnings()]
    if reader.twins:
        warnings.append(f"These claims repeat the wording of another: {some(reader.twins)}.")
    return ClaimImport(reader.topic, len(reader.new), len(reader.filled), warnings)


class _ClaimReader:
    def __init__(self, topic: Topic, table: Table) -> None:
        self.topic = topic
        self.themes = Categories(Theme, topic)
        self.by_key = {claim.key: claim for claim in topic.claims.select_related("theme")}
        self.by_wording = {comparable(claim.text): claim for claim in self.by_key.values()}
        given = (key for key in table.values(["id"]) if len(key) < KEY_LENGTH)
        self.keys = unused_keys([*self.by_key, *given])
        self.new: list[Claim] = []
        self.filled: dict[int, Claim] = {}
        self.twins: list[str] = []

    def read(self, row: Row) -> None:
        wording, key = cells.required(row, "claim"), cells.key(row, "id", KEY_LENGTH)
        if wording.isdecimal():
            raise CellError("claim", "give the claim's wording here, and its id in a column id")
        claim_set = SETS.read(row, "set")
        claim = self.by_key.get(key) if key else self.by_wording.get(comparable(wording))
        if claim is None:
            key = key or next(self.keys)
            claim = Claim(topic=self.topic, key=key, claim_set=claim_set or Claim.Set.MAIN)
            self.by_key[key] = claim
            self.new.append(claim)
        said = {
            "claim": ("text", wording),
            "correction": ("correction", row.get("correction")),
            "theme": ("theme", self.themes.read(row, "theme")),
            "set": ("claim_set", claim_set),
        }
        for column, (field, value) in said.items():
            self._fill(claim, column, field, value)
        if self.by_wording.setdefault(comparable(wording), claim) is not claim and not claim.pk:
            self.twins.append(claim.key)

    def _fill(self, claim: Claim, column: str, field: str, value: Any) -> None:
        held = getattr(claim, field)
        if value and not held:
            setattr(claim, field, value)
            if claim.pk:
                self.filled[claim.pk] = claim
        elif (
            value and value != held and (field == "theme" or comparable(value) != comparable(held))
        ):
            raise CellError(column, f"claim {quoted(claim.key)} already has {quoted(str(held))}")

    def save(self) -> None:
        self.themes.save()
        Claim.objects.bulk_create(self.new, BATCH_SIZE)
        Claim.objects.bulk_update(self.filled.values(), ["text", "correction", "theme"], 200)
