import pytest
from django.db import ProgrammingError
from django.test import Client
from django.urls import reverse

from tests.factories import make_study

HOME = 'href="/admin/"'


def styled(response, status):
    assert response.status_code == status
    assert "/static/cnstudy/" in response.text
    return response.text


@pytest.mark.parametrize("address", ["/admin/nothing/", "/admin/annotation/study/99/", "/nothing"])
def test_a_missing_page_leads_a_researcher_home(admin_client, address):
    assert HOME in styled(admin_client.get(address), 404)


@pytest.mark.parametrize("address", ["/judge/", "/judge/abc/).", "/jud", "/join/a b/"])
def test_a_mangled_link_does_not_lead_an_annotator_to_the_admin(client, db, address):
    page = styled(client.get(address), 404)
    assert "ask the researcher" in page
    assert "/admin" not in page


def test_a_wrong_address_in_the_api_answers_in_json(client):
    reply = client.get("/api/v1/nothing/")
    assert (reply.status_code, "/api/docs/" in reply.json()["detail"]) == (404, True)


def test_a_form_from_before_a_login_says_how_to_keep_what_was_typed(admin_user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin_user)
    page = styled(client.post(reverse("api_tokens"), {"name": "x"}), 403)
    assert "copy what you typed" in page
    assert HOME in page


def test_an_address_that_cannot_be_used_leads_home(admin_client):
    reply = admin_client.get(reverse("admin:annotation_study_changelist"), {"seed__gt": 1})
    assert HOME in styled(reply, 400)


def test_a_button_pressed_after_the_login_ran_out_says_that_nothing_was_done(admin_client, topic):
    # The login page leads on to the button's address, as a GET.
    reply = admin_client.get(reverse("admin:topic_member_remove", args=[topic.pk, 1]))
    assert "Nothing was done" in styled(reply, 405)


def test_a_crash_page_needs_no_database_and_leads_each_back_to_their_own_place(
    admin_client, topic, monkeypatch
):
    def fail(*_):
        raise ProgrammingError("no such table")

    link = reverse("judge", args=[make_study(topic).participants.first().token])
    admin_client.raise_request_exception = False
    with monkeypatch.context() as patch:
        patch.setattr("django.db.backends.utils.CursorWrapper.execute", fail)
        researcher, annotator = admin_client.get("/admin/"), admin_client.get(link)
    assert HOME in styled(researcher, 500)
    assert f'href="{link}"' in styled(annotator, 500)
    assert "/admin" not in annotator.text
    # judging.js keeps the answers on screen only for a reply without this.
    assert "X-Cnstudy" not in annotator.headers
