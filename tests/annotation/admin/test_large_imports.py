"""A large file goes from its page to the worker, and comes to the same end as a small one."""

import os
import re
import stat
from datetime import timedelta
from html import unescape

import pytest
from django.urls import reverse
from django.utils import timezone

from agents.models import Post
from annotation.batches import writing
from annotation.imports.judgments import import_judgments
from annotation.imports.large import life_cycle
from annotation.imports.plans import stage
from annotation.models import CounterNarrative, LargeImport, Membership, Study, Task, Topic
from annotation.tasks import do_task
from cnstudy.api.tokens import issue_token
from cnstudy.models import User
from tests.annotation.admin.test_import_page import ImportPage
from tests.annotation.imports.test_storing import JUDGMENTS, after_each_batch
from tests.forms import fields_of

TEXTS = b"claim,text,colour\n" + b"".join(
    b"Owls see all.,%s,x\n" % text
    for text in (b"They need a litle light.", b"They hunt by ear.", b"Fog blinds them.")
)

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def uploads(monkeypatch, settings, tmp_path):
    monkeypatch.setattr(writing, "MANY_ROWS", 2)
    # No test commits, and no worker listens.
    monkeypatch.setattr(life_cycle, "transaction", _Committing)
    settings.DATA_DIR = tmp_path
    return lambda: list((tmp_path / "uploads").glob("*"))


class _Committing:
    atomic = staticmethod(life_cycle.transaction.atomic)
    on_commit = staticmethod(lambda action: action())


@pytest.fixture
def page(admin_client):
    return ImportPage(admin_client, topic="Owl myths", language="German")


def start(page, content=TEXTS):
    return page.send(content)["HX-Redirect"]


def work():
    do_task(Task.IMPORT, LargeImport.objects.latest("pk").pk)


def read(client, url, **posted):
    response = client.post(url, posted, follow=True) if posted else client.get(url, follow=True)
    return unescape(response.text)


def test_a_large_file_is_previewed_by_its_first_rows_and_imported_by_the_worker(page, uploads):
    preview = page.preview(TEXTS + b"Owls see all.,#REF!,x\n")
    assert "only its first rows were read" in preview
    assert "creates a new topic, <strong" in preview
    assert "They hunt by ear." in preview
    assert "Fog" not in preview
    assert "#REF!" not in preview
    assert not uploads()

    url = start(page)
    [file] = uploads()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "No worker is running" in read(page.client, url)
    assert url in read(page.client, page.url)
    assert url in read(page.client, reverse("admin:index"))
    assert not Topic.objects.exists()

    work()
    assert not uploads()
    assert not Task.objects.exists()
    assert page.client.get(url, headers={"HX-Request": "true"})["HX-Redirect"] == url
    for _tab in range(2):
        assert "Texts added: 3. Already there: 0." in read(page.client, url)
    assert url not in read(page.client, page.url)
    assert Membership.objects.values_list("topic__name", "topic__language", "role").get() == (
        "Owl myths",
        "de",
        "owner",
    )


def test_warnings_and_errors_are_those_of_a_small_file(page, uploads, monkeypatch):
    faulty = TEXTS + b"Owls see all.,#REF!,x\n"
    url = start(page, faulty)
    work()
    failure = read(page.client, url)
    assert "Nothing was saved" in failure
    assert not uploads()
    assert not Topic._base_manager.exists()
    page.shown = {}
    url = start(page)
    work()
    assert "not known and were left out: 'colour'" in read(page.client, url)
    monkeypatch.setattr(writing, "MANY_ROWS", 100)
    error = "Row 5, column 'text', value '#REF!': a spreadsheet put this error"
    assert error in failure
    assert error in page.preview(faulty)


def test_a_double_click_starts_one_import(page, uploads):
    assert start(page) == start(page)
    assert len(uploads()) == Task.objects.count() == 1


def test_only_its_uploader_sees_or_cancels_it(page, client):
    url = start(page)
    client.force_login(User.objects.create(username="other", is_staff=True, is_superuser=True))
    assert client.get(url).status_code == client.post(url, {"cancel": "yes"}).status_code == 404
    assert url not in read(client, page.url)
    assert page.client.get(f"{page.url}?import=%C2%B2").status_code == 404


def test_cancelling_between_batches_leaves_nothing(admin_client, uploads, monkeypatch):
    url = start(ImportPage(admin_client, "import_judgments", study="First wave"), JUDGMENTS)
    add, shown = stage.Stage.add, []

    def add_and_cancel(self, rows, under):
        add(self, rows, under)
        if under == "study" and not shown:
            shown.extend([read(admin_client, url), read(admin_client, url, cancel="yes")])

    monkeypatch.setattr(stage.Stage, "add", add_and_cancel)
    work()
    assert "The import was cancelled" in shown[1]
    assert re.search(r"Storing the file: [1-9]\d%", shown[0])
    do_task(Task.DISCARD, Topic._base_manager.get(staging=True).pk)
    assert not (uploads())
    assert not (Topic._base_manager.exists())
    assert not (Task.objects.exists())
    start(ImportPage(admin_client, "import_judgments", study="First wave"), JUDGMENTS)
    work()
    assert Study.objects.values_list("slug", "name").get() == ("first-wave", "First wave")


def test_cancelling_too_late_says_so(page):
    url = start(page)
    work()
    assert "already finished" in read(page.client, url, cancel="yes")
    assert CounterNarrative.objects.count() == 3


@pytest.mark.parametrize(("choice", "count"), [("yes", 3), ("no", 4)])
def test_a_corrected_copy_stops_to_ask(page, uploads, choice, count):
    start(page)
    work()
    url = start(page, TEXTS.replace(b"litle", b"little"))
    work()
    question = page.client.get(url).text
    assert "<del>litle</del>" in question
    assert uploads()
    assert "Choose whether to update" in read(page.client, url, **fields_of(question))
    # What was chosen holds only for what was shown.
    CounterNarrative.objects.filter(key="1").update(text="They need a litle light!")
    page.client.post(url, fields_of(question) | {"update": choice})
    work()
    assert not CounterNarrative.objects.filter(text__contains="little")
    page.client.post(url, fields_of(page.client.get(url).text) | {"update": choice})
    work()
    assert CounterNarrative.objects.filter(text__contains="little")
    assert not uploads()
    assert CounterNarrative.objects.count() == count


def test_posts_leave_no_handle_behind(admin_client, topic, uploads):
    page = ImportPage(admin_client, "upload_posts", f"?topic={topic.slug}")
    posts = b"author,text\nann,Ask skywatch about owls\nbo,Owls see all\nskywatch,So they do\n"
    assert "skywatch" not in page.preview(posts)
    url = start(page, posts)
    work()
    assert "3 posts by 3 named authors" in read(admin_client, url)
    assert "skywatch" not in str([*Post.objects.values(), *LargeImport.objects.values()])
    assert not uploads()


def test_rights_are_asked_again_when_the_worker_starts(topic, staff_with):
    page = ImportPage(staff_with("add_counternarrative"), topic=topic.slug)
    start(page)
    topic.memberships.all().delete()
    work()
    assert "you may not add this to it" in LargeImport.objects.get().outcome["errors"][0]
    assert not CounterNarrative.objects.filter(text__contains="Fog")


def test_an_unforeseen_failure_is_shown_and_its_file_deleted(page, uploads, monkeypatch):
    url = start(page)
    after_each_batch(monkeypatch, lambda: 1 / 0)
    work()
    assert "The import failed: ZeroDivisionError" in read(page.client, url)
    assert not (uploads())
    assert not (Topic._base_manager.exists())
    assert not (Task.objects.exists())


def test_abandoned_and_stray_files_are_deleted(page, uploads):
    url = start(page)
    [file] = uploads()
    stray, fresh = file.with_name("stray"), file.with_name("fresh")
    for each in (stray, fresh):
        each.touch()
    for each in (stray, file):
        os.utime(each, (0, 0))
    life_cycle.tidy()
    assert set(uploads()) == {file, fresh}
    LargeImport.objects.update(changed_at=timezone.now() - timedelta(hours=25))
    assert "waited a day for a worker" in read(page.client, url)
    assert uploads() == [fresh]


def test_a_superusers_lists_show_nothing_between_batches(admin_client, topic, monkeypatch):
    lists = ["claim", "counternarrative", "study", "topic"]
    headers = {"Authorization": f"Token {issue_token(User.objects.get(), 'tests')}"}

    def shown():
        pages = [admin_client.get(reverse(f"admin:annotation_{name}_changelist")) for name in lists]
        names = "claims", "texts", "participants", "judgments"
        answers = [admin_client.get(f"/api/v1/{name}/", headers=headers) for name in names]
        counts = [page.context["cl"].result_count for page in pages]
        return counts + [len(answer.json()["results"]) for answer in answers]

    before, staged = shown(), []
    publish = stage.Stage.publish
    monkeypatch.setattr(stage.Stage, "publish", lambda it: (staged.append(shown()), publish(it)))
    import_judgments(JUDGMENTS, "j.csv", "new", topic.slug)
    assert staged == [before]
    assert shown()[-1] == 12
