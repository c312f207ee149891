"""The claims and texts that rows name: by id, by wording, or by an id within their condition."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from annotation.imports.catalog import ORIGINS, Catalog, Description, Status
from annotation.imports.scales.columns.values import Agreed, id_in
from annotation.imports.updates.likeness import comparable, looks_like_id
from annotation.models import Claim, CounterNarrative
from annotation.models.topics import KEY_LENGTH
from annotation.naming import first_unused, unused_keys
from annotation.tables import cells
from annotation.tables.columns.guessing import sentence_length
from annotation.tables.table import Row, Table, some

# A claim's id and a text's.
TextKey = tuple[str, str]


class Material:
    """It never changes the condition of a text that the topic has."""

    def __init__(self, table: Table, catalog: Catalog, shown: Iterable[Row]) -> None:
        """`shown` are the rows that may name a text."""
        self.catalog = catalog
        self.claims: dict[str, Claim] = {}
        self.texts: dict[TextKey, CounterNarrative] = {}
        # As the file has them.
        self.conditions: dict[TextKey, str] = {}
        self._claims_are_worded = _holds_wording(table, "claim", "claim_text")
        self._texts_are_worded = _holds_wording(table, "text", "wording")
        self._claim_keys = unused_keys([*catalog.claims, *_ids(table, "claim")])
        self._text_keys = unused_keys([*(key for _, key in catalog.texts), *_ids(table, "text")])
        self._by_wording, self._by_condition = defaultdict(list), defaultdict(list)
        for text in catalog.texts.values():
            self._by_wording[text.claim.key, comparable(text.text)].append(text)
            self._by_condition[text.claim.key, text.condition].append(text)
        self._named = {(row.get("claim"), *self.naming(row), row.get("condition")) for row in shown}
        self.ids_restart = self._ids_restart()
        self._claim_of: dict[tuple[str, str], Claim] = {}
        self._text_of: dict[tuple[str, ...], CounterNarrative] = {}
        self._found: dict[tuple[str, ...], CounterNarrative] = {}
        self._agreed = Agreed(table)

    def naming(self, row: Row) -> tuple[str, str]:
        """The text's id and its wording. The row may give neither."""
        key, wording = row.get("text"), row.get("wording")
        if self._texts_are_worded:
            key, wording = "", key
        is_blank = cells.is_missing(key) and cells.is_missing(wording)
        return ("", "") if is_blank else (key, "" if wording == "NA" else wording)

    def is_shown_elsewhere(self, row: Row) -> bool:
        """Whether a text that is left out is also one of those that are read."""
        mine = row.get("claim"), *self.naming(row)
        return not self.ids_restart and any(mine == named[:3] for named in self._named)

    def claim(self, row: Row) -> Claim:
        said = cells.required(row, "claim"), row.get("claim_text")
        if said not in self._claim_of:
            claim = self.catalog.find_claim(row) or self._new_claim(row)
            self._claim_of[said] = self.claims[claim.key] = claim
        return self._claim_of[said]

    def text(self, row: Row, claim: Claim, condition: str) -> CounterNarrative:
        """With neither id nor wording, each claim and condition is one text."""
        key, wording = self.naming(row)
        said = claim.key, key, wording, condition, row.get("origin")
        if said in self._text_of:
            return self._text_of[said]
        if key:
            id_in(row, "text")
        name = claim.key, key, "" if key else comparable(wording), condition
        if name not in self._found:
            self._found[name] = self._find(claim, *name[1:])
        text = self._found[name]
        self._agreed.say(
            row,
            "condition",
            (claim.key, text.key),
            condition,
            "this row's text has the condition {earlier} in {row}, and a text has only one. "
            "Correct the slip, or give the two texts ids of their own",
        )
        self.texts[claim.key, text.key], self.conditions[claim.key, text.key] = text, condition
        self._describe(text, row, wording, condition)
        self._text_of[said] = text
        return text

    def warnings(self) -> list[str]:
        if not self.ids_restart:
            return []
        return [
            "The same text ids stand under several conditions. They were read as different texts, "
            f"and named by their condition too: {some(dict.fromkeys(k for _, k in self.texts))}."
        ]

    def _new_claim(self, row: Row) -> Claim:
        value = row.get("claim")
        if self._claims_are_worded and not (looks_like_id(value) and len(value) <= KEY_LENGTH):
            return self.catalog.add_claim(next(self._claim_keys), value, row)
        return self.catalog.add_claim(id_in(row, "claim"), row.get("claim_text"), row)

    def _find(self, claim: Claim, key: str, wording: str, condition: str) -> CounterNarrative:
        known = self.catalog.texts
        if wording:
            free = [t for t in self._by_wording[claim.key, wording] if not self._is_used(t)]
            free.sort(key=lambda text: text.condition != condition)
            return free[0] if free else self.catalog.add_text(claim, next(self._text_keys))
        if not key:
            labelled = self._by_condition[claim.key, condition]
            key = labelled[0].key if len(labelled) == 1 else condition
        elif self.ids_restart and condition:
            stored = known.get((claim.key, key))
            if not (stored and stored.pk and stored.condition == condition):
                used = {own for of, own in self.texts if of == claim.key}
                key = first_unused(f"{condition[: KEY_LENGTH // 2]}-{key}", used)
        return known.get((claim.key, key)) or self.catalog.add_text(claim, key)

    def _is_used(self, text: CounterNarrative) -> bool:
        return (text.claim.key, text.key) in self.texts

    def _describe(self, text: CounterNarrative, row: Row, wording: str, condition: str) -> None:
        was_blank = not text.text
        column = "text" if self._texts_are_worded else "wording"
        self.catalog.say(text, "text", wording, row, column)
        said = Description(
            "", None, None, "" if text.pk else condition, ORIGINS.read(row, "origin")
        )
        self.catalog.describe(text, said, row)
        if was_blank and text.text and text.status == Status.PENDING:
            self.catalog.review(text, Status.APPROVED)

    def _ids_restart(self) -> bool:
        """So they do if one stands for two wordings, or most of a condition's are another's too.

        A few that are shared are slips, and are refused.
        """
        conditions: dict[TextKey, set[str]] = defaultdict(set)
        wordings: dict[TextKey, set[str]] = defaultdict(set)
        for claim, key, wording, condition in self._named:
            if key and condition:
                conditions[claim, key].add(condition)
                wordings[claim, key] |= {comparable(wording)} - {""}
        shared = [name for name, own in conditions.items() if len(own) > 1]
        all_ids = Counter(each for own in conditions.values() for each in own)
        shared_ids = Counter(each for name in shared for each in conditions[name])
        return any(len(wordings[name]) > 1 for name in shared) or any(
            2 * count > all_ids[condition] for condition, count in shared_ids.items()
        )


def _holds_wording(table: Table, column: str, beside: str) -> bool:
    values = {value for value in table.values([column]) if not cells.is_missing(value)}
    is_long = any(len(value) > KEY_LENGTH for value in values)
    return beside not in table.headers and (is_long or sentence_length(values) > 0)


def _ids(table: Table, column: str) -> list[str]:
    return [value for value in table.values([column]) if len(value) <= KEY_LENGTH]
