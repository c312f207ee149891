import pytest
from django.urls import reverse

from annotation.models import Assignment, Judgment, Study
from tests.factories import Annotator, make_study
from tests.forms import submit


def url(name, study, *more):
    return reverse(f"admin:{name}", args=[study.pk, *more])


@pytest.fixture
def study(topic):
    return make_study(topic)


def test_a_crowd_study_is_set_up_in_the_form(admin_client, topic):
    crowd = {"name": "Crowd", "annotator_count": 6, "pairs_per_claim": 4, "allocation": "shared"}
    crowd |= {"enrolment": "prolific", "check_pairs": 2, "screen_out_after": 2}
    new = reverse("admin:study_new")
    assert "needs its completion code" in submit(admin_client, new, **crowd).text
    page = submit(admin_client, new, completion_code="C1", screen_out_code="S1", **crowd).text
    study = Study.objects.get()
    assert f"{study.join_token}/?PROLIFIC_PID=" in page
    assert "work on this computer only" in page
    assert not any(person.token in page for person in study.participants.all())
    assert "Annotators a pair" in admin_client.get(url("study_allocation", study)).text


def test_a_request_with_the_basic_fields_alone_keeps_the_defaults(admin_client, topic):
    basics = {"name": "Plain", "annotator_count": 2, "pairs_per_claim": 1}
    chosen = {"claims": [topic.claims.first().pk], "kpis": [topic.kpis.first().pk]}
    admin_client.post(reverse("admin:study_new"), basics | chosen)
    assert Study.objects.values_list("allocation", "enrolment").get() == ("disjoint", "invited")


def test_settings_change_an_open_study_but_not_its_design(admin_client, study):
    submit(admin_client, url("study_settings", study), consent_text="New.", annotator_count=9)
    study.refresh_from_db()
    assert (study.annotator_count, study.consent_versions.last().text) == (2, "New.")
    for page, status in (("study_pause", "paused"), ("study_close", "closed")):
        admin_client.post(url(page, study))
        assert Study.objects.get().status == status


def test_decisions_about_an_annotator(admin_client, client, study):
    person = study.participants.first()
    Annotator(client, person).consent().judge(2)

    def decide(action, **data):
        page = admin_client.post(url("study_decide", study, person.pk, action), data, follow=True)
        person.refresh_from_db()
        return page.text

    assert "Give a reason" in decide("exclude")
    assert "Excluded from reports. Too fast" in decide("exclude", reason="Too fast")
    assert "Excluded from" not in decide("include")
    assert "link is revoked" in decide("revoke")
    assert person.token not in admin_client.get(url("study", study)).text
    decide("share")
    assert study.participants.last().assignments.count() == 10
    decide("withdraw")
    assert not Judgment.objects.exists()


def test_a_flagged_text_is_withdrawn_from_the_feedback_page(admin_client, client, study):
    annotator = Annotator(client, study.participants.first()).consent()
    annotator.post(annotator.answers() | {"flag_b": "on", "comment": "<b>Cruel</b>"})
    text = Assignment.objects.get(done=True).right
    page = admin_client.get(url("study_comments", study)).text
    address = f"{url('study_withdraw_text', study)}?claim={text.claim_id}&text={text.key}"
    assert address.replace("&", "&amp;") in page
    assert "&lt;b&gt;Cruel" in page
    assert "is withdrawn" in submit(admin_client, address, reason="Cruel").text
    assert "is showing no text" in submit(admin_client, address, reason="Cruel").text


def test_pairs_are_added_and_annotators_invited_from_the_admin(admin_client, client, topic, study):
    page = submit(admin_client, url("study_add_pairs", study), pairs_per_claim=2).text
    assert "Pairs added: 8" in page
    Annotator(client, study.participants.last()).consent().judge_all()
    draft = make_study(topic, "next", opened=False)
    assert "trial/2" in admin_client.get(url("study_invite", draft)).text
    assert (
        "Annotator trial/2" in submit(admin_client, url("study_invite", draft), annotator="2").text
    )
    admin_client.post(url("study_decide", draft, draft.participants.first().pk, "uninvite"))
    assert draft.participants.first().pseudonym == "1"


def test_a_viewer_gets_no_credential_or_identity_and_changes_nothing(staff_with, topic):
    study = make_study(topic, enrolment="prolific", completion_code="C1")
    study.participants.update(prolific_id="5f3a9c", consented_at=study.opened_at)
    person, viewer = study.participants.first(), staff_with("view_study")
    pages = [viewer.get(url(name, study)).text for name in ("study", "study_dashboard")]
    pages.append(viewer.get(url("study_annotator", study, person.pk)).text)
    for name in ("annotators", "feedback", "revisions", "consent"):
        pages.append(b"".join(viewer.get(url(f"study_{name}", study)).streaming_content).decode())
    secrets = (person.token, study.join_token, "5f3a9c")
    assert not any(secret in page for secret in secrets for page in pages)
    for name in (
        "links",
        "settings",
        "pause",
        "add_pairs",
        "withdraw_text",
        "invite",
        "renew_link",
    ):
        assert viewer.post(url(f"study_{name}", study)).status_code == 403
    assert viewer.post(url("study_decide", study, person.pk, "revoke")).status_code == 403
