import re
from html import unescape

import pytest
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test import Client
from django.urls import reverse
from rest_framework.test import APIClient

from agents.material.posts.importing import import_posts
from agents.models import Panel, PostSet, Run
from annotation.admin import deleting as pages
from annotation.admin.holds.holders import WAIT
from annotation.batches import deleting, writing
from annotation.errors import InputError
from annotation.judging.answers import Answer, Outcome, save_answer
from annotation.judging.flow import give_consent
from annotation.judging.queue_sql import next_card
from annotation.models import Assignment, Claim, CounterNarrative, Study, Task, Topic
from annotation.models.topics import staging_topics
from annotation.studies.life_cycle import delete_study
from annotation.tasks import do_task
from cnstudy.api.material import TopicsViewSet
from tests.annotation.admin.addresses import url
from tests.cnstudy.lab import everything_stored, member
from tests.factories import command, make_study, make_topic

pytestmark = pytest.mark.usefixtures("db", "small_batches")


def work():
    for task in Task.objects.filter(kind=Task.DISCARD).order_by("pk"):
        do_task(task.kind, task.subject)
    assert not staging_topics().exists()
    connection.check_constraints()


def own_tables():
    stored = everything_stored().items()
    return {name: rows for name, rows in stored if name.startswith(("annotation", "agents"))}


def delete_all(client, model):
    address = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
    chosen = {"select_across": 1, "_selected_action": model.objects.first().pk}
    return client.post(address, {"action": "delete_selected", "post": "yes", **chosen}, follow=True)


def test_a_study_is_gone_at_once_and_its_rows_follow(admin_client, topic):
    before = own_tables()
    study = make_study(topic, check_pairs=1, enrolment="open")
    links = [
        reverse("join", args=[study.join_token]),
        reverse("judge", args=[study.participants.first().token]),
    ]
    assert [Client().get(link).status_code for link in links] == [200, 200]

    page = admin_client.post(reverse("admin:study_delete", args=[study.pk]), follow=True).text
    assert "Deleted Trial." in page
    assert Assignment._base_manager.exists()
    assert [Client().get(link).status_code for link in links] == [404, 404]
    assert not Study._base_manager.filter(slug="trial").exists()

    progress = unescape(re.search(r'hx-get="([^"]*clearing[^"]*)"', page)[1])
    assert "No worker is running" in admin_client.get(progress).text
    assert admin_client.get(progress.replace("of=", "of=1")).status_code == 404
    work()
    assert "have been cleared away" in admin_client.get(progress).text
    assert own_tables() == before


def test_a_small_study_goes_in_the_request(admin_client, topic, monkeypatch):
    monkeypatch.setattr(writing, "MANY_ROWS", 100)
    study = make_study(topic)
    page = admin_client.post(reverse("admin:study_delete", args=[study.pk]), follow=True).text
    assert "cleared away" not in page
    assert not Assignment._base_manager.exists()
    assert not Task.objects.exists()


def test_an_answer_on_its_way_to_a_deleted_study_is_not_acknowledged(topic):
    study = make_study(topic)
    person = study.participants.first()
    give_consent(person)
    card = next_card(person)
    delete_study(study)
    answer = Answer(dict.fromkeys(topic.kpis.values_list("pk", flat=True), "A"), seconds=1)
    assert save_answer(person, card, answer) is not Outcome.SAVED


def test_a_studys_own_texts_go_with_it_and_its_run_stays(topic):
    study = make_study(topic, opened=False)
    run = Run.objects.create(topic=topic, kind="validation", study=study, inputs={})
    for claim in topic.claims.all():
        text = claim.texts.create(key="own", text="Written for it.", drafted_for=study)
        run.text_checks.create(text=text, findings=[], rehearsal=True)
    delete_study(study)
    assert Run.objects.get().study_id is None
    assert not run.text_checks.exists()
    assert "Written for it." not in command("export_texts", "--topic", "moon")
    work()
    assert CounterNarrative._base_manager.count() == 12


def test_a_notice_goes_with_the_last_study_that_shows_it(topic):
    going, kept = (make_study(topic, slug, check_pairs=2) for slug in ("going", "kept"))
    delete_study(going)
    work()
    assert kept.pairs.filter(pair_type="check", second__claim__topic=topic).count() == 4
    delete_study(kept)
    work()
    assert CounterNarrative._base_manager.count() == 12


def test_what_a_deleted_study_holds_says_to_wait_and_can_be_edited(admin_client, admin_user, topic):
    study = make_study(topic, "zanzibar")
    text = study.pairs.first().first
    delete_study(study)
    for row in (text, text.claim, topic):
        page = admin_client.post(url(row, "delete"), {"post": "yes"}).text
        assert WAIT in page
        assert "zanzibar" not in page.lower()
    held = pages.consequences(topic.kpis.all(), admin_user)
    assert held.holders[0] == WAIT
    text.text = "Reworded."
    text.save()
    work()
    admin_client.post(url(topic, "delete"), {"post": "yes"})
    assert not Topic.objects.exists()


@pytest.mark.parametrize("many_rows", [1, 1000])
def test_a_hold_that_comes_after_the_page_stops_the_deletion(topic, monkeypatch, many_rows):
    make_study(topic)
    monkeypatch.setattr(writing, "MANY_ROWS", many_rows)
    before = everything_stored()
    for model in (Topic, Claim, CounterNarrative):
        with pytest.raises(InputError, match="Nothing was deleted"):
            deleting.delete(model.objects.all())
    assert everything_stored() == before


@pytest.mark.parametrize("model", [Topic, Claim, CounterNarrative, Panel, PostSet])
def test_rows_of_several_topics_are_hidden_and_end_as_a_small_deletion(admin_client, model):
    for slug in ("moon", "sun"):
        topic = make_topic(slug)
        topic.panels.create(name="Panel").personas.create(pseudonym="a", summary="Reads.")
        import_posts(b"text\nI saw the moon rise\nI saw the sun set\n", "p.csv", topic)
    expected = _after_djangos_deletion(model)

    page = delete_all(admin_client, model)
    assert "being cleared away" in page.text
    assert page.context["cl"].result_count == 0
    assert LogEntry.objects.count() == {CounterNarrative: 24, Claim: 4}.get(model, 2)
    assert model._base_manager.exists()
    work()
    assert own_tables() == expected


def _after_djangos_deletion(model):
    point = connection.savepoint()
    model.objects.all().delete()
    left = own_tables()
    connection.savepoint_rollback(point)
    return left


def test_an_owner_watches_their_only_topic_go_and_its_name_is_free(topic):
    owner = member("owner", (topic, "owner", "can_see_sensitive"))
    page = owner.post(url(topic, "delete"), {"post": "yes"}, follow=True).text
    progress = unescape(re.search(r'hx-get="([^"]*clearing[^"]*)"', page)[1])
    assert owner.get(progress).status_code == 200
    make_topic()
    work()
    assert Claim.objects.count() == 2


def test_one_text_past_the_limit_is_refused_with_the_way_out(admin_client, topic, monkeypatch):
    monkeypatch.setattr(deleting, "MAX_CHOSEN", 11)
    monkeypatch.setattr(pages, "MOST_LOGGED", 10)
    page = delete_all(admin_client, CounterNarrative).text
    assert "At most 11 texts can be deleted at a time" in page
    assert not LogEntry.objects.exists()
    CounterNarrative.objects.first().delete()
    delete_all(admin_client, CounterNarrative)
    assert LogEntry.objects.get().object_repr == "11 texts"


def test_a_delete_page_counts_outside_any_transaction(transactional_db, admin_client, monkeypatch):
    in_transaction, reach = [], pages.reach

    def watched(rows):
        in_transaction.append(connection.in_atomic_block)
        return reach(rows)

    monkeypatch.setattr(pages, "reach", watched)
    topic = make_topic()
    delete_all(admin_client, CounterNarrative)
    admin_client.post(url(topic, "delete"), {"post": "yes"})
    assert in_transaction == [False, False]
    assert not Topic.objects.exists()


def test_an_edit_that_was_on_its_way_brings_no_deleted_topic_back(topic, admin_user, monkeypatch):
    def read_then_delete(view):
        row = really(view)
        deleting.delete(Topic.objects.all())
        return row

    api, really = APIClient(), TopicsViewSet.to_change
    api.force_authenticate(admin_user)
    monkeypatch.setattr(TopicsViewSet, "to_change", read_then_delete)
    assert api.patch("/api/v1/topics/moon/", {"name": "Luna"}, format="json").status_code == 404
    assert not Topic.objects.filter(name="Luna").exists()
