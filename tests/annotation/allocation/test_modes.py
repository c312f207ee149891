from collections import Counter
from itertools import combinations

import pytest
from django.core.management import CommandError
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.django import TestCase

from annotation.allocation import pilot_texts
from annotation.allocation.summary import balance, design_warnings
from annotation.errors import InputError
from annotation.exports.rows import assignment_rows, text_rows
from annotation.models import Assignment, CounterNarrative, Study
from annotation.studies.life_cycle import delete_study, open_study, save_design
from tests.factories import command, make_study, make_topic

pytestmark = pytest.mark.django_db


def judges(study):
    rows = (row for row in assignment_rows(study) if row["pair_type"] not in ("check", "repeat"))
    return Counter((row["claim"], frozenset((row["left"], row["right"]))) for row in rows)


def create(*options):
    sizes = ("--annotators", 4, "--pairs-per-claim", 3)
    command("create_study", "trial", "--topic", "moon", *sizes, *options)
    return Study.objects.get()


def validation(topic, **fields):
    study = Study(topic=topic, slug="v", name="V", kind="validation", **fields)
    save_design(study, list(topic.claims.all()), list(topic.kpis.all()))
    for claim in topic.claims.all():
        for number, (first, second) in enumerate(combinations(claim.texts.all(), 2)):
            kind = {"pair_type": "high", "gold": second} if number % 2 else {"pair_type": "low"}
            study.pairs.create(claim=claim, first=first, second=second, **kind)
    return study


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), {1: 24}),
        (("--allocation", "overlap"), {4: 6}),
        (("--allocation", "shared", "--judges-per-pair", 3), {3: 8}),
        (("--allocation", "anchored", "--anchor-pairs", 1), {4: 2, 1: 16}),
    ],
)
def test_each_mode_gives_pairs_their_number_of_annotators(topic, options, expected):
    study = create(*options)
    assert Counter(judges(study).values()) == expected
    assert study.pairs.count() == sum(expected.values())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--allocation", "shared", "--judges-per-pair", 5), "to 5 people, .* only 4 annotators"),
        (("--allocation", "anchored"), "5 anchor pairs, .* none of their own"),
        (("--judges-per-pair", 2), "needs --allocation shared"),
        (("--screen-out-after", 1), "Nobody can fail 1 of 0"),
        (("--enrolment", "prolific"), "needs its completion code"),
        (("--language", "../x"), "language tag"),
        (("--annotators", 10_000, "--pairs-per-claim", 51), "needs 510,000 pairs"),
    ],
)
def test_a_design_that_cannot_work_is_refused_whole(topic, options, cause):
    with pytest.raises(CommandError, match=cause):
        create(*options)
    assert not Study.objects.exists()


class TestReadyPairs(TestCase):
    @classmethod
    def setUpTestData(cls):
        cls.topic = make_topic()

    @settings(max_examples=15)
    @given(st.integers(2, 9), st.integers(0, 99), st.data())
    def test_they_are_dealt_evenly_to_k_annotators(self, annotators, seed, data):
        k = data.draw(st.integers(2, annotators))
        sizes = {"annotator_count": annotators, "judges_per_pair": k, "seed": seed}
        study = validation(self.topic, allocation="shared", **sizes)
        open_study(study)
        assert Counter(judges(study).values()) == {k: 30}
        rows = list(assignment_rows(study))
        loads = Counter(row["annotator"] for row in rows).values()
        assert max(loads) - min(loads) <= 1
        assert len({(row["annotator"], row["pair_type"]) for row in rows}) == 2 * annotators


def test_ready_anchors_cover_each_claim_and_kind(topic):
    study = validation(topic, allocation="anchored", anchor_pairs=2, annotator_count=3)
    previewed = balance(study)
    assert not Assignment.objects.exists()
    open_study(study)
    assert balance(study) == previewed
    assert Counter(judges(study).values()) == {3: 4, 1: 26}
    shared = Counter(Assignment.objects.values_list("pair", "pair__claim", "pair__pair_type"))
    assert len({key[1:] for key, times in shared.items() if times == 3}) == 4


def test_too_few_ready_pairs_get_the_arithmetic(topic):
    with pytest.raises(InputError, match=r"30 pairs for 70 annotators.* 60 annotators"):
        open_study(validation(topic, allocation="shared", annotator_count=70))


def test_the_summary_counts_what_was_allocated(topic):
    first, _ = balance(make_study(topic, annotator_count=3, pairs_per_claim=3))
    assert (first.texts, first.pairs, first.groups, first.side_gap) == (6, 9, 1, 1)
    assert (str(first.showings_per_text), str(first.annotators_per_pair)) == ("3", "1")


def test_too_few_pairs_to_connect_the_texts_get_a_warning(topic):
    topic.claims.filter(key="2").update(correction="")
    study = make_study(topic, annotator_count=1, pairs_per_claim=3)
    warnings = design_warnings(study, balance(study))
    assert "6 texts, which need 5 or more pairs" in warnings[0]
    assert "3 separate groups" in warnings[0]
    assert warnings[2].endswith("at the end: 2.")


def test_checks_and_repeats_hide_in_the_queue(topic):
    study = make_study(topic, pairs_per_claim=6, check_pairs=4, repeat_pairs=2, practice_pairs=2)
    assert Counter(judges(study).values()) == {1: 24}
    for person in study.participants.all():
        queue = list(person.assignments.order_by("position"))
        assert [one.pk for one in queue] == list(range(queue[0].pk, queue[0].pk + 18))
        claims = [one.pair.claim_id for one in queue]
        assert claims == sorted(claims, key=claims.index)
        checks = [one for one in queue if one.pair.pair_type == "check"]
        assert sorted(one.left_id == one.pair.gold_id for one in checks) == [0, 0, 1, 1]
        sides = [(one.left_id, one.right_id) for one in queue]
        repeats = [place for place, one in enumerate(queue) if one.pair.pair_type == "repeat"]
        assert len(repeats) == 2
        assert all(sides.index(sides[place][::-1]) < place - 1 for place in repeats)


def test_a_checks_notice_is_no_text_of_the_topic(topic):
    study = make_study(topic, opened=False, check_pairs=2)
    assert CounterNarrative.objects.count() == 14
    assert pilot_texts().count() == len(list(text_rows(topic))) == 12
    delete_study(study)
    assert CounterNarrative.objects.count() == 12
