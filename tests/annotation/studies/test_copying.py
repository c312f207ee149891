"""A second wave has the first one's settings, and pairs, order and sides of its own."""

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotation.errors import InputError
from annotation.exports.rows import assignment_rows
from annotation.models import CounterNarrative, Study
from annotation.studies.life_cycle import DESIGN, SETTINGS, delete_study, open_study
from tests.annotation.allocation.test_offers import ready_made
from tests.cnstudy.lab import member
from tests.factories import command, make_study, record_answers
from tests.forms import submit

NEW = reverse("admin:study_new")


def url(name, study):
    return reverse(f"admin:{name}", args=[study.pk])


def settings_of(study):
    same = set(DESIGN + SETTINGS) - {"name", "seed"}
    asked = [question.kpi for question in study.questions.all()]
    return {name: getattr(study, name) for name in same}, list(study.claims.all()), asked


@pytest.mark.parametrize("route", ["page", "command", "api"])
def test_a_copy_is_a_draft_with_the_same_settings_and_a_new_seed(admin_client, topic, route):
    first = make_study(topic, instructions="Read both.", allocation="shared", check_pairs=1)
    topic.claims.create(key="3", text="Not in the study.")
    record_answers(first.participants.first(), 1)
    if route == "page":
        submit(admin_client, url("study_copy", first), name="Wave 2")
    elif route == "command":
        assert len(command("copy_study", "trial", "wave-2").split()) == 2
    else:
        options = {"data": {"name": "Wave 2"}, "content_type": "application/json"}
        api = member("rae", (topic, "researcher"))
        assert api.post("/api/v1/studies/trial/copy/", **options).status_code == 201
    copy = Study.objects.get(slug="wave-2")
    assert (copy.status, copy.opened_at) == ("draft", None)
    assert settings_of(copy) == settings_of(first)
    assert copy.join_token != first.join_token
    rows, copied = (list(assignment_rows(study)) for study in (first, copy))
    assert len(rows) == len(copied)
    assert rows != copied


def test_ready_made_pairs_are_copied_without_the_checks(topic):
    first = ready_made(topic, allocation="overlap", check_pairs=1)
    first.pairs.update(kpi=topic.kpis.first(), pair_type="high", note="n")
    first.pairs.update(gold=first.pairs.first().first)
    fields = "first", "second", "kpi", "pair_type", "gold", "note"
    made = set(first.pairs.values_list(*fields))
    open_study(first)
    command("copy_study", "ready", "again")
    copy = Study.objects.get(slug="again")
    assert (copy.kind, set(copy.pairs.values_list(*fields))) == ("pairs", made)
    open_study(copy)
    assert copy.participants.first().assignments.count() == 4


def test_a_study_whose_texts_a_copy_uses_names_it_when_deleted(admin_client, topic):
    first = ready_made(topic)
    CounterNarrative.objects.update(drafted_for=first)
    command("copy_study", "ready", "again")
    page = admin_client.post(url("study_delete", first)).text
    assert f'{url("study", Study.objects.get(slug="again"))}">again</a>' in page
    with pytest.raises(InputError, match="“again” uses texts"):
        delete_study(first)
    assert Study.objects.count() == 2


def test_a_design_that_no_longer_works_is_copied_to_be_edited(admin_client, topic):
    first = make_study(topic, pairs_per_claim=7)
    CounterNarrative.objects.filter(key="1").update(status="rejected")
    assert "would work: 5 pairs per claim" in submit(admin_client, url("study_copy", first)).text
    assert Study.objects.filter(status="draft").count() == 1


@pytest.mark.parametrize(
    ("change", "new", "cause"),
    [
        ({}, "trial", "already exists"),
        ({}, "wave 2", "cannot be a study's short name"),
        ({"kind": "imported"}, "new", "no design to copy"),
        ({"status": "building"}, "new", "are unfinished"),
    ],
)
def test_a_refused_copy_writes_nothing(topic, change, new, cause):
    make_study(topic)
    Study.objects.update(**change)
    with pytest.raises(CommandError, match=cause):
        command("copy_study", "trial", new)
    assert Study.objects.count() == 1


def test_the_admin_gives_each_new_study_its_own_seed_and_commands_do_not(admin_client, topic):
    for _ in range(2):
        submit(admin_client, NEW)
    first, second = (list(assignment_rows(study)) for study in Study.objects.all())
    assert first != second
    command("create_study", "c", "--topic", "moon", "--annotators", 1, "--pairs-per-claim", 1)
    assert Study.objects.get(slug="c").seed == 0


def test_the_short_name_follows_a_name_in_any_script(admin_client, topic):
    names = ["Étude n° 1", "Пилот 2", "研究", "研究"]
    for name in names:
        submit(admin_client, NEW, name=name)
    studies = Study.objects.order_by("pk")
    assert [study.name for study in studies] == names
    assert all(study.slug.isascii() and study.slug[0].isalpha() for study in studies)
    submit(admin_client, url("study_design", studies[0]), name="Second thoughts", slug="")
    assert studies.all()[0].slug == "second-thoughts"


@pytest.mark.parametrize(
    ("page", "opened"),
    [("design", False), ("allocation", False), ("add_pairs", True), ("withdraw_text", True)],
)
def test_lists_of_claims_name_their_topic(admin_client, topic, page, opened):
    study = make_study(topic, opened=opened)
    text = admin_client.get(url(f"study_{page}", study)).text
    assert "Claims of Moon" in text or "Claim of Moon" in text
