"""Ids for the claims and texts that a file of judgments knows only by wording or condition."""

from collections import defaultdict
from collections.abc import Iterable

from annotation.imports.catalog import Catalog
from annotation.imports.judgments.answers import says_tie
from annotation.imports.judgments.layout import BOTH
from annotation.imports.updates.likeness import comparable, looks_like_id
from annotation.models.topics import KEY_LENGTH
from annotation.naming import unused_keys
from annotation.tables.cells import is_missing
from annotation.tables.table import CellError, Row, Table


def with_ids(table: Table, catalog: Catalog) -> list[Row]:
    """The rows, with an id for each claim and text. What the topic has already keeps its own."""
    rows = table.rows
    sides = [side for side in BOTH if side not in table.headers]
    # Beside texts with ids, a claim such as "Myth 7" is an id too.
    has_wording = sides or not all(map(_could_be_id, table.values(["claim"])))
    if has_wording and "claim_text" not in table.headers:
        rows = list(_with_claim_ids(rows, catalog))
    if len(sides) == len(BOTH):
        table.for_each(_require_text_named)
    if sides:
        rows = list(_with_text_ids(rows, catalog, sides))
    return rows


def _could_be_id(value: str) -> bool:
    return len(value) <= KEY_LENGTH and "\n" not in value and "\t" not in value


def _require_text_named(row: Row) -> None:
    """A 1 or 2 would be taken for one of the ids that are made here."""
    for column in ("chosen", "gold"):
        said, named = row.get(column), _sides_named(row, column)
        is_tie = column == "chosen" and not named and says_tie(said)
        if not (is_missing(said) or is_tie) and len(named) != 1:
            raise CellError(column, "give the wording or condition of one of the two texts")


def _sides_named(row: Row, column: str) -> list[str]:
    said = row.get(column)
    return [s for s in BOTH if said and said in (row.get(f"{s}_text"), row.get(f"{s}_condition"))]


def _with_claim_ids(rows: list[Row], catalog: Catalog) -> Iterable[Row]:
    ids = {row.get("claim") for row in rows if looks_like_id(row.get("claim"))}
    ids = {*catalog.claims, *filter(_could_be_id, ids)}
    keys = unused_keys(ids)
    known = {comparable(claim.text): claim.key for claim in catalog.claims.values()}
    for row in rows:
        if (wording := row.get("claim")) and wording not in ids:
            if (name := comparable(wording)) not in known:
                known[name] = next(keys)
            row = Row(row.number, row.cells | {"claim": known[name], "claim_text": wording})
        yield row


def _with_text_ids(rows: list[Row], catalog: Catalog, sides: list[str]) -> Iterable[Row]:
    """With no wording, each claim and condition is one text. A new one's id is the condition."""
    given = (row.get(side) for row in rows for side in BOTH)
    keys = unused_keys(filter(_could_be_id, [*(key for _, key in catalog.texts), *given]))
    known: dict[tuple[str, str, str], str] = {}
    unlabelled: dict[tuple[str, str], str] = {}
    of_condition = defaultdict(list)
    for text in catalog.texts.values():
        for claim in {text.claim.key, comparable(text.claim.text)}:
            known.setdefault((claim, comparable(text.text), text.condition), text.key)
            known.setdefault((claim, comparable(text.text), ""), text.key)
            if text.condition:
                of_condition[claim, text.condition].append(text.key)
            else:
                unlabelled.setdefault((claim, comparable(text.text)), text.key)
    for row in rows:
        claim, ids = comparable(row.get("claim")), {}
        for side in sides:
            wording, condition = comparable(row.get(f"{side}_text")), row.get(f"{side}_condition")
            if wording:
                if (name := (claim, wording, condition)) not in known:
                    known[name] = unlabelled.pop((claim, wording), "") or next(keys)
                ids[side] = known[name]
            elif condition:
                stored = of_condition[claim, condition]
                ids[side] = stored[0] if len(stored) == 1 else condition
        for column in ("chosen", "gold"):
            meant = _sides_named(row, column)
            if len(meant) == 1 and meant[0] in ids:
                ids[column] = ids[meant[0]]
        yield Row(row.number, row.cells | ids)
