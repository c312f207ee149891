"""A pasted key goes to its own address, and nowhere else."""

import io
import logging
import zipfile

import pytest
from django.contrib.admin.models import LogEntry
from django.core import serializers
from django.core.management import CommandError
from django.urls import reverse

from agents.models import Call, ModelProfile, Run, StoredKey
from agents.runs import control
from agents.tasks import advance_run
from agents.workers import report_in
from tests.agents.runs.driving import SMALL, refine
from tests.cnstudy.lab import member
from tests.factories import command
from tests.forms import submit
from tests.loopback import Fault, Loopback, valid_answer
from tests.tabs import Tab

KEY, NEW_KEY = "sk-made-up-Zq7wXv31LmNo", "sk-another-Hj5tRb82KcYe"
ADD = reverse("admin:agents_modelprofile_add")
ONE_ROUND = (*SMALL, "--iterations", 1, "--no-confirm")
HTMX = {"HX-Request": "true"}


def page_of(profile):
    return reverse("admin:agents_modelprofile_change", args=[profile.pk])


def keys_seen(server):
    sent = (call.headers.get("authorization", "") for call in server.calls)
    return {each.removeprefix("Bearer ") for each in sent}


def pasted_key():
    key = ModelProfile.objects.get(name="own").settings().key
    return key and key.get_secret_value()


@pytest.fixture
def server():
    with Loopback(valid_answer) as server:
        yield server


@pytest.fixture
def elsewhere():
    with Loopback(valid_answer) as server:
        yield server


@pytest.fixture
def typed(server):
    return {"name": "own", "provider": "openai-compatible", "model_id": "m", "base_url": server.url}


@pytest.fixture
def own(admin_client, typed):
    submit(admin_client, ADD, **typed, api_key=f" {KEY} ")
    return ModelProfile.objects.get(name="own")


def test_the_key_reaches_the_server_and_nothing_that_is_kept_or_shown(
    moon, own, server, admin_client, caplog, tmp_path
):
    caplog.set_level(logging.INFO)
    run = refine(*ONE_ROUND, model="own")
    server.answer = lambda call: Fault(401, f"Incorrect API key: {KEY}")
    with pytest.raises(CommandError, match="pasted key was refused") as refused:
        refine(*ONE_ROUND, model="own")
    assert keys_seen(server) == {KEY}

    report_in()
    command("backup", tmp_path / "lab.zip")
    with zipfile.ZipFile(io.BytesIO((tmp_path / "lab.zip").read_bytes())) as archive:
        backup = b"".join(map(archive.read, archive.namelist())).decode()
    pages = [
        page_of(own),
        reverse("admin:index"),
        reverse("admin:agents_modelprofile_changelist"),
        reverse("admin:agents_modelprofile_history", args=[own.pk]),
        *(reverse("admin:run", args=[each.pk]) for each in Run.objects.all()),
    ]
    replies = [admin_client.get(page) for page in pages]
    replies.append(member("olive", (moon, "owner", "can_see_sensitive")).get("/api/v1/runs/"))
    assert {reply.status_code for reply in replies} == {200}
    rows = [row for table in (Run, Call, LogEntry, ModelProfile) for row in table.objects.all()]
    doctor = command("doctor")
    everything = "".join(
        [
            *(reply.text for reply in replies),
            backup,
            doctor,
            serializers.serialize("json", rows),
            command("run_report", run.pk, "--format", "json"),
            caplog.text,
            str(refused.value),
            repr(own.settings()),
        ]
    )
    encrypted = StoredKey.objects.get().encrypted
    assert server.url in backup
    assert "Pasted in the admin" in doctor
    assert KEY[-12:] not in everything + encrypted
    assert encrypted not in everything


def test_a_new_key_is_taken_up_with_no_restart(moon, own, server, admin_client, nudges):
    server.answer = lambda call: (
        valid_answer(call) if NEW_KEY in call.headers["authorization"] else Fault(401)
    )
    with pytest.raises(CommandError, match="refused"):
        refine(*ONE_ROUND, model="own")
    submit(admin_client, page_of(own), api_key=NEW_KEY)
    command("resume", Run.objects.get().pk, "--foreground")
    assert Run.objects.get().status == "done"


def test_a_key_stays_until_it_is_removed_and_then_the_variable_serves(
    own, server, admin_client, monkeypatch
):
    monkeypatch.setenv("LAB_KEY", NEW_KEY)
    submit(admin_client, page_of(own), key_env="LAB_KEY", base_url=f"{server.url}/")
    command("test_model", "own")
    assert keys_seen(server) == {KEY}
    server.calls.clear()
    assert "carry the key in LAB_KEY" in submit(admin_client, page_of(own), remove_key="on").text
    command("test_model", "own")
    assert (keys_seen(server), StoredKey.objects.count()) == ({NEW_KEY}, 0)


@pytest.mark.parametrize("change", [{"base_url": "http://127.0.0.1/b"}, {"provider": "ollama"}])
def test_another_address_or_provider_clears_the_key_by_any_route(own, admin_client, change):
    before = {name: getattr(own, name) for name in change}
    assert "The key of own was removed" in submit(admin_client, page_of(own), **change).text
    assert not StoredKey.objects.exists()

    submit(admin_client, page_of(own), **before, api_key=KEY)
    ModelProfile.objects.update(**change)
    assert pasted_key() is None
    ModelProfile.objects.update(**before)
    assert pasted_key() == KEY

    vars(own).update(change)
    own.save()
    assert (own.settings().key, StoredKey.objects.count()) == (None, 0)


def test_a_runs_old_address_does_not_get_the_new_key(
    moon, own, server, elsewhere, admin_client, nudges
):
    old, moved = (refine(*ONE_ROUND, model="own", foreground=False) for _ in range(2))
    submit(admin_client, page_of(own), base_url=elsewhere.url, api_key=NEW_KEY)
    control.resume(moved)
    advance_run(old.pk)
    advance_run(moved.pk)
    assert (keys_seen(server), keys_seen(elsewhere)) == ({""}, {NEW_KEY})


def test_a_test_sends_the_typed_key_or_the_saved_one_to_its_own_address(
    own, server, elsewhere, admin_client
):
    fields = Tab(admin_client, page_of(own)).fields

    def tried(**typed):
        url = reverse("admin:model_test", args=[own.pk])
        return admin_client.post(url, fields | typed, headers=HTMX).text

    assert "error" not in tried()
    assert keys_seen(server) == {KEY}
    elsewhere.answer = lambda call: Fault(401)
    assert "saved key was not sent" in tried(base_url=elsewhere.url)
    assert NEW_KEY not in tried(base_url=elsewhere.url, api_key=NEW_KEY)
    assert keys_seen(elsewhere) == {"", NEW_KEY}
    assert pasted_key() == KEY


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ({"api_key": KEY, "concurrency": "many"}, "Paste it again"),
        ({"api_key": f"Bearer {KEY}"}, "Paste the key alone"),
        ({"api_key": KEY * 200}, "at most 4096 characters"),
        ({"api_key": KEY, "provider": "rehearsal", "base_url": ""}, "takes no key"),
        ({"key_env": KEY}, "goes under API key"),
        ({"model_id": KEY}, "looks like a key"),
        ({"name": KEY}, "looks like a key"),
        ({"workspace": KEY}, "not its name or a key"),
        ({"base_url": f"http://127.0.0.1/v1?key={KEY}"}, "no credentials"),
    ],
)
def test_a_refused_form_never_repeats_the_key(admin_client, typed, mistake, words):
    page = submit(admin_client, ADD, **typed | mistake).text
    assert (words in page, KEY in page, ModelProfile.objects.count()) == (True, False, 0)


def test_a_key_is_not_saved_for_an_address_that_its_tab_never_showed(own, admin_client):
    older = Tab(admin_client, page_of(own))
    older.duplicate().save({"base_url": "http://127.0.0.1/other"})
    assert not older.save({"api_key": NEW_KEY}).saved
    assert ("Paste it again" in older.text, pasted_key()) == (True, None)
    own.delete()
    older.save({"api_key": NEW_KEY, "name": "typed name"})
    assert ("typed name" in older.text, NEW_KEY in older.text) == (True, False)


def test_only_a_superuser_pastes_or_removes_a_key(own, staff_with):
    client = staff_with("change_modelprofile")
    assert 'name="api_key"' not in client.get(page_of(own)).text
    submit(client, page_of(own), api_key=NEW_KEY, concurrency=2)
    submit(client, page_of(own), remove_key="on")
    assert (pasted_key(), ModelProfile.objects.get().concurrency) == (KEY, 2)


@pytest.mark.parametrize("cause", ["restore", "new secret key"])
def test_a_lost_key_is_asked_for_and_no_variable_stands_in(
    transactional_db, own, server, admin_client, admin_user, settings, tmp_path, monkeypatch, cause
):
    monkeypatch.setenv("LAB_KEY", NEW_KEY)
    ModelProfile.objects.update(key_env="LAB_KEY")
    if cause == "restore":
        command("backup", tmp_path / "lab.zip")
        command("restore", tmp_path / "lab.zip", "--replace")
    else:
        settings.SECRET_KEY = "another secret, as long as the first one was"
    admin_client.force_login(admin_user)
    for page in (page_of(own), reverse("admin:index")):
        assert "key must be pasted again" in admin_client.get(page).text
    with pytest.raises(CommandError, match="key of own"):
        command("doctor")
    with pytest.raises(CommandError, match="pasted again"):
        command("test_model", "own")
    assert server.calls == []
    assert "pasted again" not in submit(admin_client, page_of(own), api_key=KEY).text
    assert pasted_key() == KEY


def test_deleting_a_model_deletes_its_key(own, staff_with):
    client = staff_with("view_modelprofile", "delete_modelprofile")
    page = reverse("admin:agents_modelprofile_delete", args=[own.pk])
    assert "1 stored key" in client.get(page).text
    submit(client, page)
    assert (ModelProfile.objects.count(), StoredKey.objects.count()) == (0, 0)
