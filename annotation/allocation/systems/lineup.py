"""Which systems have which texts, and the pairs that they make. Nothing here writes."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, cycle, islice

from django.db.models import QuerySet

from analysis.phrases import listed, some_of
from annotation.allocation.bulk.limits import load_of, require_within_limit
from annotation.allocation.material import pilot_texts
from annotation.errors import InputError
from annotation.models import Claim, CounterNarrative, Pair, Study, Topic

# For each claim: its systems in order of name, each with its texts.
Lineup = dict[Claim, dict[str, list[CounterNarrative]]]


def system_texts(conditions: Sequence[str] = ()) -> QuerySet[CounterNarrative]:
    """The texts that a study of these systems may pair. With none named, of every system."""
    texts = pilot_texts().exclude(condition="")
    return texts.filter(condition__in=conditions) if conditions else texts


def systems_by_claim(topic: Topic, conditions: Sequence[str] = ()) -> dict[int, set[str]]:
    found = defaultdict(set)
    texts = system_texts(conditions).filter(claim__topic=topic)
    for claim, condition in texts.values_list("claim", "condition").order_by().distinct():
        found[claim].add(condition)
    return dict(found)


def systems_of(topic: Topic) -> list[str]:
    return sorted(set().union(*systems_by_claim(topic).values()))


def require_known(topic: Topic, conditions: Sequence[str]) -> None:
    known = systems_of(topic)
    if unknown := [name for name in conditions if name not in known]:
        has = f"It has {some_of(known, 10)}." if known else "None of its texts has a condition."
        raise InputError(f"No approved text of {topic} has the condition “{unknown[0]}”. {has}")


def contested_claims(topic: Topic, conditions: Sequence[str] = ()) -> list[Claim]:
    """Those that two or more of the systems answer. Raises where there is none."""
    require_known(topic, conditions)
    if len(set(conditions)) == 1:
        raise InputError("A comparison takes at least 2 systems. Choose another as well.")
    systems = systems_by_claim(topic, conditions)
    if claims := [claim for claim in topic.claims.all() if len(systems.get(claim.pk, ())) > 1]:
        return claims
    raise InputError(
        f"No claim of {topic} has approved texts of two {'of these ' * bool(conditions)}systems. "
        "Import texts with a column “condition” that names the system of each."
    )


def among_contested(study: Study, claims: Iterable[Claim]) -> list[Claim]:
    """If none of them is, all: drawing then says what they lack."""
    contested, claims = set(contested_claims(study.topic, study.conditions)), list(claims)
    return [claim for claim in claims if claim in contested] or claims


def lineup(study: Study, claims: Iterable[Claim]) -> Lineup:
    by_claim: defaultdict[int, defaultdict[str, list[CounterNarrative]]]
    by_claim = defaultdict(lambda: defaultdict(list))
    for text in system_texts(study.conditions).filter(claim__topic=study.topic_id):
        by_claim[text.claim_id][text.condition].append(text)
    ordered = sorted(set(claims), key=lambda claim: claim.pk)
    return {claim: dict(sorted(by_claim[claim.pk].items())) for claim in ordered}


def pair_counts(systems: Lineup) -> list[int]:
    """For each claim, without making the pairs."""
    sizes = (sorted(map(len, own.values())) for own in systems.values())
    return [sum(smaller * texts for smaller, texts in enumerate(own)) for own in sizes]


def require_contested(systems: Lineup) -> None:
    if blank := [claim for claim in systems if not claim.text]:
        raise InputError(f"Claim {blank[0].key} has no wording to show to annotators.")
    if lone := [f"claim {claim.key}" for claim, own in systems.items() if len(own) < 2]:
        them = "them" if lone[1:] else "it"
        raise InputError(
            f"Fewer than 2 of the systems answer {some_of(lone)}. "
            f"Add texts to {them}, or leave {them} out."
        )


def checked_lineup(study: Study, claims: Iterable[Claim], judges: int) -> Lineup:
    contested_claims(study.topic, study.conditions)
    systems = lineup(study, claims)
    require_contested(systems)
    present = Counter(name for own in systems.values() for name in own)
    if absent := [f"“{name}”" for name in study.conditions if not present[name]]:
        raise InputError(
            f"None of the chosen claims has a text of {listed(absent)}. "
            "Choose other claims, or other systems."
        )
    pairs = sum(pair_counts(systems))
    require_within_limit(study, load_of(study, study.annotator_count, pairs, judges))
    return systems


def pairs_of(study: Study, systems: Lineup, made: Iterable[tuple[int, int]] = ()) -> list[Pair]:
    """Unsaved pairs, so that with those `made` every text has met every other system."""
    condition = {
        text.pk: name for own in systems.values() for name, texts in own.items() for text in texts
    }
    met = {(a, condition.get(b)) for both in made for a, b in (both, both[::-1])}
    return [
        Pair(claim=claim, first=first, second=second)
        for claim, own in systems.items()
        for first, second in _meetings(own, met, random.Random(f"{study.seed}/{claim.key}"))
    ]


def _meetings(
    systems: dict[str, list[CounterNarrative]], met: set[tuple[int, str | None]], rng: random.Random
) -> Iterator[tuple[CounterNarrative, CounterNarrative]]:
    """Where one system has more texts than the other, the other's take turns."""
    for (first, firsts), (second, seconds) in combinations(systems.items(), 2):
        waiting = (
            [text for text in firsts if (text.pk, second) not in met],
            [text for text in seconds if (text.pk, first) not in met],
        )
        sides = waiting[0] or firsts, waiting[1] or seconds
        ours, theirs = (cycle(rng.sample(side, len(side))) for side in sides)
        yield from islice(zip(ours, theirs, strict=False), max(map(len, waiting)))
