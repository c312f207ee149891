import csv

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.models import Judgment, Study, Topic
from tests.factories import make_study, make_topic, record_answers
from tests.forms import submit

pytestmark = pytest.mark.usefixtures("undrawn")

NEW = reverse("admin:study_new")
IMPORT = reverse("admin:import_judgments")
HEADER = "annotator,claim,left,right,kpi,left_chosen\n"


def url(name, study):
    return reverse(f"admin:{name}", args=[study.pk])


def upload(text):
    return SimpleUploadedFile("choices.csv", text.encode())


def test_the_form_makes_a_draft_with_its_links(admin_client, topic):
    page = submit(admin_client, NEW, name="My pilot", pairs_per_claim=3).text
    study = Study.objects.get()
    assert (study.slug, study.status, study.pairs.count()) == ("my-pilot", "draft", 12)
    assert all(person.token in page for person in study.participants.all())


def test_with_several_topics_it_asks_which(admin_client, topic):
    other = make_topic("sun")
    assert "?topic=sun" in admin_client.get(NEW).text
    submit(admin_client, f"{NEW}?topic=sun", name="Sunny", pairs_per_claim=1)
    assert Study.objects.get().topic == other


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"pairs_per_claim": 170}, "needs 340 pairs; claim 1 has 15"),
        ({"pairs_per_claim": ""}, "This field is required"),
        ({"annotator_count": "two"}, "Enter a whole number"),
        ({"claims": []}, "This field is required"),
        ({"slug": "trial"}, "already exists"),
    ],
)
def test_a_malformed_form_names_the_cause_and_writes_nothing(admin_client, topic, changes, cause):
    make_study(topic)
    page = submit(admin_client, NEW, **{"name": "Second", "pairs_per_claim": 1} | changes).text
    assert cause in page
    assert "Nothing was saved" in page
    assert Study.objects.count() == 1


def test_a_failed_edit_leaves_the_draft_as_it_was(admin_client, topic):
    study = make_study(topic, opened=False)
    pairs = list(study.pairs.order_by("pk"))
    assert "needs" in submit(admin_client, url("study_design", study), pairs_per_claim=99).text
    assert list(study.pairs.order_by("pk")) == pairs
    submit(admin_client, url("study_design", study), pairs_per_claim=4)
    assert study.pairs.count() == 16


def test_a_study_opens_and_closes_by_post_alone(admin_client, topic):
    study = make_study(topic, opened=False)
    for page, status in (("study_open", "open"), ("study_close", "closed")):
        admin_client.get(url(page, study))
        assert Study.objects.get().status != status
        admin_client.post(url(page, study))
        assert Study.objects.get().status == status


def test_a_draft_is_deleted_and_a_judged_study_is_not(admin_client, topic):
    kept, draft = make_study(topic), make_study(topic, "draft", opened=False)
    record_answers(kept.participants.first(), 1)
    for study in (kept, draft):
        submit(admin_client, url("study_delete", study))
    assert list(Study.objects.all()) == [kept]


def test_judgments_go_in_and_out(admin_client, db):
    submit(admin_client, IMPORT, study="old", file=upload(HEADER + "a,1,x,y,1,1\na,1,z,y,1,0\n"))
    study = Study.objects.get()
    content = b"".join(admin_client.get(url("study_judgments", study)).streaming_content)
    rows = csv.DictReader(content.decode("utf-8-sig").splitlines())
    assert [row["chosen"] for row in rows] == ["x", "y"]
    assert "This report rests on" in admin_client.get(url("study_report", study)).text

    submit(admin_client, url("study_delete", study))
    assert not Judgment.objects.exists()


def test_a_malformed_upload_names_the_row_and_writes_nothing(admin_client, db):
    file = upload(HEADER + "a,1,x,y,1,1\na,1,z,y,1,maybe\n")
    page = submit(admin_client, IMPORT, study="old", file=file).text
    assert "ow 3" in page
    assert "maybe" in page
    assert not Topic.objects.exists()


def test_a_viewer_reads_but_gets_no_links_or_controls(staff_with, topic):
    study = make_study(topic, opened=False)
    viewer = staff_with("view_study")
    page = viewer.get(url("study", study)).text
    assert "Annotator 1" in page
    assert study.participants.first().token not in page
    for name in ("study_open", "study_design", "study_delete", "study_review", "study_copy"):
        assert viewer.post(url(name, study)).status_code == 403
