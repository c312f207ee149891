"""Drawing a pilot's pairs from its claims' texts. Nothing here writes."""

from collections.abc import Iterable, Iterator

from analysis.design.adaptive.fixed_share import fixed_pairs
from analysis.design.balanced_graphs import unordered
from analysis.design.designs import DesignError, Showing, shared_design
from annotation.allocation.material import (
    Shares,
    anchors_per_claim,
    approved_pairs,
    judges_per_pair,
    pilot_texts,
    showing,
)
from annotation.errors import InputError
from annotation.models import Assignment, Claim, Pair, Study

MAX_ASSIGNMENTS = 1_000_000


def draw(study: Study, claims: Iterable[Claim]) -> Shares:
    """The whole design."""
    if not study.pairs_per_claim:
        raise InputError("Say how many pairs each annotator judges for each claim.")
    return _draw(study, claims, study.annotator_count, study.pairs_per_claim, further=False)


def draw_further(study: Study, claims: Iterable[Claim], annotators: int, pairs_each: int) -> Shares:
    """Pairs that the study does not have yet. They include no anchors."""
    return _draw(study, claims, annotators, pairs_each, further=True)


def _draw(
    study: Study, claims: Iterable[Claim], annotators: int, pairs_each: int, further: bool
) -> Shares:
    claims = sorted(claims, key=lambda claim: claim.pk)
    if (total := annotators * pairs_each * len(claims)) > MAX_ASSIGNMENTS:
        raise InputError(
            f"{annotators} x {pairs_each} for each of {len(claims)} claims is {total:,} pairs to "
            f"judge; the most at one time is {MAX_ASSIGNMENTS:,}."
        )
    shares: Shares = [[] for _ in range(annotators)]
    for claim in claims:
        for annotator, assignment in _draw_claim(study, claim, annotators, pairs_each, further):
            shares[annotator].append(assignment)
    return shares


def _draw_claim(
    study: Study, claim: Claim, annotators: int, pairs_each: int, further: bool
) -> Iterator[tuple[int, Assignment]]:
    if not claim.text:
        raise InputError(f"Claim {claim.key} has no wording to show to annotators.")
    texts = list(pilot_texts().filter(claim=claim).values_list("pk", flat=True))
    existing = _existing(study, claim, texts) if further else set()

    def design(each: int) -> list[Showing]:
        try:
            return shared_design(
                len(texts),
                annotators,
                each,
                seed=f"{study.seed}/{claim.key}" + (f"/{len(existing)}" if existing else ""),
                label=f"claim {claim.key}",
                judges=judges_per_pair(study, annotators),
                anchors=0 if further else anchors_per_claim(study),
                existing=sorted(existing),
            )
        except DesignError as error:
            raise InputError(str(error)) from error

    fixed, provisional = design(pairs_each), []
    first = fixed_pairs(pairs_each, study.fixed_percent / 100)
    if study.allocation == Study.Allocation.ADAPTIVE and first < pairs_each:
        # The whole was possible. The fixed part is drawn again, to be balanced on its own.
        fixed = design(first)
        existing |= {unordered(shown.left, shown.right) for shown in fixed}
        provisional = design(pairs_each - first)
    pairs: dict[tuple[int, int], Pair] = {}
    for showings in (fixed, provisional):
        for shown in showings:
            left, right = texts[shown.left], texts[shown.right]
            if (both := unordered(left, right)) not in pairs:
                pairs[both] = Pair(study=study, claim=claim, first_id=left, second_id=right)
            yield shown.annotator, showing(pairs[both], left, showings is provisional)


def _existing(study: Study, claim: Claim, texts: list[int]) -> set[tuple[int, int]]:
    places = {text: place for place, text in enumerate(texts)}
    made = approved_pairs(study).filter(claim=claim).values_list("first_id", "second_id")
    return {unordered(places[a], places[b]) for a, b in made if a in places and b in places}
