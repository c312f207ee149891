"""Which of a study's pairs a model is given. With one seed, a large sample holds a small one."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from agents.kinds.judge.inputs import SampledPair, Wording
from agents.kinds.judge.people import Texts, in_order
from agents.roles.replies import one_line
from annotation.allocation.material import design_pairs
from annotation.models import CounterNarrative, Pair, Study
from annotation.studies.life_cycle import paired_texts


def asked_pairs(study: Study) -> dict[Texts, tuple[str, ...]]:
    """Each two texts that the study compares, and on which KPIs. Empty means on all."""
    kpis: dict[Texts, set[str | None]] = defaultdict(set)
    for one, other, kpi in design_pairs(study).values_list("first", "second", "kpi__slug"):
        kpis[in_order(one, other)].add(kpi)
    return {pair: () if None in own else tuple(sorted(map(str, own))) for pair, own in kpis.items()}


def usable_pairs(study: Study, pairs: Mapping[Texts, tuple[str, ...]]) -> list[SampledPair]:
    """Copies of those whose claim and texts have a wording, and whose texts are not rejected."""
    texts = paired_texts(study).exclude(status=CounterNarrative.Status.REJECTED)
    # On one line, so that no text can pose as the line of the other.
    copies = {
        text.pk: (
            Wording(text.claim.pk, text.claim.key, one_line(text.claim.text)),
            Wording(text.pk, text.key, one_line(text.text), text.condition),
        )
        for text in texts.exclude(text="").exclude(claim__text="").select_related("claim")
    }
    picked = study.pairs.filter(pair_type__in=(Pair.Type.HIGH, Pair.Type.LOW))
    types = {
        in_order(*ids): kind for *ids, kind in picked.values_list("first", "second", "pair_type")
    }
    return [
        SampledPair(*copies[one], copies[other][1], kpis, types.get((one, other), "ordinary"))
        for (one, other), kpis in pairs.items()
        if one in copies and other in copies
    ]


def shuffled(pairs: Iterable[SampledPair], seed: int) -> list[SampledPair]:
    """By a hash, so that no pair's place depends on which others there are."""

    def turn(pair: SampledPair) -> bytes:
        names = seed, pair.claim.key, *sorted((pair.first.key, pair.second.key))
        return hashlib.sha256(repr(names).encode()).digest()

    return sorted(pairs, key=turn)


def balanced(
    pairs: Sequence[SampledPair], size: int, preferred: Collection[Texts] = ()
) -> list[SampledPair]:
    """The claims take turns, and each gives a pair of the two conditions that have met least.

    Among equals it takes the conditions seen least, a pair in `preferred`, the texts seen least,
    and then the first. So a run that stops early is balanced too.
    """
    import numpy as np

    # What a pair uses, each numbered: a meeting of conditions, the two conditions, the two texts.
    numbers: dict[object, int] = {}
    by_claim: dict[int, list[int]] = defaultdict(list)
    rows = []
    for place, pair in enumerate(pairs):
        conditions = tuple(sorted((pair.first.condition, pair.second.condition)))
        used = conditions, *conditions, *pair.ids
        rows.append([numbers.setdefault(each, len(numbers)) for each in used])
        by_claim[pair.claim.id].append(place)
    uses, seen = np.array(rows), np.zeros(len(numbers), dtype=int)
    unwanted = np.array([pair.ids not in preferred for pair in pairs])

    queue = [np.array(places) for places in by_claim.values()]
    sample: list[SampledPair] = []
    for left in queue:
        if len(sample) == size:
            break
        counts = seen[uses[left]]
        keys = counts[:, 3:].sum(1), unwanted[left], counts[:, 1:3].sum(1), counts[:, 0]
        best = left[np.lexsort(keys)[0]]
        np.add.at(seen, uses[best], 1)
        sample.append(pairs[best])
        if len(left) > 1:
            queue.append(left[left != best])
    return sample
