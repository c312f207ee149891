import random
import subprocess
import sys
from collections import Counter

import pytest

from analysis.ratings import shares
from analysis.ratings.shares import loads, refusal, share, weakness


def grid(claims, conditions, each=1):
    return [(c, k) for c in range(claims) for k in range(conditions) for _ in range(each)]


def dealt(texts, annotators, per_text, seed=0):
    return [share(texts, annotators, per_text, k, seed) for k in range(annotators)]


def linked(everyone):
    reached, left = set(everyone[0]), everyone[1:]
    while joining := [own for own in left if reached & set(own)]:
        left = [own for own in left if own not in joining]
        reached.update(*joining)
    return not left


def test_any_possible_design_is_exact_even_and_connected():
    chance = random.Random(1)
    for seed in range(600):
        kinds = chance.choice([1, 2, 3, 50])
        texts = [
            (chance.randrange(5), chance.randrange(kinds)) for _ in range(chance.randint(1, 30))
        ]
        per_text = chance.randint(1, 4)
        annotators = chance.randint(per_text, len(texts) * per_text)
        everyone = dealt(texts, annotators, per_text, seed)
        assert all(len(set(own)) == len(own) for own in everyone)
        rated = Counter(place for own in everyone for place in own)
        assert rated == dict.fromkeys(range(len(texts)), per_text)
        sizes = sorted(map(len, everyone))
        assert (sizes[0], sizes[-1]) == loads(len(texts), annotators, per_text)
        assert linked(everyone) == (len(texts) * (per_text - 1) >= annotators - 1)


@pytest.mark.parametrize(
    ("texts", "annotators", "per_text"),
    [(grid(10, 3), 10, 1), (grid(10, 3), 9, 3), (grid(4, 2, 10), 7, 2), (grid(50, 4), 60, 3)],
)
def test_everyone_gets_a_mix_of_conditions_and_claims(texts, annotators, per_text):
    n_claims = len({claim for claim, _ in texts})
    for seed in range(5):
        for own in dealt(texts, annotators, per_text, seed):
            conditions = Counter(texts[place][1] for place in own)
            for condition, n in Counter(condition for _, condition in texts).items():
                assert abs(conditions[condition] - n * per_text / annotators) < 1
            claims = Counter(texts[place][0] for place in own)
            assert max(claims.values()) <= -(-len(own) // n_claims) + 2
            assert len(claims) > 1


def test_the_seed_decides_the_texts_and_their_order():
    texts = grid(6, 2)
    first = dealt(texts, 4, 4, seed=1)
    assert len(set(map(tuple, first))) == 4
    assert first != dealt(texts, 4, 4, seed=2)
    assert set(share(texts, 4, 1, 0, 1)) != set(share(texts, 4, 1, 0, 2))


def test_another_process_deals_the_same_and_loads_no_large_library():
    texts = [(f"claim {c}", f"system {k}") for c, k in grid(8, 3)]
    code = (
        "import sys; from analysis.ratings.shares import share; "
        f"print(share({texts}, 5, 2, 3, 7), {{'numpy', 'pandas', 'scipy'}} & set(sys.modules))"
    )
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert said.stdout.strip() == f"{share(texts, 5, 2, 3, 7)} set()"


@pytest.mark.parametrize(
    ("asked", "offer", "offered"),
    [
        ((10, 2, 3), "3 annotators; or 2 ratings", [(10, 3, 3), (10, 2, 2)]),
        ((4, 13, 3), "12 annotators; or 4 ratings", [(4, 12, 3), (4, 13, 4)]),
        ((3000, 2, 2), "3 annotators.", [(3000, 3, 2)]),
        ((3000, 2, 3), "5 annotators.", [(3000, 5, 3)]),
        ((30_000, 99, 4), "25,000 texts; or 3 ratings", [(25_000, 99, 4), (30_000, 99, 3)]),
    ],
)
def test_a_refusal_offers_designs_that_work(asked, offer, offered):
    assert f"This would work: {offer}" in refusal(*asked)
    assert not any(refusal(*design) for design in offered)


def test_an_impossible_design_or_number_is_refused():
    with pytest.raises(ValueError, match="no text"):
        share([], 2, 1, 0, 0)
    with pytest.raises(ValueError, match="from 0 to 1"):
        share(grid(2, 2), 2, 1, 2, 0)
    assert not refusal(shares.MOST_TEXTS_EACH, 1, 1)


def test_a_weak_design_says_what_its_report_will_lack():
    assert "agree" in weakness(10, 5, 1)
    assert "generous" in weakness(10, 20, 2)
    assert not weakness(10, 5, 2)
