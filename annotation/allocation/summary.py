"""How balanced a study's allocation is, to be read before it opens."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from analysis.balanced_graphs import Groups
from analysis.phrases import some_of
from annotation.allocation.dealing import deal
from annotation.allocation.material import design_pairs, pilot_texts
from annotation.models import Assignment, Claim, Study

# An annotator, and the texts on their left and right.
Shown = tuple[int, int, int]


class Span(NamedTuple):
    least: int
    most: int

    def __str__(self) -> str:
        return str(self.least) if self.least == self.most else f"{self.least} to {self.most}"


@dataclass(frozen=True)
class ClaimBalance:
    claim: Claim
    texts: int
    pairs: int
    showings_per_text: Span
    annotators_per_pair: Span
    texts_per_annotator: Span
    # The largest difference between a text's left and right counts.
    side_gap: int
    groups: int


def balance(study: Study) -> list[ClaimBalance]:
    by_claim: defaultdict[int, list[Shown]] = defaultdict(list)
    for claim_id, *shown in _showings(study):
        by_claim[claim_id].append((shown[0], shown[1], shown[2]))
    return [
        _claim_balance(study, claim, by_claim[claim.pk])
        for claim in study.claims.all()
        if claim.pk in by_claim
    ]


def design_warnings(study: Study, claims: Sequence[ClaimBalance]) -> list[str]:
    """Validation pairs are not meant to rank their texts, so only a pilot must be connected."""
    warnings = [
        f"Claim {row.claim.key} has {row.texts} texts, which need {row.texts - 1} or more pairs "
        f"to be ranked together. Its {row.pairs} leave {row.groups} separate groups."
        for row in claims
        if row.groups > 1 and study.kind == Study.Kind.PILOT
    ]
    if uncorrected := [row.claim.key for row in claims if not row.claim.correction]:
        warnings.append(
            f"Claims with no correction to show annotators at the end: {some_of(uncorrected)}."
        )
    return warnings


def _showings(study: Study) -> Iterable[tuple[int, int, int, int]]:
    if study.kind in (Study.Kind.VALIDATION, Study.Kind.PAIRS) and study.opened_at is None:
        # Its pairs may still change. The seed makes this the deal that opening would give.
        return [
            (one.pair.claim_id, seat, one.left_id, one.right_id)
            for seat, share in enumerate(deal(study))
            for one in share
        ]
    stored = Assignment.objects.filter(pair__in=design_pairs(study))
    return stored.values_list("pair__claim", "participant", "left", "right").iterator()


def _claim_balance(study: Study, claim: Claim, shown: list[Shown]) -> ClaimBalance:
    lefts, rights = Counter(row[1] for row in shown), Counter(row[2] for row in shown)
    texts = {*lefts, *rights}
    if study.kind == Study.Kind.PILOT:
        texts.update(pilot_texts().filter(claim=claim).values_list("pk", flat=True))
    places = {text: place for place, text in enumerate(texts)}
    groups = Groups(len(texts))
    judges: Counter[frozenset[int]] = Counter()
    seen: defaultdict[int, set[int]] = defaultdict(set)
    for annotator, left, right in shown:
        groups.join(places[left], places[right])
        judges[frozenset((left, right))] += 1
        seen[annotator].update((left, right))
    return ClaimBalance(
        claim,
        texts=len(texts),
        pairs=len(judges),
        showings_per_text=_span([lefts[text] + rights[text] for text in texts]),
        annotators_per_pair=_span(judges.values()),
        texts_per_annotator=_span([len(own) for own in seen.values()]),
        side_gap=max(abs(lefts[text] - rights[text]) for text in texts),
        groups=groups.count,
    )


def _span(values: Collection[int]) -> Span:
    return Span(min(values), max(values))
