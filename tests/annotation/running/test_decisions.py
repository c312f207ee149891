"""What a researcher changes while an experiment or a rating study runs."""

import io
from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from annotation.models import Allotment, Item, Rating, Response
from annotation.studies.monitoring import progress_of
from tests.annotation.running.pages import address
from tests.factories import command, make_study, record_answers
from tests.forms import fields_of, submit
from tests.scale_answers import record_pages
from tests.scale_studies import bare_experiment, bare_rating_study, topic_with_conditions


def notes(*arguments):
    said = io.StringIO()
    call_command(*map(str, arguments), stdout=io.StringIO(), stderr=said)
    return said.getvalue()


def test_an_exclusion_says_that_an_experiment_gives_both_results(moon, admin_client):
    study = bare_experiment(moon)
    person = record_pages(study.participants.first())
    decide = address(study, "decide", person.pk, "exclude")
    assert "gives both results" in admin_client.post(decide, {"reason": "x"}, follow=True).text
    decide = address(study, "decide", person.pk, "include")
    assert "Their responses count again" in admin_client.post(decide, follow=True).text
    assert "both results" in notes("annotator", "trial", 1, "exclude", "--reason", "x")


def test_a_replacement_gets_an_assignment_of_their_own_and_the_leaver_stays(moon):
    study = bare_experiment(moon, annotator_count=3)
    leaver = record_pages(study.participants.first(), 1)
    link = command("annotator", "trial", 1, "replace")
    newcomer = record_pages(study.participants.last())
    assert newcomer.token in link
    assert [one.allotment.number for one in (leaver, newcomer)] == [0, 1]
    assert leaver.responses.get().before is not None
    assert progress_of(study)[0].done_of_given == "1 of 3"
    for action, refusal in (("replace", "replaced already"), ("share-out", "Replace them instead")):
        with pytest.raises(CommandError, match=refusal):
            command("annotator", "trial", 1, action)


def test_deleting_someones_data_keeps_only_their_arm(moon):
    study = bare_experiment(moon, background_questions="Age")
    person = record_pages(study.participants.first(), background={"Age": "40"})
    command("annotator", "trial", 1, "delete-data")
    person.refresh_from_db()
    assert (person.background, Response.objects.count(), Allotment.objects.count()) == ({}, 0, 1)


def test_a_revoked_link_still_gives_the_debrief(moon, client):
    study = bare_experiment(moon)
    person = record_pages(study.participants.first(), 2)
    command("annotator", "trial", 1, "revoke")
    assert study.retired_links.get(token=person.token).participant == person


def test_added_participants_go_on_with_the_same_blocks(moon, admin_client):
    study = bare_experiment(moon, annotator_count=4)
    for person in study.participants.all():
        record_pages(person)
    page = address(study, "add_annotators")
    form = fields_of(admin_client.get(page).text) | {"more": 2}
    assert "Places added: 2." in admin_client.post(page, form, follow=True).text
    # A double click, or a second tab.
    assert "there are now 6" in admin_client.post(page, form, follow=True).text
    for person in study.participants.all():
        record_pages(person)
    study.refresh_from_db()
    assert study.annotator_count == 6
    assert set(Counter(study.allotments.values_list("arm")).values()) == {2}


def test_added_annotators_leave_the_shares_as_they_were_dealt(moon):
    study = bare_rating_study(moon)
    record_pages(study.participants.first())
    assert len(command("add_participants", "rated", "--more", 4).splitlines()) == 8
    for person in study.participants.all():
        record_pages(person)
    raters = Counter(text for text, _ in {*Rating.objects.values_list("text", "participant")})
    assert list(raters.values()) == [4] * 8


def test_additions_that_do_not_fit_name_the_way_out(moon, monkeypatch):
    bare_experiment(moon)
    bare_experiment(moon, "draft", opened=False)
    make_study(moon, "compared")
    monkeypatch.setattr("annotation.studies.scales.changes.MAX_ANNOTATORS", 8)
    refusals = {
        ("add_pairs", "trial", "--pairs-per-claim", 1): "add_participants",
        ("add_participants", "compared", "--more", 1): "add_pairs",
        ("add_participants", "draft", "--more", 1): "never opened",
        ("add_participants", "trial", "--more", 3): "from 1 to 2",
    }
    for line, refusal in refusals.items():
        with pytest.raises(CommandError, match=refusal):
            command(*line)


def test_withdrawing_an_arms_last_text_of_a_claim_says_that_every_arm_loses_it(db, admin_client):
    study = bare_experiment(topic_with_conditions(texts=1), claims_per_annotator=2)
    people = list(study.participants.all())
    for person in people[:3]:
        record_pages(person, 1)
    text = study.stimuli.first().text
    typed = {"claim": text.claim_id, "text": text.key, "reason": "Unkind"}
    page = submit(admin_client, address(study, "withdraw_text"), **typed).text
    assert "Pages taken out of queues: 1." in page
    assert "nobody gets that claim, in any arm" in page
    for person in people:
        record_pages(person)
    assert not Item.objects.filter(text=text, skipped=False).exists()
    assert not Response.objects.filter(participant__in=people[3:], claim=text.claim).exists()
    assert {row.state for row in progress_of(study)} == {"finished"}
    assert not any(row.flags or row.skips for row in progress_of(study))
    last = study.stimuli.last().text
    where = ["--topic", "moon", "--claim", last.claim.key, "--reason", "x"]
    assert "nothing to show a newcomer" in notes("withdraw_text", last.key, *where)


def test_people_of_either_kind_of_study_can_be_invited_to_the_other(moon, admin_client):
    record_answers(make_study(moon, "compared").participants.first())
    record_pages(bare_rating_study(moon).participants.first())
    for draft, source in (
        (bare_experiment(moon, "next", opened=False), "compared"),
        (make_study(moon, "again", opened=False), "rated"),
    ):
        page = f"{address(draft, 'invite')}?from={source}"
        shown = admin_client.get(page).text
        assert f"{source}/1" in shown
        assert f"{source}/2" not in shown
        assert ("no true control" in shown) == draft.is_experiment
        admin_client.post(page, {"annotator": "1"})
        assert draft.participants.first().pseudonym == f"{source}/1"
