"""An experiment's random choices are balanced, seeded, and free of each other."""

from collections import Counter
from itertools import pairwise, permutations, product

import pytest
from scipy.stats import chisquare

from annotation.allocation.scales.chance import arm_for, claims_for, text_for


@pytest.mark.parametrize("arms", [2, 3, 7])
def test_arms_never_differ_by_more_than_one_person(arms):
    counts = dict.fromkeys(range(arms), 0)
    for number in range(200):
        counts[arm_for(range(arms), 5, number)] += 1
        assert max(counts.values()) - min(counts.values()) <= 1


def test_every_order_of_a_block_is_as_likely_whatever_the_last_one_was():
    blocks = [tuple(arm_for("abc", 1, 3 * block + n) for n in range(3)) for block in range(3601)]
    seen = Counter(pairwise(blocks))
    assert chisquare([seen[two] for two in product(permutations("abc"), repeat=2)]).pvalue > 0.01


def test_the_seed_decides_the_sequence():
    first, again, other = ([arm_for("abc", seed, n) for n in range(30)] for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(("claims", "each"), [(1, 1), (5, 1), (5, 3), (6, 4), (6, 6), (12, 8)])
def test_claims_are_dealt_evenly_and_never_twice_to_one_person(claims, each):
    counts = dict.fromkeys(range(claims), 0)
    for block in range(60):
        dealt = claims_for(range(claims), each, 3, block)
        assert len(dict(dealt)) == each
        for claim, turn in dealt:
            assert turn == counts[claim]
            counts[claim] += 1
        assert max(counts.values()) - min(counts.values()) <= 1


def test_a_claim_does_not_keep_the_same_company():
    pairs = {frozenset(dict(claims_for(range(6), 2, 0, block))) for block in range(150)}
    assert len(pairs) == 15


def test_texts_take_turns_in_a_changing_order():
    decks = [[text_for("xyz", 0, "facts", "1", 3 * n + k) for k in range(3)] for n in range(40)]
    assert {tuple(deck) for deck in decks} == set(permutations("xyz"))
