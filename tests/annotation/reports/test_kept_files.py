"""Beside a worker, the web server only hands out what that has made."""

import errno
import html
import io
import re
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.db import connection
from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from openpyxl import load_workbook

from analysis.report import ReportBuilder
from annotation.admin.studies import files
from annotation.errors import Crowded
from annotation.judging.flow import withdraw
from annotation.models import Judgment, Study, Task
from annotation.reports import downloads, store
from annotation.reports.kept_files import orders
from annotation.tables import writing
from annotation.worker import tasks
from cnstudy.api.tokens import issue_token
from tests.annotation.admin.test_report_page import link, page_url, poll_url
from tests.annotation.worker.driving import Worker
from tests.factories import make_study, make_topic, record_answers

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.postgresql]
BROWSER, POLL = {"Accept": "text/html,*/*"}, {"HX-Request": "true"}
METHODS = "Methods paragraph (Text)"


@pytest.fixture
def worker(monkeypatch, settings, tmp_path, undrawn):
    """Fails the test if a section is computed or a file made in any other thread."""
    settings.DATA_DIR = tmp_path

    def on_worker_alone(function):
        def checked(*given, **named):
            if not threading.current_thread().name.startswith("worker"):
                pytest.fail("The web server did the work")
            return function(*given, **named)

        return checked

    monkeypatch.setattr(ReportBuilder, "compute", on_worker_alone(ReportBuilder.compute))
    monkeypatch.setattr(downloads, "document_file", on_worker_alone(downloads.document_file))
    return Worker(monkeypatch)


@pytest.fixture
def study():
    study = make_study(make_topic(claims=1), pairs_per_claim=6)
    for participant in study.participants.all():
        record_answers(participant, 1)
    return study


def opened(client, study):
    waiting = client.get(page_url(study)).text
    return client.get(client.get(poll_url(waiting))["HX-Redirect"]).text


def one_more(study):
    record_answers(study.participants.first(), 1)


def progress_url(page):
    return html.unescape(re.search(r'id="task-progress" hx-get="([^"]+)"', page)[1])


def test_a_browser_sees_progress_and_gets_its_page_s_zip_while_people_judge(
    admin_client, study, worker
):
    address = link(opened(admin_client, study), "All figures and tables (ZIP)")
    one_more(study)
    assert "rests on 9 judgments" in opened(admin_client, study)
    worker.busy, worker.asked = True, []
    pages = [admin_client.get(address, headers=BROWSER, follow=True).text for _ in range(3)]
    poll = progress_url(pages[0])
    assert "task-progress" in admin_client.get(poll, headers=POLL).text
    one_more(study)
    worker.catch_up()
    assert "The file is ready" in admin_client.get(poll, headers=POLL).text

    first = admin_client.get(poll, headers=BROWSER)
    assert first["Content-Disposition"] == 'attachment; filename="trial-report.zip"'
    content = first.getvalue()
    assert b"6 judgments" in zipfile.ZipFile(io.BytesIO(content)).read("methods.txt")
    assert admin_client.get(address).getvalue() == content
    assert worker.asked == [Task.FILE]


def test_a_script_gets_the_current_file_which_is_made_once_for_each_version(
    admin_client, admin_user, client, study, worker
):
    token = {"Authorization": f"Token {issue_token(admin_user, 'script')}"}

    def rankings():
        address = reverse("api-studies-report", args=[study.slug])
        return client.get(address, {"sections": "rankings"}, headers=token).json()["rankings"]

    first = rankings()
    assert (rankings(), worker.asked) == (first, [Task.FILE])
    one_more(study)
    assert len(rankings()) > len(first) > 0
    wrong = client.get(
        reverse("api-studies-report", args=[study.slug]) + "?sections=x", headers=token
    )
    assert (wrong.status_code, "rankings" in wrong.text) == (400, True)

    assert b"9 judgments" in admin_client.get(f"{page_url(study)}current/methods.txt").getvalue()
    for headers in ({}, BROWSER):
        assert (
            admin_client.get(f"{page_url(study)}current/x.csv", headers=headers).status_code == 404
        )
    archive = admin_client.get(reverse("admin:study_archive", args=[study.pk])).getvalue()
    assert b"9 judgments" in zipfile.ZipFile(io.BytesIO(archive)).read("methods.txt")


def test_waiting_requests_leave_threads_for_annotators(
    admin_client, admin_user, study, worker, caplog
):
    token = {"Authorization": f"Token {issue_token(admin_user, 'script')}"}
    worker.busy, address = True, f"{page_url(study)}current/methods.txt"
    with ExitStack() as others:
        for _ in range(tasks.MAX_WAITING):
            others.enter_context(tasks.waiting())
        refused = admin_client.get(address)
        assert (refused.status_code, refused["Retry-After"]) == (503, "5")
        api = admin_client.get(reverse("api-studies-report", args=[study.slug]), headers=token)
        assert (Crowded.MARK in refused, Crowded.MARK in api) == (True, True)
        assert "Service Unavailable" not in caplog.text
        assert "task-progress" in admin_client.get(address, headers=BROWSER, follow=True).text


def test_a_withdrawal_takes_the_files_and_their_makers_along(admin_client, study, worker, tmp_path):
    page = opened(admin_client, study)
    assert b"6 judgments" in admin_client.get(link(page, METHODS)).getvalue()
    one_more(study)
    opened(admin_client, study)
    worker.busy = True
    admin_client.get(link(page, "Report (HTML)"), headers=BROWSER)
    assert Task.objects.get().kind == Task.FILE

    withdraw(study.participants.first())
    assert not Task.objects.exists()
    assert not [path for path in tmp_path.glob("reports/**/*") if path.is_file()]
    assert admin_client.get(link(page, METHODS)).url == page_url(study)


def test_old_reports_and_files_go(admin_client, study, worker, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "EARLIER_KEPT", 1)
    links = []
    for _ in range(3):
        links.append(link(opened(admin_client, study), METHODS))
        one_more(study)
    assert [admin_client.get(each).status_code for each in links] == [302, 200, 200]
    orders.delete_old_files()
    assert len(list(tmp_path.glob("reports/*/files/*"))) == 3
    monkeypatch.setattr(orders, "KEPT", timedelta(0))
    orders.delete_old_files()
    assert [path.name for path in tmp_path.glob("reports/*/**/*.*")] == ["default.report"]


def test_a_long_table_comes_from_the_worker_or_says_why_not(
    admin_client, study, worker, monkeypatch, tmp_path
):
    address = reverse("admin:study_judgments", args=[study.pk])
    in_place = admin_client.get(address).getvalue()
    monkeypatch.setattr(files, "MAX_WRITTEN_IN_PLACE", 0)
    assert (admin_client.get(address).getvalue(), worker.asked) == (in_place, [Task.FILE])
    one_more(study)
    book = admin_client.get(address, {"format": "xlsx"}, headers=BROWSER).getvalue()
    assert len(list(load_workbook(io.BytesIO(book)).active.values)) == 1 + 9
    assert admin_client.get(address).getvalue().count(b"\n") == 1 + 9

    monkeypatch.setattr(writing, "MAX_ROWS", 1)
    refused = admin_client.get(address, {"format": "xlsx"}, headers=BROWSER, follow=True)
    assert "Use CSV instead" in refused.text
    refused = admin_client.get(address, {"format": "xlsx"})
    assert (refused.status_code, "Use CSV instead" in refused.text) == (400, True)

    def no_room(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(orders.os, "fsync", no_room)
    assert "The disk is full" in admin_client.get(address, headers=BROWSER, follow=True).text
    assert not list(tmp_path.glob("reports/**/*.part"))


@pytest.mark.parametrize(("most_rows", "status"), [(100, 200), (1, 400)])
def test_a_long_table_is_written_or_refused_while_people_judge(
    admin_client, study, worker, monkeypatch, most_rows, status
):
    """SQLite refuses a write by a connection that is still reading what others have changed."""

    def save():
        Study.objects.update(seed=F("seed") + 1)
        connection.close()

    def rows(study):
        for pk in Judgment.objects.values_list("pk", flat=True).iterator(2):
            with ThreadPoolExecutor(1) as annotator:
                annotator.submit(save).result()
            yield {"id": pk}

    monkeypatch.setitem(files.LONG_TABLES, "judgments", (["id"], rows))
    monkeypatch.setattr(files, "MAX_WRITTEN_IN_PLACE", 0)
    monkeypatch.setattr(orders, "NOTE_SECONDS", 0)
    monkeypatch.setattr(writing, "MAX_ROWS", most_rows)
    address = reverse("admin:study_judgments", args=[study.pk])
    assert admin_client.get(address, {"format": "xlsx"}).status_code == status


@pytest.mark.parametrize(
    ("error", "status"), [(OSError(errno.ENOSPC, "No space left"), 503), (KeyError("x"), 500)]
)
def test_a_script_is_not_blamed_for_an_outage_or_a_fault(
    admin_client, admin_user, study, worker, monkeypatch, error, status
):
    monkeypatch.setattr(orders.os, "fsync", Mock(side_effect=error))
    admin_client.raise_request_exception = False
    token = {"Authorization": f"Token {issue_token(admin_user, 'script')}"}
    api = reverse("api-studies-report", args=[study.slug]) + "?sections=rankings"
    for address in (api, f"{page_url(study)}current/methods.txt"):
        answer = admin_client.get(address, headers=token)
        assert (answer.status_code, "The disk is full" in answer.text) == (status, status == 503)


def test_a_file_with_no_room_is_tried_again_only_for_someone_who_waits(
    admin_client, study, worker, monkeypatch
):
    """Each attempt at one that is too large fills the disk, and annotators cannot save."""
    with monkeypatch.context() as patch:
        patch.setattr(orders.os, "fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
        page = admin_client.get(f"{page_url(study)}current/methods.txt", headers=BROWSER).url
    orders.delete_old_files()
    assert "The disk is full" in admin_client.get(page).text

    Task.objects.update(waiting_since=timezone.now() - tasks.AFTER_OUTAGE * 0.7)
    orders.delete_old_files()
    assert not Task.objects.exists()
    admin_client.get(page, headers=POLL)
    assert b"6 judgments" in admin_client.get(page).getvalue()


def test_the_pages_around_a_report_wait_for_the_worker_too(admin_client, study, worker):
    headline = reverse("admin:topic_study_results", args=[study.topic_id, study.pk])
    worker.busy = True
    poll = progress_url(admin_client.get(headline).text)
    waiting = admin_client.get(reverse("admin:library")).text
    ranking = html.unescape(re.search(r'id="ranking" hx-get="([^"]+)"', waiting)[1])
    one_more(study)
    worker.catch_up()
    one_more(study)
    assert 'class="card headline"' in admin_client.get(poll).text
    assert "Ranking this claim" not in admin_client.get(reverse("admin:library") + ranking).text
    assert worker.asked == [Task.FILE] * 2
