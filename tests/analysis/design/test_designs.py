import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, shortest_path

from analysis.design.designs import DesignError, disjoint_design, shared_design
from analysis.design.feasibility import Room, Sizes, alternatives, refusal


def graph(showings, n_texts):
    ends = np.array([(s.left, s.right) for s in showings]).T
    return coo_array((np.ones(len(showings)), tuple(ends)), shape=(n_texts, n_texts)).tocsr()


def counts(showings, n_texts):
    left = np.bincount([s.left for s in showings], minlength=n_texts)
    right = np.bincount([s.right for s in showings], minlength=n_texts)
    return left, right


def shares(showings, annotators):
    return [[s for s in showings if s.annotator == a] for a in range(annotators)]


def assert_rules(n_texts, annotators, pairs_each, seed=0):
    showings = disjoint_design(n_texts, annotators, pairs_each, seed, "claim 1")
    total = annotators * pairs_each
    assert Counter(s.annotator for s in showings) == dict.fromkeys(range(annotators), pairs_each)
    assert all(s.left != s.right for s in showings)
    assert len({frozenset((s.left, s.right)) for s in showings}) == total
    left, right = counts(showings, n_texts)
    assert len(left) == len(right) == n_texts
    assert np.ptp(left + right) <= 1
    for share in [showings, *shares(showings, annotators)]:
        left, right = counts(share, n_texts)
        assert np.abs(left - right).max() <= 1
    n_components, _ = connected_components(graph(showings, n_texts), directed=False)
    assert n_components == max(1, n_texts - total)
    return showings


@st.composite
def possible_sizes(draw):
    n_texts = draw(st.integers(2, 40))
    available = n_texts * (n_texts - 1) // 2
    annotators = draw(st.integers(1, min(available, 12)))
    return n_texts, annotators, draw(st.integers(1, available // annotators))


@given(possible_sizes(), st.integers() | st.text())
def test_any_possible_design_keeps_the_rules(sizes, seed):
    assert_rules(*sizes, seed)


@pytest.mark.parametrize("n_texts", range(2, 12))
def test_every_number_of_pairs_up_to_the_complete_graph(n_texts):
    for total in range(1, n_texts * (n_texts - 1) // 2 + 1):
        assert_rules(n_texts, 1, total, seed=total)
        assert_rules(n_texts, total, 1, seed=total)


@pytest.mark.parametrize("seed", range(3))
def test_in_the_papers_design_everyone_sees_every_text_a_few_times(seed):
    for share in shares(assert_rules(130, 5, 170, seed), 5):
        seen = sum(counts(share, 130))
        assert seen.min() >= 1
        assert seen.max() <= 4


def test_a_small_share_is_not_made_of_isolated_pairs():
    for share in shares(assert_rules(130, 20, 30), 20):
        assert 20 <= np.count_nonzero(sum(counts(share, 130))) <= 45


def test_five_thousand_texts_are_all_a_few_comparisons_apart():
    showings = assert_rules(5000, 100, 150)
    steps = shortest_path(graph(showings, 5000), directed=False, unweighted=True, indices=0)
    assert steps.max() <= 9


def test_the_seed_alone_decides_the_design():
    design = disjoint_design(20, 3, 20, "a", "claim 1")
    assert design == disjoint_design(20, 3, 20, "a", "claim 2")
    assert design != disjoint_design(20, 3, 20, "b", "claim 1")


def test_no_pair_or_side_is_favoured():
    shown = Counter(
        (s.left, s.right) for seed in range(600) for s in disjoint_design(5, 2, 2, seed, "claim")
    )
    assert len(shown) == 20
    assert all(85 < count < 155 for count in shown.values())


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ((10, 5, 170), "needs 850 pairs; claim 2 has 45, since it has only 10 texts"),
        ((10, 2, 23), "needs 46 pairs; claim 2 has 45"),
        ((1, 1, 1), "claim 2 has 1 text. Add texts"),
        ((0, 1, 1), "claim 2 has 0 texts"),
        ((10, 0, 5), "at least 1 annotator"),
        ((10, -1, -1), "at least 1 annotator and 1 pair"),
    ],
)
def test_an_impossible_design_gets_the_arithmetic(sizes, message):
    with pytest.raises(DesignError, match=message):
        disjoint_design(*sizes, 0, "claim 2")


def judges_by_pair(showings):
    judges = {}
    for s in showings:
        judges.setdefault(frozenset((s.left, s.right)), []).append(s.annotator)
    return judges


def assert_shared_rules(showings, n_texts, annotators, pairs_each):
    judges = judges_by_pair(showings)
    assert Counter(s.annotator for s in showings) == dict.fromkeys(range(annotators), pairs_each)
    assert all(len(pair) == 2 and len(set(who)) == len(who) for pair, who in judges.items())
    for share in [showings, *shares(showings, annotators)]:
        left, right = counts(share, n_texts)
        assert np.abs(left - right).max() <= 1
    return judges


def components(showings, n_texts):
    return connected_components(graph(showings, n_texts), directed=False)[0]


@given(st.integers(6, 30), st.integers(1, 8), st.data())
def test_each_pair_gets_k_annotators_up_to_full_overlap(n_texts, annotators, data):
    k = data.draw(st.integers(1, annotators))
    most = n_texts * (n_texts - 1) // 2 * k // annotators
    fitting = [each for each in range(1, most + 1) if annotators * each % k == 0]
    each = data.draw(st.sampled_from(fitting))
    showings = shared_design(n_texts, annotators, each, data.draw(st.integers()), "c", judges=k)
    judges = assert_shared_rules(showings, n_texts, annotators, each)
    assert {len(who) for who in judges.values()} == {k}
    assert np.ptp(sum(counts(showings, n_texts))) <= k
    assert components(showings, n_texts) == max(1, n_texts - len(judges))


@given(st.integers(8, 30), st.integers(2, 6), st.integers(1, 15), st.data())
def test_anchors_go_to_everyone_and_other_pairs_to_one(n_texts, annotators, anchors, data):
    own = data.draw(st.integers(1, (n_texts * (n_texts - 1) // 2 - anchors) // annotators))
    showings = shared_design(n_texts, annotators, own + anchors, 0, "c", anchors=anchors)
    judges = assert_shared_rules(showings, n_texts, annotators, own + anchors)
    assert Counter(map(len, judges.values())) == {annotators: anchors, 1: annotators * own}
    in_anchors = Counter(text for pair, who in judges.items() if len(who) > 1 for text in pair)
    assert np.ptp([in_anchors[text] for text in range(n_texts)]) <= 1
    assert components(showings, n_texts) == max(1, n_texts - len(judges))


@pytest.mark.parametrize("seed", range(3))
def test_anchors_leave_the_papers_design_balanced(seed):
    showings = shared_design(130, 5, 170, seed, "c", anchors=20)
    assert np.ptp(sum(counts(showings, 130))) <= 1
    assert all(sum(counts(share, 130)).max() <= 4 for share in shares(showings, 5))


@pytest.mark.parametrize(("annotators", "each", "k"), [(6, 170, 2), (60, 30, 3), (12, 10, 2)])
def test_overlaps_link_all_annotators(annotators, each, k):
    judges = judges_by_pair(shared_design(130, annotators, each, 0, "c", judges=k))
    links = np.array([(who[0], other) for who in judges.values() for other in who[1:]]).T
    met = coo_array((np.ones(links.shape[1]), tuple(links)), shape=(annotators, annotators))
    assert connected_components(met, directed=False)[0] == 1


@pytest.mark.parametrize("k", [1, 3])
def test_no_text_piles_up_in_a_crowd_workers_share(k):
    showings = shared_design(130, 240, 30, 0, "c", judges=k)
    assert max(sum(counts(share, 130)).max() for share in shares(showings, 240)) <= 3


@given(st.integers(4, 25), st.integers(0, 10), st.data())
def test_further_pairs_are_new_and_link_new_texts_to_old(n_old, n_new, data):
    n_texts = n_old + n_new
    first = disjoint_design(n_old, 1, n_old, 0, "c")
    existing = {tuple(sorted((s.left, s.right))) for s in first}
    each = data.draw(st.integers(1, (n_texts * (n_texts - 1) // 2 - n_old) // 2))
    more = shared_design(n_texts, 2, each, 1, "c", existing=existing)
    assert_shared_rules(more, n_texts, 2, each)
    assert len(judges_by_pair(first + more)) == n_old + 2 * each
    assert components(first + more, n_texts) == max(1, 1 + n_new - 2 * each)


def test_further_pairs_let_new_texts_catch_up():
    first = disjoint_design(100, 5, 100, 0, "c")
    existing = {tuple(sorted((s.left, s.right))) for s in first}
    more = shared_design(130, 5, 70, 0, "c", existing=existing)
    assert np.ptp(sum(counts(first + more, 130))) <= 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"judges": 6}, "go to 6 people, and this has only 5 annotators"),
        ({"judges": 3}, "work: 27 pairs per claim; or full overlap and 45 pairs per claim.$"),
        ({"judges": 5}, "needs 100 pairs; claim 2 has 45.* This would work: 45 pairs per claim.$"),
        ({"anchors": 90}, "needs 140 pairs; claim 2 has 45"),
        ({"anchors": 100}, "none of their own"),
        ({"existing": {(0, 1)}}, "needs 500 pairs; claim 2 has 44 left"),
    ],
)
def test_an_impossible_shared_design_gets_the_arithmetic(options, message):
    with pytest.raises(DesignError, match=message):
        shared_design(10, 5, 100, 0, "claim 2", **options)


@given(
    st.builds(Sizes, st.integers(1, 9), st.integers(1, 12), st.integers(1, 5), st.integers(0, 4)),
    st.integers(2, 7),
)
def test_an_impossible_design_is_offered_others_that_can_be_drawn(asked, texts):
    def drawn(sizes):
        options = {"judges": sizes.judges, "anchors": sizes.anchors}
        return shared_design(texts, sizes.annotators, sizes.pairs_each, 0, "c", **options)

    if refusal(asked, Room("c", texts)):
        offered = alternatives(asked, Room("c", texts))
        assert offered
    else:
        offered = [asked]
    for sizes in offered:
        judges = judges_by_pair(drawn(sizes))
        assert len(judges) == sizes.different_pairs
        assert all(len(set(each)) == len(each) >= sizes.judges for each in judges.values())


def test_designs_and_documents_load_no_heavy_library():
    code = (
        "import sys, analysis.design.designs, analysis.document;"
        "print(*{'numpy', 'pandas', 'scipy', 'matplotlib', 'django'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert result.stdout.strip() == b""
