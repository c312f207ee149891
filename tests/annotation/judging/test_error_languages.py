"""An error on an annotator's address is in the language of the link's study, or the browser's."""

import re
import shutil
import time

import pytest
from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.db import OperationalError, ProgrammingError
from django.urls import reverse

from annotation.languages import shipped
from annotation.studies import participants
from annotation.studies.invites import preview_path
from annotation.studies.life_cycle import open_study
from annotation.studies.redrafting import redesign, return_to_draft
from tests.factories import make_study

DEAD, BUSY, FAILED, REVOKED = "הקישור לא עובד", "השרת עמוס", "משהו השתבש", "הקישור בוטל"
AWAY = "המחקר אינו זמין"


@pytest.fixture(autouse=True)
def catalogs(tmp_path, monkeypatch):
    """Its own, so that no test here rests on the wording of a shipped translation."""
    shutil.copy(shipped.FOLDER / "en.yaml", tmp_path)
    hebrew = (
        f"error: {{link_heading: {DEAD}, busy_heading: {BUSY}, failed_heading: {FAILED},"
        f" outage_heading: {AWAY}}}\n"
        f"notice: {{revoked: {REVOKED}}}"
    )
    (tmp_path / "he.yaml").write_text(hebrew, "utf-8")
    for name in ("de", "zh-Hans"):
        (tmp_path / f"{name}.yaml").write_text(f"error: {{link_heading: {name}}}")
    monkeypatch.setattr(shipped, "FOLDER", tmp_path)
    for cached in (shipped.catalog, shipped.shipped_languages):
        cached.cache_clear()
    yield
    for cached in (shipped.catalog, shipped.shipped_languages):
        cached.cache_clear()


@pytest.fixture
def study(topic, client):
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "de"
    client.raise_request_exception = False
    return make_study(topic, language="he", rehearsal=True, debrief="Secret")


def link_of(person):
    return reverse("judge", args=[person.token])


def heading(response, status):
    assert response.status_code == status
    assert "no-store" in response["Cache-Control"]
    words = re.search(r"<h1[^>]*>(.*)</h1>", response.text)[1]
    assert f"<title>{words}</title>" in response.text
    return words


def drop_place(person):
    return_to_draft(person.study)
    person.study.refresh_from_db()
    redesign(person.study, annotator_count=1)


def invite_another(person):
    earlier = make_study(person.study.topic, "earlier").participants.all()
    return_to_draft(person.study)
    participants.invite_again(person.study, earlier)


def uninvite(person):
    return_to_draft(person.study)
    participants.uninvite(person)


def renew_twice(person):
    participants.renew_link(person)
    participants.renew_link(person)


@pytest.mark.parametrize(
    "retire", [participants.revoke_link, renew_twice, drop_place, invite_another, uninvite]
)
def test_a_retired_link_gives_away_the_language_and_nothing_else(client, study, retire):
    person = study.participants.last()
    link = link_of(person)
    retire(person)
    mistyped = client.get("/judge/nothing/", headers={"Accept-Language": "he"})
    assert heading(mistyped, 404) == DEAD
    for reply in (client.get(link), client.post(link, {"consent": "yes"})):
        assert (reply.status_code, reply.text) == (404, mistyped.text)
    assert client.post(f"{link}withdraw/").text == mistyped.text
    assert REVOKED in client.post(link, {"assignment": 1}, headers={"HX-Request": "true"}).text
    assert not study.participants.exclude(consented_at=None, withdrawn_at=None).exists()


def test_a_crowds_old_links_are_in_its_language(client, topic):
    study = make_study(topic, language="he", enrolment="open")
    join = reverse("join", args=[study.join_token])
    own = client.post(join, {"consent": "yes"}).url
    return_to_draft(study)
    open_study(study)
    participants.set_join_link(study, working=False)
    assert [heading(client.get(link), 404) for link in (join, own)] == [DEAD, DEAD]
    assert "Prolific" not in client.get(join).text
    assert "Prolific" in client.get(join, {"PROLIFIC_PID": "p1"}).text


def test_an_expired_preview_is_in_its_language_and_a_forged_one_is_not(client, study, monkeypatch):
    with monkeypatch.context() as patch:
        long_ago = time.time() - 8 * 24 * 3600
        patch.setattr("time.time", lambda: long_ago)
        link = preview_path(study)
    assert heading(client.get(link), 404) == DEAD
    assert heading(client.get(f"/preview/{study.pk}.a.b/"), 404) == "de"


@pytest.mark.parametrize("ending", ["/).", ".", ")", "/more/"])
def test_a_link_that_a_mail_program_mangled_is_in_its_language(client, study, ending):
    link = link_of(study.participants.first()).rstrip("/") + ending
    assert heading(client.get(link), 404) == DEAD


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (SuspiciousOperation(), 400, DEAD),
        (PermissionDenied(), 403, DEAD),
        (ValueError(), 500, FAILED),
        (OperationalError("database is locked"), 503, BUSY),
    ],
)
def test_a_failed_request_is_in_the_studys_language(
    client, study, monkeypatch, error, status, words
):
    def fail(token):
        raise error

    monkeypatch.setattr("annotation.judging.queue_sql.holder", fail)
    reply = client.get(link_of(study.participants.first()))
    assert heading(reply, status) == words
    assert '<html lang="he" dir="rtl">' in reply.text


def test_a_wrong_method_gets_a_page(client, study):
    reply = client.put(link_of(study.participants.first()))
    assert (heading(reply, 405), reply["Allow"]) == (FAILED, "GET, HEAD, POST")


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (ProgrammingError("no such table"), 500, FAILED),
        (OperationalError("it is gone"), 503, AWAY),
        (OperationalError("it is locked"), 503, BUSY),
    ],
)
def test_without_the_database_the_browser_decides(client, study, monkeypatch, error, status, words):
    def fail(*_):
        raise error

    link = link_of(study.participants.first())
    with monkeypatch.context() as patch:
        patch.setattr("django.db.backends.utils.CursorWrapper.execute", fail)
        reply = client.get(link, headers={"Accept-Language": "he-IL,en;q=0.5"})
    assert heading(reply, status) == words


@pytest.mark.parametrize(
    ("accepted", "language"),
    [
        ("nl,de-AT;q=0.8,en;q=0.5", "de"),
        ("en;q=0.3,he;q=0.9", "he"),
        ("en-GB,de;q=0.9", "en"),
        ("zh-CN", "zh-Hans"),
        ("zh-TW", "en"),
        ("de;q=0", "en"),
        ("*", "en"),
        ("<b>;q=x", "en"),
        ("", "en"),
    ],
)
def test_a_mistyped_link_is_in_the_browsers_language(client, db, accepted, language):
    for link in ("/judge/nothing/", "/jud"):
        page = client.get(link, headers={"Accept-Language": accepted}).text
        assert f'<html lang="{language}"' in page
