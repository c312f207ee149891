import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.imports.judgments import import_judgments
from annotation.models import Claim, CounterNarrative, Topic
from annotation.studies.life_cycle import open_study
from tests.factories import make_study, make_topic
from tests.forms import submit

IMPORT = reverse("admin:import_texts")


def change_url(row):
    return reverse(f"admin:annotation_{row._meta.model_name}_change", args=[row.pk])


def upload(text):
    return SimpleUploadedFile("texts.csv", text.encode())


def test_imported_texts_are_approved_by_their_importer(admin_client, admin_user):
    submit(admin_client, IMPORT, topic="tides", file=upload("claim,text\nNo tides.,Look.\n"))
    text = CounterNarrative.objects.get()
    assert (text.status, text.reviewed_by, text.claim.topic.kpis.count()) == (
        "approved",
        admin_user,
        3,
    )


def test_a_malformed_upload_names_the_row_and_writes_nothing(admin_client, db):
    file = upload("claim,text\nNo tides.,Look.\nNo tides.,\n")
    page = submit(admin_client, IMPORT, topic="tides", file=file).text
    assert "ow 3" in page
    assert not Topic.objects.exists()


def test_a_new_topic_gets_the_default_kpis(admin_client, db):
    submit(admin_client, reverse("admin:annotation_topic_add"), name="Tides", slug="tides")
    assert Topic.objects.get().kpis.count() == 3


def test_a_topics_lists_are_edited_on_its_page(admin_client, topic):
    clash = submit(admin_client, change_url(topic), **{"kpis-1-slug": "persuasiveness"})
    assert "duplicate" in clash.text
    submit(admin_client, change_url(topic), **{"kpis-0-question": "Better?"})
    assert topic.kpis.first().question == "Better?"


def test_frozen_wording_and_repeated_ids_are_form_errors(admin_client, topic):
    text = make_study(topic).pairs.first().first
    assert "frozen" in submit(admin_client, change_url(text), text="Changed.").text
    assert "already exists" in submit(admin_client, change_url(topic.claims.first()), key="2").text
    assert CounterNarrative.objects.get(pk=text.pk).text == text.text
    assert Claim.objects.filter(key="2").count() == 1


def test_a_text_cannot_take_another_topics_technique(admin_client, topic):
    foreign = make_topic("sun").techniques.get()
    text = topic.claims.first().texts.first()
    assert "valid choice" in submit(admin_client, change_url(text), technique=foreign.pk).text


def test_texts_are_rejected_in_bulk(admin_client, topic):
    chosen = list(CounterNarrative.objects.values_list("pk", flat=True)[:2])
    url = reverse("admin:annotation_counternarrative_changelist")
    admin_client.post(url, {"action": "reject", "_selected_action": chosen})
    assert [text.pk for text in CounterNarrative.objects.filter(status="rejected")] == chosen


@pytest.mark.parametrize("field", ["name", "slug"])
def test_a_kpi_cannot_be_renamed_once_it_has_been_asked(admin_client, topic, field):
    study = make_study(topic, opened=False)
    submit(admin_client, change_url(topic), **{f"kpis-0-{field}": "pull"})
    open_study(study)
    assert "frozen" in submit(admin_client, change_url(topic), **{f"kpis-0-{field}": "trust"}).text
    assert getattr(topic.kpis.first(), field) == "pull"


@pytest.mark.parametrize("first_row", [{"kpis-0-slug": "shareability"}, {"kpis-0-DELETE": "on"}])
def test_passing_an_id_between_rows_is_a_form_error(admin_client, topic, first_row):
    changes = first_row | {"kpis-2-slug": "persuasiveness"}
    assert "Another row holds" in submit(admin_client, change_url(topic), **changes).text
    assert topic.kpis.first().slug == "persuasiveness"


def test_a_browsers_line_breaks_are_no_rewording(admin_client, topic):
    topic.claims.update(text="Two\nlines.")
    claim = make_study(topic).claims.first()
    submit(admin_client, change_url(claim), text="Two\r\nlines.", correction="One.")
    claim.refresh_from_db()
    assert (claim.text, claim.correction) == ("Two\nlines.", "One.")


def test_a_text_known_by_id_can_be_worded_and_approved(admin_client, db):
    import_judgments(b"annotator,claim,left,right,kpi,left_chosen\nann,1,a,b,1,1", "a.csv", "old")
    text = CounterNarrative.objects.get(key="a")
    submit(admin_client, change_url(text), text="Look.")
    url = reverse("admin:annotation_counternarrative_changelist")
    admin_client.post(url, {"action": "approve", "_selected_action": [text.pk]})
    text.refresh_from_db()
    assert (text.text, text.status) == ("Look.", "approved")
