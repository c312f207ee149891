from html import unescape

import pytest
from django.urls import reverse

from agents.models import ModelProfile
from cnstudy.models import User
from tests.cnstudy.lab import member
from tests.factories import make_study, make_topic


@pytest.fixture(autouse=True)
def people(topic, admin_user):
    User.objects.update(email="")
    member("olive", (topic, "owner"))
    member("stranger", (make_topic("sun"), "owner", "can_spend"))


def refusal(response):
    assert response.status_code == 403
    assert "stranger" not in response.text
    return unescape(response.text)


def test_a_viewer_is_told_the_right_the_role_and_the_owner(topic):
    study, client = make_study(topic), member("val", (topic, "viewer"))
    said = refusal(client.get(reverse("admin:study_settings", args=[study.pk])))
    assert f"the right to change studies in {topic}" in said
    assert "role Researcher" in said
    assert f"Ask an owner of {topic}: olive." in said


def test_whoever_may_not_stop_a_studys_writing_is_told_whom_to_ask(topic):
    study, client = make_study(topic, opened=False), member("rae", (topic, "researcher"))
    topic.studies.update(status="building")
    said = client.post(reverse("admin:study_delete", args=[study.pk]), follow=True).text
    assert "the right to spend money" in said
    assert "Ask a superuser: admin." in said
    assert topic.studies.exists()


def test_only_those_who_can_grant_spending_are_named(topic):
    ModelProfile.objects.create(name="dry", provider="rehearsal", concurrency=1)
    client = member("rae", (topic, "researcher"))
    launch = reverse("admin:run_launch", args=["pilot"]) + "?topic=moon"
    said = refusal(client.get(launch))
    assert "the right to spend money" in said
    assert "Ask a superuser: admin." in said
    topic.memberships.filter(role="owner").update(can_spend=True)
    assert ": olive." in refusal(client.get(launch))
    User.objects.filter(username="olive").update(is_active=False)
    assert "olive" not in refusal(client.get(launch))


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("annotation_claim_add", "add claims, which comes with the role Researcher. Ask an owner"),
        ("agents_panel_changelist", "see personas, posts, refined prompts and raw calls. Ask an"),
        ("agents_modelprofile_add", "add models. Ask a superuser: admin."),
        ("cnstudy_user_changelist", "see users. Ask a superuser: admin."),
    ],
)
def test_djangos_own_pages_name_the_right_too(topic, page, words):
    assert words in refusal(member("val", (topic, "viewer")).get(reverse(f"admin:{page}")))


def test_a_right_held_in_another_topic_is_named_as_missing_in_this_one(topic):
    other = make_topic("star")
    client = member("val", (topic, "viewer"), (other, "owner", "can_see_sensitive"))
    panel, claim = topic.panels.create(name="Readers"), topic.claims.first()
    page = reverse("admin:agents_panel_change", args=[panel.pk])
    assert f"raw calls in {topic}. Ask an owner of {topic}: olive." in refusal(client.get(page))
    page = reverse("admin:annotation_claim_delete", args=[claim.pk])
    assert f"delete claims in {topic}" in refusal(client.get(page))
    chosen = {"action": "delete_selected", "_selected_action": [claim.pk]}
    said = refusal(client.post(reverse("admin:annotation_claim_changelist"), chosen))
    assert f"delete claims in {topic}" in said


def test_an_outsider_learns_neither_the_topic_nor_its_owners(topic):
    study, client = make_study(topic), member("nobody")
    said = refusal(client.get(reverse("admin:study", args=[study.pk])))
    assert "Ask a superuser: admin." in said
    assert "olive" not in said
    assert topic.name not in said
    assert "Ask a superuser: admin." in client.get(reverse("admin:index")).text


def test_a_page_that_is_shut_to_everyone_blames_no_right(admin_client):
    said = refusal(admin_client.get(reverse("admin:agents_call_add")))
    assert "No account can do that" in said


def test_the_api_names_the_right_too(topic):
    client, claim = member("val", (topic, "viewer")), topic.claims.first()
    reply = client.patch(f"/api/v1/claims/{claim.pk}/", {}, content_type="application/json")
    assert f"change claims in {topic}" in refusal(reply)
    assert reply.json()["detail"].endswith(": olive.")
