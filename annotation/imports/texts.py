"""Import a table of texts into a topic."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from annotation.imports import hints
from annotation.imports.catalog import Catalog, Description, Origin, Status
from annotation.imports.plans import Plan, storing
from annotation.imports.updates.likeness import comparable, looks_like_id
from annotation.imports.updates.record import Updates
from annotation.imports.updates.versions import Said, TextVersions
from annotation.models import Claim, CounterNarrative, Topic
from annotation.models.topics import KEY_LENGTH
from annotation.naming import unused_keys
from annotation.tables import cells
from annotation.tables.columns.kinds import file_kind
from annotation.tables.columns.layout import NO_OPTIONS, Layout, ReadOptions
from annotation.tables.ids import doubtful_ids, loose, unify_ids
from annotation.tables.reading import read_table
from annotation.tables.table import CellError, Row, Table, some

LAYOUT = file_kind(
    "texts",
    Layout(
        required=("claim", "text"),
        optional=(
            "id",
            "technique",
            "style",
            "condition",
            "theme",
            "status",
            "origin",
            "rehearsal",
            "claim_text",
            "technique_name",
            "style_name",
            "theme_name",
        ),
        aliases={
            "claim_id": "claim",
            "text_id": "id",
            "technique_id": "technique",
            "style_id": "style",
        },
        hints={
            "text": hints.TEXT,
            "claim": hints.CLAIM,
            "claim_text": "claim, myth, hate speech",
            "id": "reply id, cn id",
            "technique": "technique, strategy, tactic, cn type",
            "style": "style, tone",
            "condition": "condition, system, model, source, group",
            "theme": hints.THEME,
        },
        wording=("claim", "text"),
        fillable=("claim", "condition", "technique", "style", "theme"),
        takes_systems=True,
    ),
)
STATUSES = cells.Choices(Status.choices)


@dataclass(frozen=True)
class TextImport:
    topic: Topic
    # Texts that are new, or that were known and had a gap filled.
    added: int
    # Rows that brought nothing new.
    unchanged: int
    claims_added: int
    updates: Updates
    warnings: list[str]
    # How many, where the file has a column for each.
    systems: int = 0

    def summary(self) -> str:
        return (
            f"Texts added: {self.added:,}. Already there: {self.unchanged:,}. "
            f"Claims added: {self.claims_added:,}.{self.updates.summary()}"
        )


def plan_texts(
    content: bytes,
    filename: str,
    topic_slug: str,
    user: Any = None,
    options: ReadOptions = NO_OPTIONS,
    update: bool = False,
) -> Plan[TextImport]:
    """Add the file's texts to the topic, which is created if new. `user` is their reviewer."""
    plan: Plan[TextImport] = Plan.into(topic_slug, user)
    table = read_table(content, filename, LAYOUT, options)
    for column in ("claim", "id", "technique", "style", "condition", "theme"):
        unify_ids(table, [column])
    for column in ("id", "condition"):
        table.warnings += doubtful_ids(table, [column])
    _drop_mixed_themes(table)
    catalog = Catalog(plan, table, update)
    reader = TextReader(catalog, table, user)
    table.for_each(reader.read)
    catalog.add_to_plan()
    added = len(catalog.new_texts) + len(catalog.filled_texts)
    plan.result = TextImport(
        topic=plan.topic,
        added=added,
        unchanged=len(table.rows)
        - added
        - len(catalog.corrected_texts.keys() - catalog.filled_texts),
        claims_added=len(catalog.new_claims),
        systems=len(table.values(["condition"])) if table.by_system else 0,
        updates=catalog.updates,
        warnings=[*table.warnings, *catalog.warnings(), *reader.warnings()],
    )
    return plan


import_texts = storing(plan_texts)


def _drop_mixed_themes(table: Table) -> None:
    """A claim has one theme. Where its rows differ, the column describes something else."""
    themes = defaultdict(set)
    for row in table.rows:
        if theme := row.get("theme"):
            themes[row.get("claim")].add(loose(theme))
    if mixed := {claim: None for claim, named in themes.items() if len(named) > 1}:
        table.warnings.append(f"These claims get no theme, as their rows differ: {some(mixed)}.")
        for row in table.rows:
            if row.get("claim") in mixed:
                row.cells.pop("theme", None)


class TextReader:
    def __init__(
        self, catalog: Catalog, table: Table, user: Any, copy_of: Container[int] | None = None
    ) -> None:
        self.catalog = catalog
        self.user = user
        self.had_claims = bool(catalog.claims)
        # An id that a later row gives is taken too.
        self.claim_keys = unused_keys([*catalog.claims, *_short(table.values(["claim"]))])
        self.text_keys = unused_keys(
            [*(key for _, key in catalog.texts), *_short(table.values(["id"]))]
        )
        self.claim_wording = {
            row.get("claim"): row.get("claim_text")
            for row in reversed(table.rows)
            if row.get("claim_text")
        }
        self.by_wording: dict[tuple[str, str], list[CounterNarrative]] = {}
        for (claim_key, _), text in catalog.texts.items():
            self.by_wording.setdefault((claim_key, comparable(text.text)), []).append(text)
        self.versions = TextVersions(catalog, table.rows, copy_of) if catalog.may_update else None
        self.twins: list[str] = []
        self.moved_from: set[Claim] = set()
        self.status_kept: list[str] = []
        self.unapproved: list[str] = []

    def read(self, row: Row) -> CounterNarrative:
        claim = self._claim(row)
        self.catalog.say(claim, "theme", self.catalog.themes.read(row, "theme"), row, "theme")
        description = self._description(row)
        status = STATUSES.read(row, "status")
        text = self._text(claim, description, row)
        wording = text.text
        self.catalog.describe(text, description, row)
        gets_wording = bool(text.text) and not wording
        if wording and wording != text.text and text.status == Status.APPROVED:
            # Whoever approved the old wording has not seen this one.
            self.catalog.review(text, Status.APPROVED, self.user)
        if gets_wording:
            same = self.by_wording.setdefault((claim.key, comparable(text.text)), [])
            if same:
                self.twins.append(text.key)
            same.append(text)
        if gets_wording and text.status != Status.REJECTED:
            self.catalog.review(text, status or Status.APPROVED, self.user)
            if text.status != Status.APPROVED:
                self.unapproved.append(text.key)
        elif text.text and text.status != (status or Status.APPROVED):
            if status and not text.pk:
                raise CellError("status", f"an earlier row has this text as {text.status}")
            self.status_kept.append(text.key)
        return text

    def warnings(self) -> list[str]:
        new_claims = [claim.text for claim in self.catalog.new_claims if self.had_claims]
        left_over = self.versions.left_over() if self.versions else []
        answered = {text.claim.key for text in self.catalog.texts.values()}
        emptied = [claim for claim in self.moved_from if claim.key not in answered]
        lists = {
            "Added to the topic's claims": new_claims,
            "These texts repeat the wording of another text of their claim": self.twins,
            "These texts are not approved, as the file's status says": self.unapproved,
            "These texts keep the status that they have in the topic": self.status_kept,
            "The file lacks these texts, which stay in the topic until you reject them": [
                text.text for text in left_over
            ],
            "These claims have no text left, and stay until you delete them": sorted(
                claim.text for claim in emptied
            ),
        }
        return [f"{lead}: {some(values)}." for lead, values in lists.items() if values]

    def _claim(self, row: Row) -> Claim:
        if claim := self.catalog.find_claim(row):
            return claim
        value = row.get("claim")
        if wording := self.claim_wording.get(value):
            return self.catalog.add_claim(cells.key(row, "claim", KEY_LENGTH), wording, row)
        if looks_like_id(value):
            known = f" Its ids are {some(self.catalog.claims)}." if self.catalog.claims else ""
            raise CellError(
                "claim",
                f"the topic has no claim with this id.{known} For a new claim give its wording, "
                "here or in a column claim_text",
            )
        return self.catalog.add_claim(next(self.claim_keys), value, row)

    def _description(self, row: Row) -> Description:
        description = self.catalog.read_description(row)
        if not cells.flag(row, "rehearsal"):
            return description
        if description.origin not in ("", Origin.REHEARSAL):
            raise CellError("origin", "the row is marked as rehearsal output")
        return description._replace(origin=Origin.REHEARSAL)

    def _text(self, claim: Claim, description: Description, row: Row) -> CounterNarrative:
        key = cells.key(row, "id", KEY_LENGTH)
        text = self.catalog.texts.get((claim.key, key))
        # An export lists the texts known only by id, with no wording.
        if text is None or text.text:
            cells.required(row, "text")
        if text or key:
            return text or self.catalog.add_text(claim, key)
        said = Said.of(claim, row)
        if self.versions and (text := self.versions.earlier.get(said)):
            if text.claim.key != claim.key:
                self.moved_from.add(text.claim)
                self.catalog.correct(text, "claim", claim)
            return text
        same = list(filter(said.suits, self.by_wording.get((claim.key, said.wording), [])))
        if not same:
            return self.catalog.add_text(claim, next(self.text_keys))
        return next((text for text in same if _agrees(text, description)), same[0])


def _agrees(text: CounterNarrative, description: Description) -> bool:
    stated = {field: value for field, value in description._asdict().items() if value}
    return all(getattr(text, field) == stated[field] for field in stated.keys() - {"text"})


def _short(values: set[str]) -> list[str]:
    """Longer values are refused at their row, and `int` would choke on them first."""
    return [value for value in values if len(value) < KEY_LENGTH]
