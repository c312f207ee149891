from collections import Counter

import pytest
from django.core.management import CommandError

from annotation.allocation.handover import replace, share_out
from annotation.errors import InputError
from annotation.exports.rows import assignment_rows, judgment_rows
from annotation.models import Assignment, Judgment, Pair
from annotation.reports.warnings import study_warnings
from annotation.studies.changes import add_pairs, add_ready_pairs, withdraw_text
from annotation.studies.participants import exclude
from tests.factories import Annotator, command, make_study


@pytest.fixture
def study(topic):
    return make_study(topic, annotator_count=3)


def seat(client, study, number="1"):
    return Annotator(client, study.participants.get(pseudonym=number)).consent()


def pairs_of(rows):
    return Counter((row["claim"], frozenset((row["left"], row["right"]))) for row in rows)


def test_a_drop_outs_pairs_go_to_a_new_annotator_and_their_judgments_stay(client, study):
    design = pairs_of(assignment_rows(study))
    leaver = seat(client, study).judge(2)
    link = command("annotator", "trial", "1", "replace").strip()
    assert Judgment.objects.count() == 6
    assert pairs_of(assignment_rows(study)) == design
    assert link.endswith(seat(client, study, "4").url)
    assert "Pair 1 of 4" in seat(client, study, "4").page()
    assert "gone to someone else" in leaver.page()
    assert "1 of 4 annotators did not finish" in " ".join(study_warnings(study))


def test_a_stale_tab_submitted_after_reassignment_saves_nothing_and_says_so(client, study):
    leaver = seat(client, study).judge(1)
    stale, shown = leaver.answers("A"), leaver.shown()
    share_out(study.participants.first())
    response = leaver.post(stale)
    assert (response.status_code, "were not saved" in response.text) == (200, True)
    for number in "23":
        seat(client, study, number).judge_all(lambda left, right: "B")
    leaver.post(stale)
    rows = list(judgment_rows(study))
    assert Counter(pairs_of(rows).values()) == {3: 18}
    assert {r["left_chosen"] for r in rows if [r["left_text"], r["right_text"]] == shown} == {0}
    assert sorted(Counter(row["annotator"] for row in rows).values()) == [3, 24, 27]


def test_an_excluded_annotators_pairs_are_all_judged_again(client, study):
    seat(client, study).judge_all()
    first = study.participants.first()
    with pytest.raises(InputError, match="no pairs left"):
        replace(first)
    exclude(first, "Careless")
    assert replace(first).assignments.count() == 6
    assert "All done" in seat(client, study).page()
    with pytest.raises(InputError, match="passed on already"):
        replace(first)


def test_sharing_out_gives_nobody_a_pair_twice(topic):
    study = make_study(topic, annotator_count=4, allocation="shared")
    assert share_out(study.participants.first()) == 6
    assert set(pairs_of(assignment_rows(study)).values()) == {2}

    everyone = make_study(topic, "everyone", allocation="overlap")
    with pytest.raises(InputError, match="Give them to a new annotator"):
        share_out(everyone.participants.first())
    assert everyone.participants.first().assignments.count() == 6


def test_new_texts_join_an_open_study_in_new_pairs(client, topic, study):
    finished = seat(client, study)
    finished.judge_all()
    topic.claims.first().texts.create(key="new", text="A late answer.", status="approved")
    command("add_pairs", "trial", "--pairs-per-claim", 1)
    pairs = pairs_of(assignment_rows(study))
    assert Counter(pairs.values()) == {1: 24}
    assert sum("new" in texts for _, texts in pairs) == 3
    assert "Pair 7 of 8" in finished.page()


def test_further_pairs_can_go_to_new_annotators(topic):
    study = make_study(topic, allocation="shared", check_pairs=1)
    assert add_pairs(study, 2, new_annotators=3) == 6
    study.refresh_from_db()
    assert study.annotator_count == 5
    assert [person.assignments.count() for person in study.participants.all()] == [7, 7, 5, 5, 5]


def test_more_pairs_than_are_left_change_nothing(study):
    with pytest.raises(CommandError, match="needs 8 pairs; claim 1 has 6 left"):
        command("add_pairs", "trial", "--pairs-per-claim", 4, "--new-annotators", 2)
    assert (study.participants.count(), study.pairs.count()) == (3, 18)


def test_ready_pairs_join_once(topic, study):
    claim = topic.claims.first()
    old, new = claim.texts.first(), claim.texts.create(key="n", text="New.", status="approved")
    assert add_ready_pairs(study, [Pair(first=old, second=new)]) == 1
    assert Assignment.objects.filter(pair__second=new).count() == 1
    with pytest.raises(InputError, match="in the study already"):
        add_ready_pairs(study, [Pair(first=new, second=old, kpi=topic.kpis.first())])
    with pytest.raises(InputError, match="not two replies to one claim"):
        add_ready_pairs(study, [Pair(first=new, second=topic.claims.last().texts.first())])


def test_a_withdrawn_text_leaves_every_queue_and_keeps_its_judgments(client, topic, study):
    other = make_study(topic, "other", pairs_per_claim=7, check_pairs=3, repeat_pairs=3)
    annotator = seat(client, study).judge(1)
    text = Assignment.objects.get(done=True).left
    where = ("--topic", "moon", "--claim", text.claim.key)
    command("withdraw_text", text.key, *where, "--reason", "It demeans cows.")

    holding = Assignment.objects.filter(left=text) | Assignment.objects.filter(right=text)
    assert [one.done for one in holding] == [True]
    assert Judgment.objects.count() == 3
    assert text.text not in client.get(f"{annotator.url}?undo").text
    for each in (study, other):
        assert "It demeans cows." in " ".join(study_warnings(each))
    exclude(study.participants.first(), "Careless")
    replace(study.participants.first())
    assert holding.all().count() == 1


def test_an_answer_on_a_text_just_withdrawn_is_not_saved(client, study):
    annotator = seat(client, study)
    answers = annotator.answers()
    withdraw_text(Assignment.objects.get(pk=answers["assignment"]).right, "Abusive")
    page = annotator.post(answers).text
    assert "were not saved" in page
    assert "Pair 1 of" in page
    assert not Judgment.objects.exists()


def test_someone_replaced_and_then_excluded_has_the_rest_judged_again(client, study):
    seat(client, study).judge(4)
    first = study.participants.first()
    assert replace(first).assignments.count() == 2
    exclude(first, "Careless")
    assert replace(first).assignments.count() == 4
    assert "gone to someone else" in seat(client, study).page()
