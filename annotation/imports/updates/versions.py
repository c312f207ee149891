"""Which stored claim or text a row with no id is a new version of.

Only what the file does not otherwise name can be an earlier version: a file that holds both
wordings means both.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import product
from typing import NamedTuple, TypeVar

from annotation.imports.catalog import Catalog, Origin, Status
from annotation.imports.updates.likeness import alike, comparable, looks_like_id
from annotation.models import Claim, CounterNarrative, Style, Technique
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
        if len(texts) > 1 and frozenset(texts) in by_texts and not looks_like_id(wording)
    ]
    for wording, claim in _one_each(candidates).items():
        catalog.claims_by_wording[wording] = [claim]


class TextVersions:
    def __init__(
        self, catalog: Catalog, rows: Sequence[Row], copy_of: Container[int] | None = None
    ) -> None:
        """`copy_of` holds the texts that the file can be a whole copy of, if not the topic's."""
        link_claims(catalog, rows)
        self._catalog = catalog
        self._copy_of = copy_of
        self._absent: dict[str, dict[int, CounterNarrative]] = defaultdict(dict)
        self._new: dict[str, dict[Said, Row]] = defaultdict(dict)
        self._named_claims: dict[str, Claim] = {}
        # A file that mostly repeats the topic is a copy, and not a further batch.
        self._is_copy = self._sort(rows) >= 1 / 2
        self.earlier: dict[Said, CounterNarrative] = {}
        slips = self._slips()
        for claim, new in self._new.items():
            self._match(claim, new, slips[claim])

    def left_over(self) -> list[CounterNarrative]:
        return [text for claim in self._named_claims for text in self._lacking(claim)]

    def _lacking(self, claim: str) -> list[CounterNarrative]:
        """The claim's texts that a copy would have, and that this one lacks."""
        texts = self._absent[claim].values() if self._is_copy else []
        return [text for text in texts if self._copy_of is None or text.pk in self._copy_of]

    def _sort(self, rows: Sequence[Row]) -> float:
        """Find what only the topic has, and what only the file has. Gives its share in both."""
        by_wording = defaultdict(list)
        for text in self._catalog.texts.values():
            is_own = text.origin != Origin.CHECK and not text.drafted_for_id
            # What took a rejected text's place would be rejected too.
            if text.text and is_own and text.status != Status.REJECTED:
                self._absent[text.claim.key][text.pk] = text
            by_wording[text.claim.key, comparable(text.text)].append(text)
        # Pairs name a text many times.
        distinct = {tuple(map(row.get, ("claim", "id", "text", "condition"))): row for row in rows}
        repeated = 0
        for row in distinct.values():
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
        return repeated / len(distinct)

    def _slips(self) -> dict[str, list[Claim]]:
        """For a claim of a copy, those that a slip in one of its rows made."""
        named = [self._named_claims[key] for key in self._new if self._is_copy]
        others = [c for c in self._catalog.claims.values() if c.key not in self._named_claims]
        slips = defaultdict(list)
        for own, other in alike([each.text for each in named], [each.text for each in others]):
            slips[named[own].key].append(others[other])
        return slips

    def _match(self, claim: str, new: dict[Said, Row], slips: list[Claim]) -> None:
        strays = [
            text
            for slip in slips
            for text in self._absent[slip.key].values()
            if (claim, text.key) not in self._catalog.texts
        ]
        saids, old = list(new), [*self._absent[claim].values(), *strays]
        close = alike([said.wording for said in saids], [text.text for text in old])
        pairs = [(saids[row], old[column]) for row, column in close]
        pairs.sort(key=lambda pair: not pair[0].suits(pair[1]))
        found = _one_each(pair for pair in pairs if self._may_correct(new[pair[0]], *pair))
        for text in found.values():
            del self._absent[text.claim.key][text.pk]
        rest = {said: row for said, row in new.items() if said not in found}
        for said, text in _in_the_same_place(rest, self._lacking(claim)).items():
            found[said] = self._absent[claim].pop(text.pk)
        self.earlier |= found

    def _may_correct(self, row: Row, said: Said, text: CounterNarrative) -> bool:
        """Other systems, techniques and styles often give nearly the same words."""
        if text.claim.key != said.claim and (text.claim.pairs.exists() or text.stimuli.exists()):
            return False
        if not said.suits(text):
            return self._is_copy and said.wording == comparable(text.text)
        return self._is_copy or all(
            loose(row.get(column)) in _names(entry)
            for column in ("technique", "style")
            if row.get(column) and (entry := getattr(text, column))
        )


def _in_the_same_place(
    new: dict[Said, Row], old: Sequence[CounterNarrative]
) -> dict[Said, CounterNarrative]:
    """A text that was written anew is known by being the only one left with its labels."""
    texts, saids = defaultdict(list), defaultdict(list)
    for text in old:
        for names in product(_names(text.technique), _names(text.style)):
            texts[*names, text.condition, text.origin].append(text)
    for said, row in new.items():
        names = loose(row.get("technique")), loose(row.get("style"))
        saids[*names, said.condition, row.get("origin").lower() or Origin.SUPPLIED].append(said)
    alone = [labels for labels in saids if len(saids[labels]) == len(texts[labels]) == 1]
    return _one_each((saids[labels][0], texts[labels][0]) for labels in alone)


def _names(entry: Technique | Style | None) -> set[str]:
    return {loose(entry.key), loose(entry.name)} if entry else {""}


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
