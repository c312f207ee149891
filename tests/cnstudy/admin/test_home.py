import errno
import re

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from agents.kinds.safety.inputs import SafetyInputs
from agents.models import Run
from agents.workers import report_in
from annotation.models import CounterNarrative
from annotation.studies.life_cycle import close_study, pause_study
from annotation.studies.participants import exclude
from cnstudy.admin.notices import LISTED
from tests.cnstudy.lab import member
from tests.factories import Annotator, make_study, make_topic


def notices(client):
    return {(n.subject, n.action) for n in client.get("/admin/").context["notices"]}


def add_run(topic, status, **fields):
    return Run.objects.create(topic=topic, kind="refinement", status=status, inputs={}, **fields)


def busy_topic(slug):
    topic = make_topic(slug, claims=1)
    make_study(topic, f"{slug}-draft", opened=False)
    make_study(topic, f"{slug}-open")
    CounterNarrative.objects.create(claim=topic.claims.get(), key="new", text="New.")
    add_run(topic, "failed", parent=add_run(topic, "done"))
    add_run(topic, "done")
    unchecked = SafetyInputs(
        classifiers={"toxicity": ""}, texts_each=1, corpus_sample=1, corpora=[], warnings=[]
    )
    Run.objects.filter(pk=topic.runs.first().pk).update(
        kind="safety", inputs=unchecked.model_dump()
    )
    return topic


def test_notices_come_and_go_with_the_work(admin_client, topic):
    assert notices(admin_client) == set()
    make_study(topic, "draft", opened=False)
    pause_study(make_study(topic, "halted"))
    study = make_study(topic, pairs_per_claim=1)
    CounterNarrative.objects.create(claim=topic.claims.first(), key="new", text="New.")
    paused, _ = add_run(topic, "paused", message="Out of credit."), add_run(topic, "queued")
    lasting = {
        ("Draft", "Check and open it"),
        ("Halted", "Go to the study"),
        ("Moon", "Review the texts"),
        (str(paused), "Resume or cancel"),
    }
    assert notices(admin_client) == lasting | {("No worker is running", "See the runs")}
    page = admin_client.get("/admin/").text
    assert "Out of credit." in page
    assert "“cnstudy worker”" in page
    report_in()
    for person in study.participants.all():
        assert notices(admin_client) == lasting
        Annotator(Client(), person).consent().judge_all()
    assert notices(admin_client) == lasting | {("Trial", "Go to the study")}
    close_study(study)
    assert notices(admin_client) == lasting


def test_flags_show_until_they_are_dealt_with(admin_client, topic):
    person = make_study(topic, pairs_per_claim=5).participants.first()
    [url] = re.findall(r'hx-get="([^"]*/signs/)"', admin_client.get("/admin/").text)
    assert not admin_client.get(url).text.strip()
    annotator = Annotator(Client(), person).consent()
    annotator.post(annotator.answers() | {"flag_a": "on"})
    annotator.judge_all()
    signs = admin_client.get(url).text
    assert "1 annotator may not be reading" in signs
    assert "flagged 1 text" in signs
    exclude(person, "Always chose A")
    flagged = person.assignments.get(left_flagged=True).left_id
    CounterNarrative.objects.filter(pk=flagged).update(status="rejected")
    assert not admin_client.get(url).text.strip()


def test_each_member_sees_their_own_topics_and_what_they_may_do_there(db):
    moon, sun = busy_topic("moon"), busy_topic("sun")
    busy_topic("comet")
    page = member("mixed", (moon, "viewer"), (sun, "researcher")).get("/admin/")
    assert "Comet" not in page.text
    steps = {row["topic"]: row["step"] and row["step"].label for row in page.context["topics"]}
    assert steps == {sun: "Review the texts", moon: None}
    assert [n.subject for n in page.context["notices"] if not n.urgent] == ["Sun", "Sun-Draft"]
    assert "not a member of any topic" in member("new").get("/admin/").text


def test_queries_stop_growing_and_long_lists_are_counted(admin_client):
    counts = []
    for batch in ("a", "b"):
        for number in range(LISTED + 1):
            busy_topic(f"{batch}{number}")
        with CaptureQueriesContext(connection) as queries:
            page = admin_client.get("/admin/").text
        counts.append(len(queries))
    assert counts[0] == counts[1] < 30
    assert not any("annotation_judgment" in query["sql"] for query in queries)
    assert page.count(f"And {LISTED + 2} more.") == 3
    for notice in admin_client.get("/admin/").context["notices"]:
        if notice.action == "See them all":
            assert admin_client.get(notice.url).status_code == 200, notice


def test_a_full_disk_is_not_taken_for_a_missing_worker(admin_client, topic, monkeypatch):
    def full(folder):
        raise OSError(errno.ENOSPC, "No space left on device")

    add_run(topic, "queued")
    assert notices(admin_client) == {("No worker is running", "See the runs")}
    monkeypatch.setattr("cnstudy.serving.diagnosis.try_folder", full)
    assert notices(admin_client) == {("The disk is full", "")}
