"""Ids for the claims and texts that a file of judgments knows only by wording or condition."""

from collections.abc import Iterable

from annotation.imports.catalog import Catalog
from annotation.imports.updates.likeness import comparable
from annotation.imports.judgments.layout import BOTH
from annotation.models.topics import KEY_LENGTH
from annotation.naming import unused_keys
from annotation.tables.table import Row, Table


def with_ids(table: Table, catalog: Catalog) -> list[Row]:
    """The rows, with an id for each claim and text. What the topic has already keeps its own."""
    rows = table.rows
    claims = table.values(["claim"])
    if "claim_text" not in table.headers and not all(map(_could_be_id, claims)):
        rows = list(_with_claim_ids(rows, catalog))
    if sides := [side for side in BOTH if side not in table.headers]:
        rows = list(_with_text_ids(rows, catalog, sides))
    return rows


def _could_be_id(value: str) -> bool:
    return len(value) <= KEY_LENGTH and "\n" not in value and "\t" not in value


def _with_claim_ids(rows: list[Row], catalog: Catalog) -> Iterable[Row]:
    keys = unused_keys(catalog.claims)
    known = {comparable(claim.text): claim.key for claim in catalog.claims.values()}
    for row in rows:
        if (wording := row.get("claim")) and wording not in catalog.claims:
            if (name := comparable(wording)) not in known:
                known[name] = next(keys)
            row = Row(row.number, row.cells | {"claim": known[name], "claim_text": wording})
        yield row


def _with_text_ids(rows: list[Row], catalog: Catalog, sides: list[str]) -> Iterable[Row]:
    """With no wording, each claim and condition is one text, whose id is the condition."""
    given = (row.get(side) for row in rows for side in BOTH)
    keys = unused_keys(filter(_could_be_id, [*(key for _, key in catalog.texts), *given]))
    known: dict[tuple[str, str, str], str] = {}
    for text in catalog.texts.values():
        for claim in (text.claim.key, comparable(text.claim.text)):
            known.setdefault((claim, comparable(text.text), text.condition), text.key)
            known.setdefault((claim, comparable(text.text), ""), text.key)
    for row in rows:
        ids = {}
        for side in sides:
            wording, condition = comparable(row.get(f"{side}_text")), row.get(f"{side}_condition")
            name = comparable(row.get("claim")), wording, condition
            if wording and name not in known:
                known[name] = next(keys)
            if key := known[name] if wording else condition:
                ids[side] = key
        for column in ("chosen", "gold"):
            said = row.get(column)
            meant = [s for s in BOTH if said in (row.get(f"{s}_text"), row.get(f"{s}_condition"))]
            if said and len(meant) == 1 and meant[0] in ids:
                ids[column] = ids[meant[0]]
        yield Row(row.number, row.cells | ids)
