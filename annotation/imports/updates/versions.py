"""Which stored claim or text a row with no id is a new version of.

Only what the file does not otherwise name can be an earlier version: a file that holds both
wordings means both.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from annotation.imports.catalog import Catalog, Origin
from annotation.imports.updates.likeness import alike, comparable
from annotation.models import Claim, CounterNarrative
from annotation.tables.ids import loose
from annotation.tables.table import Row

Key = TypeVar("Key")
Stored = TypeVar("Stored", Claim, CounterNarrative)


class Said(NamedTuple):
    """A text as a file gives it."""

    claim: str
    wording: str
    condition: str

    @classmethod
    def of(cls, claim: Claim, row: Row) -> "Said":
        return cls(claim.key, comparable(row.get("text")), row.get("condition"))

    def suits(self, text: CounterNarrative) -> bool:
        """Two systems that wrote the same words wrote two texts."""
        return not (self.condition and text.condition) or self.condition == text.condition


def link_claims(catalog: Catalog, rows: Sequence[Row]) -> None:
    """Let the catalog find each reworded claim by its new wording.

    Two claims can be worded alike, so where both have texts, they must also share one.
    """
    unknown: dict[str, set[str]] = defaultdict(set)
    absent = {claim.key: claim for claim in catalog.claims.values() if claim.text}
    for row in rows:
        named = _claims_named(catalog, row)
        for claim in named:
            absent.pop(claim.key, None)
        if not named and not row.get("claim_text"):
            unknown[comparable(row.get("claim"))] |= {comparable(row.get("text"))} - {""}
    stored: dict[str, set[str]] = defaultdict(set)
    for text in catalog.texts.values():
        stored[text.claim.key] |= {comparable(text.text)} - {""}
    wordings, claims = list(unknown), list(absent.values())
    candidates = []
    for new, old in alike(wordings, [claim.text for claim in claims]):
        theirs, ours = list(unknown[wordings[new]]), list(stored[claims[old].key])
        if not theirs or not ours or alike(theirs, ours):
            candidates.append((wordings[new], claims[old]))
    # A claim that was written anew is still known by having just the same texts.
    by_texts = {frozenset(stored[claim.key]): claim for claim in claims if stored[claim.key]}
    candidates += [
        (wording, by_texts[frozenset(texts)])
        for wording, texts in unknown.items()
        if len(texts) > 1 and frozenset(texts) in by_texts
    ]
    for wording, claim in _one_each(candidates).items():
        catalog.claims_by_wording[wording] = [claim]


class TextVersions:
    def __init__(self, catalog: Catalog, rows: Sequence[Row]) -> None:
        link_claims(catalog, rows)
        self._catalog = catalog
        self._absent: dict[str, dict[int, CounterNarrative]] = defaultdict(dict)
        self._new: dict[str, dict[Said, Row]] = defaultdict(dict)
        self._named_claims: dict[str, Claim] = {}
        repeated = self._sort(rows)
        self._other_claims = [
            claim for claim in catalog.claims.values() if claim.key not in self._named_claims
        ]
        # A file that mostly repeats the topic is a copy, and not a further batch.
        self._is_copy = repeated > 0 and repeated >= len(rows) / 2
        self.earlier: dict[Said, CounterNarrative] = {}
        for claim, new in self._new.items():
            self._match(self._named_claims[claim], new)

    def left_over(self) -> list[CounterNarrative]:
        """The texts that a copy lacks, under the claims that it has."""
        claims = self._named_claims if self._is_copy else {}
        return [text for claim in claims for text in self._absent[claim].values()]

    def _sort(self, rows: Sequence[Row]) -> int:
        """Find what only the topic has, and what only the file has. Counts the rows in both."""
        by_wording = defaultdict(list)
        for text in self._catalog.texts.values():
            if text.text and text.origin != Origin.CHECK and not text.drafted_for_id:
                self._absent[text.claim.key][text.pk] = text
            by_wording[text.claim.key, comparable(text.text)].append(text)
        repeated = 0
        for row in rows:
            for claim in _claims_named(self._catalog, row)[:1]:
                self._named_claims[claim.key] = claim
                said = Said.of(claim, row)
                if key := row.get("id"):
                    same = named = list(filter(None, [self._catalog.texts.get((claim.key, key))]))
                else:
                    same = by_wording[claim.key, said.wording]
                    named = list(filter(said.suits, same))
                    if not named and said.wording:
                        self._new[claim.key][said] = row
                repeated += bool(same)
                for text in named:
                    self._absent[claim.key].pop(text.pk, None)
        return repeated

    def _match(self, claim: Claim, new: dict[Said, Row]) -> None:
        saids, old = list(new), [*self._absent[claim.key].values(), *self._strays(claim)]
        close = alike([said.wording for said in saids], [text.text for text in old])
        pairs = [(saids[row], old[column]) for row, column in close]
        pairs.sort(key=lambda pair: not pair[0].suits(pair[1]))
        found = _one_each(pair for pair in pairs if self._is_copy or pair[0].suits(pair[1]))
        if self._is_copy:
            rest = [text for text in self._absent[claim.key].values() if text not in found.values()]
            found |= _in_the_same_place({s: new[s] for s in saids if s not in found}, rest)
        for said, text in found.items():
            self.earlier[said] = text
            del self._absent[text.claim.key][text.pk]

    def _strays(self, claim: Claim) -> list[CounterNarrative]:
        """Texts that a slip in one row put under a claim of their own, and that can still move."""
        others = self._other_claims
        return [
            text
            for _, place in alike([claim.text], [each.text for each in others])
            for text in self._absent[others[place].key].values()
            if (claim.key, text.key) not in self._catalog.texts and not text.claim.pairs.exists()
        ]


def _in_the_same_place(
    new: dict[Said, Row], old: Sequence[CounterNarrative]
) -> dict[Said, CounterNarrative]:
    """A text that was written anew is known by being the only one left with its labels."""
    found = {}
    options = {said: [text for text in old if _has_labels(text, row)] for said, row in new.items()}
    wanted = [text.pk for texts in options.values() for text in texts]
    for said, texts in options.items():
        if len(texts) == 1 and wanted.count(texts[0].pk) == 1:
            found[said] = texts[0]
    return found


def _has_labels(text: CounterNarrative, row: Row) -> bool:
    entries = {"technique": text.technique, "style": text.style}
    return text.condition == row.get("condition") and all(
        loose(row.get(column)) in ((loose(entry.key), loose(entry.name)) if entry else ("",))
        for column, entry in entries.items()
    )


def _claims_named(catalog: Catalog, row: Row) -> list[Claim]:
    if claim := catalog.claims.get(row.get("claim")):
        return [claim]
    return catalog.claims_by_wording.get(comparable(row.get("claim")), [])


def _one_each(candidates: Iterable[tuple[Key, Stored]]) -> dict[Key, Stored]:
    """The first match of each new wording, with no stored one used twice."""
    found: dict[Key, Stored] = {}
    used = set()
    for new, old in candidates:
        if new not in found and old.pk not in used:
            found[new] = old
            used.add(old.pk)
    return found
