import re
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.core.management import CommandError
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from cnstudy.api.tokens import holder_of, issue_token
from cnstudy.models import ApiToken, User
from tests.factories import command
from tests.forms import submit

NEW = "correct horse 9"
LIST = "admin:cnstudy_user_changelist"


@pytest.fixture
def nadia(db):
    return User.objects.create_user("nadia", password="old", is_staff=True)


def page_of(user, name="change"):
    return reverse(f"admin:cnstudy_user_{name}", args=[user.pk])


def log_in(password):
    return Client().post(reverse("admin:login"), {"username": "nadia", "password": password})


def lock_out():
    log_in("guess")
    AccessAttempt.objects.update(failures_since_start=10)
    assert log_in("old").status_code == 429


@pytest.mark.parametrize("route", ["superuser", "own", "command"])
def test_a_new_password_lifts_the_lockout(admin_client, nadia, monkeypatch, route):
    own = Client()
    own.force_login(nadia)
    lock_out()
    if route == "superuser":
        page = reverse("admin:auth_user_password_change", args=[nadia.pk])
        submit(admin_client, page, password1=NEW, password2=NEW)
    elif route == "own":
        page = reverse("admin:password_change")
        submit(own, page, old_password="old", new_password1=NEW, new_password2=NEW)
    else:
        monkeypatch.setattr("getpass.getpass", lambda prompt: NEW)
        command("changepassword", "nadia")
    assert log_in(NEW).status_code == 302


def test_a_lockout_shows_on_the_account_and_outlasts_other_edits(admin_client, nadia):
    lock_out()
    submit(admin_client, page_of(nadia), first_name="Nadia")
    for page in (page_of(nadia), reverse(LIST)):
        assert "Locked out" in admin_client.get(page).text
    assert User.objects.filter(first_name="Nadia").exists()
    admin_client.post(reverse("admin:user_unlock", args=[nadia.pk]))
    assert log_in("old").status_code == 302

    lock_out()
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert "Locked out" not in admin_client.get(page_of(nadia)).text


def test_the_login_and_lockout_pages_say_what_to_do_about_a_forgotten_password(client, nadia):
    lock_out()
    for page in (client.get(reverse("admin:login")).text, log_in("old").text):
        assert "cnstudy changepassword" in page
        assert "/static/cnstudy/pages.css" in page
    assert f'href="{reverse("admin:login")}"' in log_in("old").text


@pytest.mark.parametrize("field", ["is_superuser", "is_active", "is_staff"])
def test_the_last_superuser_cannot_step_down_until_there_is_another(
    admin_client, admin_user, field
):
    spare = User.objects.create_superuser("spare", password="x", is_active=False)
    assert "only superuser" in submit(admin_client, page_of(admin_user), **{field: ""}).text
    assert User.objects.filter(pk=admin_user.pk, **{field: True}).exists()
    User.objects.filter(pk=spare.pk).update(is_active=True)
    assert submit(admin_client, page_of(admin_user), **{field: ""}).status_code == 200
    assert User.objects.filter(pk=admin_user.pk, **{field: False}).exists()


def test_no_other_way_shuts_out_the_last_superuser(admin_client, admin_user):
    def act(action, *users):
        chosen = {"action": action, "_selected_action": [user.pk for user in users], "post": "yes"}
        return admin_client.post(reverse(LIST), chosen, follow=True)

    replies = [
        admin_client.post(page_of(admin_user, "delete"), {"post": "yes"}),
        act("delete_selected", admin_user),
        act("deactivate", admin_user),
    ]
    both = [admin_user, User.objects.create_superuser("spare", password="x")]
    replies += [act("delete_selected", *both), act("deactivate", *both)]
    assert ["only superuser" in reply.text for reply in replies] == [True] * 5
    assert User.objects.filter(is_active=True).count() == 2


def test_an_accounts_page_shows_its_topics_and_revokes_a_token(admin_client, nadia, topic):
    topic.memberships.create(user=nadia, role="researcher", can_spend=True)
    lost, kept = issue_token(nadia, "Lost laptop"), issue_token(nadia, "Server")
    page = admin_client.get(page_of(nadia)).text
    assert all(words in page for words in (topic.name, "may spend money", "Lost laptop"))
    revoke = re.search(r'action="([^"]*/revoke/)"', page)[1]
    assert "no longer works" in admin_client.post(revoke, follow=True).text
    assert "already revoked" in admin_client.post(revoke, follow=True).text
    assert (holder_of(lost), holder_of(kept)) == (None, nadia)


def test_only_a_superuser_reaches_anothers_tokens(nadia, staff_with):
    token, client = issue_token(nadia, "Server"), staff_with("change_user")
    pk, own = ApiToken.objects.get().pk, User.objects.latest("pk")
    for user in (nadia, own):
        client.post(reverse("admin:user_token_revoke", args=[user.pk, pk]))
    assert holder_of(token) == nadia


def test_reloading_makes_no_second_token(admin_client):
    page = reverse("api_tokens")
    reply = submit(admin_client, page, name="Notebook")
    assert reply.redirect_chain
    assert "cns_" in reply.text
    assert "cns_" not in admin_client.get(page).text + str(dict(admin_client.session))
    assert "already have a token" in admin_client.post(page, {"name": "Notebook"}).text
    assert ApiToken.objects.count() == 1


def test_a_deactivated_account_gets_no_token_that_could_not_work(nadia):
    User.objects.update(is_active=False)
    with pytest.raises(CommandError, match="deactivated"):
        command("create_token", "nadia")


def test_deleting_an_account_lists_the_losses_and_offers_deactivation(admin_client, nadia, topic):
    topic.memberships.create(user=nadia, role="owner")
    token, texts = issue_token(nadia, "Server"), topic.claims.first().texts
    texts.update(reviewed_by=nadia)
    chosen = {"action": "delete_selected", "_selected_action": [nadia.pk]}
    for reply in (
        admin_client.get(page_of(nadia, "delete")),
        admin_client.post(reverse(LIST), chosen),
    ):
        said = reply.text.split('id="content"')[1].lower()
        for words in (
            "api token",
            "membership",
            "who approved",
            "only owner",
            "deactivate instead",
        ):
            assert words in said
    reply = admin_client.post(reverse(LIST), chosen | {"action": "deactivate"}, follow=True)
    assert "Deactivated" in reply.text
    assert "only owner" in reply.text
    assert (holder_of(token), texts.first().reviewed_by) == (None, nadia)

    submit(admin_client, page_of(nadia, "delete"))
    assert not User.objects.filter(username="nadia").exists()


@pytest.mark.django_db(transaction=True)
def test_asking_whether_to_delete_an_account_takes_no_lock(admin_client, nadia):
    in_transaction = []

    def watch(execute, *given):
        in_transaction.append(connection.in_atomic_block)
        return execute(*given)

    with connection.execute_wrapper(watch):
        assert "nadia" in admin_client.get(page_of(nadia, "delete")).text
    assert set(in_transaction) == {False}
