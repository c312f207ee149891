from collections import Counter, defaultdict
from itertools import combinations

import pytest
from django.core.management import CommandError

from annotation.defaults import add_default_kpis
from annotation.models import Assignment, CounterNarrative, Study, Topic
from tests.factories import command

pytestmark = pytest.mark.django_db
FOUR = ("expert", "large", "small", "template")


def systems_topic(claims=4, systems=FOUR, slug="lab"):
    topic = Topic.objects.create(slug=slug, name=slug.title())
    add_default_kpis(topic)
    for number in range(1, claims + 1):
        add_claim(topic, number, systems)
    return topic


def add_claim(topic, number, systems):
    claim = topic.claims.create(key=str(number), text=f"Myth {number}.", correction="Not so.")
    CounterNarrative.objects.bulk_create(
        CounterNarrative(
            claim=claim,
            key=str(key),
            text=f"Reply {number}-{key}.",
            condition=name,
            status="approved",
        )
        for key, name in enumerate(systems, start=1)
    )
    return claim


def compare(annotators, *flags, slug="race"):
    common = "--topic", "lab", "--compare-conditions", "--annotators", annotators
    command("create_study", slug, *common, *flags)
    return Study.objects.get(slug=slug)


def showings(study):
    """Annotator, claim, left system and right system."""
    shown = Assignment.objects.on_design_pairs().filter(participant__study=study)
    names = "participant__pseudonym", "pair__claim__key", "left__condition", "right__condition"
    return list(shown.values_list(*names))


def claims_seen(study):
    seen = defaultdict(set)
    for annotator, claim, *_ in showings(study):
        seen[annotator].add(claim)
    return seen


def meetings(study):
    return Counter((claim, *sorted(both)) for _, claim, *both in showings(study))


@pytest.mark.parametrize(("flags", "claims_each"), [((), 5), (("--claims-per-annotator", 10), 10)])
def test_100_claims_of_four_systems_go_to_60_workers_at_three_a_pair(flags, claims_each):
    systems_topic(claims=100)
    study = compare(60, "--judges-per-pair", 3, "--ties", "--open", *flags)

    shown, seen = showings(study), claims_seen(study)
    assert (study.kind, study.compares, study.ties) == ("systems", "systems", True)
    assert Counter(row[0] for row in shown) == {str(n): 30 for n in range(1, 61)}
    assert meetings(study) == {
        (str(claim), *both): 3 for claim in range(1, 101) for both in combinations(FOUR, 2)
    }
    assert len({(who, claim, frozenset(both)) for who, claim, *both in shown}) == 1800
    assert set(Counter(row[2:] for row in shown).values()) == {150}
    assert set(map(len, seen.values())) == {claims_each}
    assert len(set(map(frozenset, seen.values()))) == 60


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--judges-per-pair", 4), "4 annotators; or 3 annotators a pair"),
        (("--judges-per-pair", 0), "at least 1"),
        (("--claims-per-annotator", 1), "2 claims for each annotator; or 4 annotators"),
        (("--pairs-per-claim", 2), "Leave out --pairs-per-claim"),
        (("--allocation", "adaptive"), "cannot be adaptive"),
        (("--allocation", "overlap", "--claims-per-annotator", 2), "pairs of every claim"),
        (("--condition", "expert"), "at least 2 systems"),
        (("--condition", "expert", "--condition", "Large"), "“Large”. It has expert; large"),
        (("--compares", "replies"), "compares systems"),
    ],
)
def test_an_impossible_comparison_is_refused_and_leaves_nothing(flags, message):
    systems_topic()
    with pytest.raises(CommandError, match=message):
        compare(3, *flags)
    assert not Study.objects.exists()
