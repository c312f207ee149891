"""Import a table of claims into a topic."""

from dataclasses import dataclass
from typing import Any

from annotation.imports import hints
from annotation.imports.catalog import Catalog
from annotation.imports.plans import Plan, storing
from annotation.imports.updates.likeness import comparable
from annotation.imports.updates.record import Updates
from annotation.imports.updates.versions import link_claims
from annotation.models import Claim, Topic
from annotation.models.topics import KEY_LENGTH
from annotation.naming import unused_keys
from annotation.tables import cells
from annotation.tables.columns.kinds import file_kind
from annotation.tables.columns.layout import NO_OPTIONS, Layout, ReadOptions
from annotation.tables.ids import doubtful_ids, unify_ids
from annotation.tables.reading import read_table
from annotation.tables.table import CellError, Row, Table, some

LAYOUT = file_kind(
    "claims",
    Layout(
        required=("claim",),
        optional=("id", "theme", "theme_name", "correction", "set"),
        aliases={"text": "claim", "claim_text": "claim", "claim_id": "id", "claim_set": "set"},
        hints={
            "correction": "correction, fact check, fact, facts, truth, debunk, explanation",
            "claim": hints.CLAIM,
            "id": "no, number, key, myth id",
            "theme": hints.THEME,
        },
        wording=("claim",),
        fillable=("theme", "set"),
    ),
)
SETS = cells.Choices(Claim.Set.choices)


@dataclass(frozen=True)
class ClaimImport:
    topic: Topic
    added: int
    # Claims that were there and had a gap filled.
    filled: int
    updates: Updates
    warnings: list[str]

    def summary(self) -> str:
        return (
            f"Topic {self.topic.slug}: claims added {self.added:,}, completed {self.filled:,}."
            f"{self.updates.summary()}"
        )


def plan_claims(
    content: bytes,
    filename: str,
    topic_slug: str,
    user: Any = None,
    options: ReadOptions = NO_OPTIONS,
    update: bool = False,
) -> Plan[ClaimImport]:
    plan: Plan[ClaimImport] = Plan.into(topic_slug, user)
    table = read_table(content, filename, LAYOUT, options)
    for column in ("id", "theme"):
        unify_ids(table, [column])
    table.warnings += doubtful_ids(table, ["id"])
    catalog = Catalog(plan, table, update)
    reader = _ClaimReader(catalog, table)
    table.for_each(reader.read)
    catalog.add_to_plan()
    warnings = [*table.warnings, *catalog.warnings()]
    if reader.twins:
        warnings.append(f"These claims repeat the wording of another: {some(reader.twins)}.")
    counts = len(catalog.new_claims), len(catalog.filled_claims)
    plan.result = ClaimImport(plan.topic, *counts, catalog.updates, warnings)
    return plan


import_claims = storing(plan_claims)


class _ClaimReader:
    def __init__(self, catalog: Catalog, table: Table) -> None:
        self.catalog = catalog
        given = (key for key in table.values(["id"]) if len(key) < KEY_LENGTH)
        self.keys = unused_keys([*catalog.claims, *given])
        self.twins: list[str] = []
        if catalog.may_update:
            # A row with an id names its claim by that, whatever its wording.
            named = [
                Row(row.number, {"claim": row.get("id"), "claim_text": row.get("claim")})
                if row.get("id")
                else row
                for row in table.rows
            ]
            link_claims(catalog, named)

    def read(self, row: Row) -> None:
        wording, key = cells.required(row, "claim"), cells.key(row, "id", KEY_LENGTH)
        if wording.isdecimal():
            raise CellError("claim", "give the claim's wording here, and its id in a column id")
        same = self.catalog.claims_by_wording.get(comparable(wording), [])
        claim = self.catalog.claims.get(key) if key else next(iter(same), None)
        if claim is None:
            key = key or next(self.keys)
            self.twins += [key] if same else []
            claim = self.catalog.add_claim(key, wording, row)
        said = {
            "claim": ("text", wording),
            "correction": ("correction", row.get("correction")),
            "theme": ("theme", self.catalog.themes.read(row, "theme")),
            "set": ("claim_set", SETS.read(row, "set")),
        }
        for column, (field, value) in said.items():
            self.catalog.say(claim, field, value, row, column)
