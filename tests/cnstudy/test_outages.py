"""What researchers, scripts and monitors are told of a full disk, or a database that is away."""

import gc
import os
import subprocess
import sys
from pathlib import Path
from queue import Empty

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db import connection
from django.test import Client
from django.urls import reverse
from kombu import Connection

from annotation.errors import InputError
from annotation.management.reporting import ReportCommand
from annotation.models import Claim
from annotation.tables.writing import write_table
from cnstudy import environment
from cnstudy.api.tokens import issue_token
from cnstudy.models import ApiToken
from cnstudy.serving import diagnosis
from cnstudy.serving.broker import Transport
from tests.factories import command, make_study, make_topic
from tests.outages import (
    Form,
    away,
    closed_port,
    full_disk,
    locked,
    no_writes,
    on_sqlite,
    read_only,
)
from tests.running import Site

outages = pytest.mark.parametrize("outage", [no_writes, away])


@pytest.fixture
def researcher(transactional_db, admin_user):
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    client.force_login(admin_user)
    return client


@outages
def test_a_researchers_form_can_be_sent_again(researcher, outage):
    url = reverse("api_tokens")
    data = Form(researcher.get(url).text).data | {"name": 'My "<b>" script'}
    with outage():
        reply = researcher.post(url, data)
        polled = researcher.post(url, data, headers={"HX-Request": "true"})
    assert (reply.status_code, polled.status_code, "<b>" in reply.text) == (503, 503, False)
    # interruptions.js shows the title, and the paragraph after it.
    assert '<h1 class="title">The d' in polled.text
    researcher.post(url, Form(reply.text).data)
    assert ApiToken.objects.get().name == 'My "<b>" script'


@on_sqlite
def test_a_change_whose_commit_failed_is_not_called_a_success(researcher):
    url = reverse("admin:auth_group_add")
    data = Form(researcher.get(url).text).data | {"name": "Readers"}
    with full_disk():
        assert researcher.post(url, data).status_code == 503
    assert "successfully" not in researcher.get("/admin/").text
    assert "successfully" in researcher.post(url, data, follow=True).text


def test_a_secret_or_a_file_is_asked_for_again(researcher):
    data = Form(researcher.get(reverse("api_tokens")).text).data
    data |= {"api_key": "sk-hush", "password1": "hush", "file": SimpleUploadedFile("a.csv", b"a")}
    with away():
        page = researcher.post(reverse("admin:agents_modelprofile_add"), data).text
    assert ("hush" in page, page.count('type="password"')) == (False, 2)
    assert "Choose a.csv again" in page


@outages
def test_a_login_that_cannot_be_kept_says_why(researcher, outage):
    client = Client(raise_request_exception=False)
    with outage():
        reply = client.post(reverse("admin:login"), {"username": "admin", "password": "password"})
    assert (reply.status_code, "tell them" in reply.text) == (503, True)


def test_an_upload_to_a_full_temporary_folder_says_why(researcher, settings):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 10
    url = reverse("api_tokens")
    data = Form(researcher.get(url).text).data | {"file": SimpleUploadedFile("a", b"a" * 99_999)}
    with full_disk():
        reply = researcher.post(url, data)
    assert reply.status_code == 503
    assert "The disk is full" in reply.text
    assert "Back button" in reply.text


@outages
def test_the_api_answers_503(researcher, admin_user, outage):
    token = {"Authorization": f"Token {issue_token(admin_user, 'script')}"}
    study = make_study(make_topic())
    with outage():
        reply = researcher.post(f"/api/v1/studies/{study.slug}/pause/", headers=token)
    assert (reply.status_code, reply["Retry-After"]) == (503, "30")
    assert reply.json()["detail"].startswith("The d")


def test_a_file_that_cannot_be_written_is_not_the_callers_fault(researcher, tmp_path, monkeypatch):
    def write(token):
        write_table(["text"], [], tmp_path / "texts.csv")

    monkeypatch.setattr("cnstudy.api.policies.holder_of", write)
    with full_disk():
        reply = researcher.get("/api/v1/topics/", headers={"Authorization": "Token any"})
    assert reply.status_code == 503


@pytest.mark.parametrize("outage", [full_disk, read_only, away])
def test_health_and_the_doctor_fail_until_it_is_over(transactional_db, client, outage):
    with outage():
        reply = client.get("/health/")
        findings = {finding.part: finding.verdict for finding in diagnosis.diagnose()}
    assert (reply.status_code, reply.json()["status"]) == (503, "error")
    assert reply.json()["cause"] in ("full_disk", "read_only", "away", "unreadable")
    assert "FAILED" in (findings["database"], findings["data folder"])
    assert client.get("/health/").json() == {"status": "ok", "database": True, "worker": False}


@on_sqlite
def test_health_fails_for_a_writer_that_is_stuck_and_for_no_other(transactional_db, client):
    make_topic()
    with locked():
        assert client.get("/health/").status_code == 200
        os.utime(f"{connection.settings_dict['NAME']}-wal", (0, 0))
        assert client.get("/health/").json()["cause"] == "busy"
    assert connection.cursor().execute("PRAGMA busy_timeout").fetchone() == (30_000,)


def test_home_is_warned_of_a_disk_that_is_full_or_nearly(transactional_db, monkeypatch):
    monkeypatch.setattr(diagnosis, "LITTLE_SPACE", 0)
    assert diagnosis.disk_warnings() == []
    with full_disk():
        assert [subject for subject, _ in diagnosis.disk_warnings()] == ["The disk is full"]
    monkeypatch.setattr(diagnosis, "LITTLE_SPACE", 10**20)
    assert [subject for subject, _ in diagnosis.disk_warnings()] == ["The disk is nearly full"]


@outages
def test_an_import_says_one_line_and_can_be_repeated(transactional_db, tmp_path, outage):
    make_topic(claims=1)
    (file := tmp_path / "claims.csv").write_text("id,text\na,One claim\nb,Another claim\n")
    with pytest.raises(CommandError, match=r"\AThe d[^\n]*\Z"), outage():
        command("import_claims", file, "--topic", "moon")
    assert Claim.objects.count() == 1
    command("import_claims", file, "--topic", "moon")
    assert Claim.objects.count() == 3


def test_a_report_that_does_not_fit_leaves_the_last_one(tmp_path):
    ReportCommand().write(b"The last one", tmp_path / "report.json")
    with pytest.raises(InputError, match="File too large"), full_disk(room=5):
        ReportCommand().write(b"A newer one", tmp_path / "report.json")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"The last one"]


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("room", [100, 1500, 4000])
def test_a_workbook_that_does_not_fit_leaves_nothing_open(tmp_path, room):
    with pytest.raises(InputError, match="File too large"), full_disk(room):
        write_table(["text"], [{"text": "words " * 20}] * 3, tmp_path / "texts.xlsx")
    gc.collect()
    assert list(tmp_path.iterdir()) == []


def test_a_first_start_on_a_full_disk_leaves_no_empty_key(tmp_path):
    site = Site(tmp_path)
    with full_disk():
        said = site.run("serve", "--port", 0, check=False).stderr
    assert said.startswith("Cannot keep the secret key")
    assert said.count("\n") == 1
    assert list((tmp_path / "data").iterdir()) == []


def test_djangos_own_commands_say_one_line_too(tmp_path):
    with closed_port() as port:
        site = Site(tmp_path, DATABASE_URL=f"postgres://lab:hush@127.0.0.1:{port}/lab")
        said = site.run("migrate", check=False).stderr
    assert said.startswith("The database does not answer.")
    assert said.count("\n") == 1
    assert "hush" not in said


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="This system has no /dev/full")
def test_output_that_does_not_fit_is_one_line(tmp_path, new_site):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "cnstudy", "load_topic", "everyday-myths"],
            env=new_site(tmp_path).environment,
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "The disk is full" in done.stderr


def test_postgresql_is_not_waited_for_long_unless_its_address_says_so(tmp_path, monkeypatch):
    for query, seconds in (("", 4), ("?connect_timeout=20", 20)):
        monkeypatch.setenv("DATABASE_URL", f"postgres://lab@127.0.0.1/lab{query}")
        assert environment.database(tmp_path)["OPTIONS"]["connect_timeout"] == seconds


def test_the_embedded_queue_survives_a_full_disk(tmp_path):
    folders = dict.fromkeys(("data_folder_in", "data_folder_out"), str(tmp_path))
    with Connection(transport=Transport, transport_options=folders) as link:
        channel = link.default_channel
        (tmp_path / "0_cut_short.work.msg").touch()
        channel._put("work", {"number": 1})
        with full_disk():
            with pytest.raises(OSError, match="too large"):
                channel._put("work", {"number": 2})
            assert channel._get("work") == {"number": 1}
        with pytest.raises(Empty):
            channel._get("work")
    assert list(tmp_path.iterdir()) == []
