import re
from collections import Counter, defaultdict
from itertools import combinations

import pytest
from django.core.management import CommandError
from django.db.models import F

from annotation.allocation.bulk import limits
from annotation.allocation.handover import replace, share_out
from annotation.allocation.summary import balance, design_warnings
from annotation.defaults import add_default_kpis
from annotation.errors import InputError
from annotation.judging.enrolment import longest_share
from annotation.judging.flow import corrected_claims, withdraw
from annotation.models import Assignment, CounterNarrative, Study, Topic
from annotation.studies.changes import withdraw_text
from annotation.studies.life_cycle import open_study, save_design
from annotation.studies.opening import opening_of
from annotation.studies.redrafting import copy_study, return_to_draft
from tests.factories import command, make_study, make_topic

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
    return list(shown.order_by("pk").values_list(*names))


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
        (("--judges-per-pair", 0), "from 1 to 10,000"),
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


def warnings_of(study):
    return " ".join(opening_of(study).warnings.values())


def test_uneven_material_is_paired_as_far_as_it_goes_and_warned_of():
    topic = systems_topic(1, ("a", "b", "c", ""))
    add_claim(topic, 2, ("a", "b")).texts.update(text="The same words.")
    add_claim(topic, 3, ("a", "a", "a", "b", "c"))
    add_claim(topic, 4, ("a", "a", ""))
    study = compare(2)

    assert meetings(study) == {
        **{("1", *both): 1 for both in combinations("abc", 2)},
        ("2", "a", "b"): 1,
        **{("3", "a", "b"): 3, ("3", "a", "c"): 3, ("3", "b", "c"): 1},
    }
    assert study.pairs.filter(claim__key="3").values("first").distinct().count() == 4
    for words in (
        "“c” lacks claim 2.",
        "“a” has 3 for claim 3",
        "“a” and “b” on claim 2",
        ": 1 text",
    ):
        assert words in warnings_of(study)
    with pytest.raises(CommandError, match="Fewer than 2 of the systems answer claim 4"):
        compare(2, "--claim", 4, slug="other")


def test_systems_that_share_no_claim_are_warned_of():
    add_claim(systems_topic(1, "ab"), 2, "cd")
    assert "2 groups that share no claim" in warnings_of(compare(2))


def test_a_comparison_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ASSIGNMENTS", 50)
    systems_topic()
    with pytest.raises(CommandError, match=r"24 pairs at 3 annotators.* work: 2 annotators a pair"):
        compare(3, "--judges-per-pair", 3)


def test_a_draft_follows_relabelled_and_late_texts_when_it_opens():
    topic = systems_topic(2, "abc")
    study = compare(2)
    assert not opening_of(study).redrawn
    CounterNarrative.objects.filter(claim__key="1", condition="c").update(condition="a")
    topic.claims.get(key="2").texts.create(key="9", text="Late.", condition="d", status="approved")
    assert opening_of(study).redrawn
    open_study(study)
    assert meetings(study) == {("1", "a", "b"): 2} | {
        ("2", *both): 1 for both in combinations("abcd", 2)
    }


def test_a_copy_and_a_return_to_draft_keep_the_design():
    systems_topic(6)
    chosen = "--condition", "expert", "--condition", "small"
    study = compare(
        4, *chosen, "--ties", "--judges-per-pair", 2, "--claims-per-annotator", 3, "--open"
    )
    expected = {(str(claim), "expert", "small"): 2 for claim in range(1, 7)}
    copy = copy_study(study, "Again")
    return_to_draft(study)
    for draft in Study.objects.filter(pk__in=[study.pk, copy.pk]):
        assert (draft.status, draft.ties, draft.compares) == ("draft", True, "systems")
        assert meetings(draft) == expected
        for person in draft.participants.all():
            assert {*person.assignments.values_list("pair__claim", flat=True)} == {
                *person.given_claims
            }
            assert len(person.given_claims) == 3


def test_new_claims_systems_texts_and_annotators_join_an_open_study():
    topic = systems_topic(2, "abc")
    study = compare(2, "--condition", "a", "--condition", "b", "--open")
    with pytest.raises(CommandError, match="have met on each of these claims"):
        command("add_pairs", "race")
    add_claim(topic, 3, "abc")
    withdraw_text(CounterNarrative.objects.get(claim__key="1", condition="a"), "Wrong.")
    topic.claims.get(key="1").texts.create(key="9", text="New.", condition="a", status="approved")

    command("add_pairs", "race", "--claim", 3, "--condition", "c")
    everything = [(claim, *both) for claim in "123" for both in combinations("abc", 2)]
    assert meetings(study) == dict.fromkeys(everything, 1)
    command("add_pairs", "race", "--more-judges", 2, "--new-annotators", 3)
    assert meetings(study) == dict.fromkeys(everything, 3)
    study.refresh_from_db()
    assert (study.annotator_count, study.allocation, study.judges_per_pair) == (5, "shared", 3)
    assert study.conditions == ["a", "b", "c"]


def test_no_change_takes_an_annotator_past_their_claims():
    topic = systems_topic(4)
    study = compare(2, "--claims-per-annotator", 2, "--open")
    leaver, before = study.participants.first(), showings(study)
    with pytest.raises(InputError, match="Give these pairs to a new annotator"):
        share_out(leaver)
    add_claim(topic, 5, FOUR)
    with pytest.raises(CommandError, match="go to new annotators"):
        command("add_pairs", "race", "--claim", 5)
    assert showings(study) == before

    successor = replace(leaver)
    command("add_pairs", "race", "--claim", 5, "--new-annotators", 1)
    leaver.refresh_from_db()
    assert successor.given_claims == leaver.given_claims != []
    assert sorted(map(len, claims_seen(study).values())) == [1, 2, 2]


def test_newcomers_are_told_the_longest_of_unequal_shares():
    add_claim(systems_topic(3), 4, FOUR[:3])
    flags = "--judges-per-pair", 4, "--claims-per-annotator", 2, "--enrolment", "open", "--open"
    study = compare(8, *flags)
    places = sorted(study.participants.all(), key=lambda place: place.assignments.count())
    assert [place.assignments.count() for place in places] == [9] * 4 + [12] * 4
    study.participants.filter(pk__in=[place.pk for place in places[4:-1]]).delete()
    assert longest_share(study) == 12


def test_the_debrief_corrects_the_claims_of_practice_pairs_too():
    systems_topic(6)
    study = compare(6, "--claims-per-annotator", 1, "--practice-pairs", 1, "--open")
    practised = study.pairs.get(pair_type="practice").claim_id
    person = study.participants.exclude(assignments__pair__claim=practised).first()
    for _ in ("taking part", "withdrawn"):
        assert {claim.pk for claim in corrected_claims(person)} == {practised, *person.given_claims}
        withdraw(person)


def test_checks_and_repeats_stay_on_an_annotators_claims_and_no_repeat_follows_its_pair():
    systems_topic(16, "ab")
    study = compare(2, "--check-pairs", 2, "--repeat-pairs", 2, "--practice-pairs", 1, "--open")
    for person in study.participants.all():
        queue = list(person.assignments.order_by("position").select_related("pair"))
        assert Counter(one.pair.pair_type for one in queue) == {
            "ordinary": 8,
            "check": 2,
            "repeat": 2,
        }
        assert len({one.pair.claim_id for one in queue}) == 8
        sides = [(one.left_id, one.right_id) for one in queue]
        for place, one in enumerate(queue):
            if one.pair.pair_type == "repeat":
                assert sides.index(sides[place][::-1]) < place - 2


@pytest.mark.parametrize("allocation", ["disjoint", "overlap", "shared", "anchored", "adaptive"])
def test_a_pilot_gives_each_annotator_a_few_claims(allocation):
    topic = make_topic(claims=7, texts=9)
    sizes = {"annotator_count": 9, "pairs_per_claim": 4, "anchor_pairs": 1}
    study = make_study(topic, claims_per_annotator=2, allocation=allocation, **sizes)
    shown = Counter(row[:2] for row in showings(study))
    assert set(shown.values()) == {4}
    assert Counter(who for who, _ in shown) == {str(n): 2 for n in range(1, 10)}
    assert sorted(Counter(claim for _, claim in shown).values()) == [2, 2, 2, 3, 3, 3, 3]


@pytest.mark.parametrize(
    "sizes",
    [
        {"annotator_count": 2, "pairs_per_claim": 2},
        {"annotator_count": 40, "pairs_per_claim": 3},
        {"annotator_count": 9, "pairs_per_claim": 3, "allocation": "shared"},
        {"annotator_count": 4, "pairs_per_claim": 2, "allocation": "shared"},
        {"annotator_count": 1, "pairs_per_claim": 99},
    ],
)
def test_what_a_pilots_refusal_offers_works(sizes):
    topic, sizes = make_topic(claims=7, texts=6), sizes | {"claims_per_annotator": 2}
    with pytest.raises(InputError, match="would work") as refusal:
        make_study(topic, **sizes)
    units = {
        "annotator": "annotator_count",
        "pair": "pairs_per_claim",
        "claim": "claims_per_annotator",
    }
    for n, offer in enumerate(str(refusal.value).split("would work: ")[1].split("; or ")):
        changes = {
            units[unit]: int(number) for number, unit in re.findall(r"(\d+) (\w+?)s?\b", offer)
        }
        changes |= {"allocation": "overlap"} if "overlap" in offer else {}
        assert make_study(topic, f"offer-{n}", **sizes | changes).pairs.exists()


def test_many_claims_with_too_few_pairs_give_few_warnings():
    sizes = {"annotator_count": 5, "pairs_per_claim": 1, "claims_per_annotator": 4}
    study = make_study(make_topic(claims=20, texts=4), **sizes)
    warnings = [one for one in design_warnings(study, balance(study)) if "separate groups" in one]
    assert len(warnings) == 4
    assert warnings[-1].endswith("claim 6; and 14 more.")


def test_ready_made_pairs_go_to_a_crowd_with_gold_on_both_sides():
    topic = systems_topic(12)
    study = Study(topic=topic, slug="ready", name="Ready", kind="pairs", annotator_count=6)
    study.save()
    for claim in topic.claims.all():
        for n, (first, second) in enumerate(combinations(claim.texts.all(), 2)):
            study.pairs.create(claim=claim, first=first, second=second, gold=(first, second)[n % 2])
    save_design(study, list(topic.claims.all()), list(topic.kpis.all()))
    edit = "edit_study", "ready", "--ties", "--judges-per-pair", 2, "--claims-per-annotator"
    with pytest.raises(CommandError, match="4 claims for each annotator; or 8 annotators"):
        command(*edit, 3)
    with pytest.raises(CommandError, match="from 1 to 10,000"):
        command("edit_study", "ready", "--judges-per-pair", 0)
    command(*edit, 4)
    open_study(study)

    assert study.ties
    assert set(map(len, claims_seen(study).values())) == {4}
    for person in study.participants.all():
        assert person.assignments.count() == 24
        assert person.assignments.filter(left=F("pair__gold")).count() == 12
    assert set(Counter(row[2:] for row in showings(study)).values()) == {12}
