import pytest
from django.urls import reverse

from annotation.models import CounterNarrative
from tests.factories import make_study
from tests.forms import submit
from tests.tabs import Tab

QUEUE = reverse("admin:review_queue") + "?topic=moon"


@pytest.fixture
def waiting(topic):
    """Three generated texts for the first claim, and one for the second."""
    first, second = topic.claims.all()
    return [
        claim.texts.create(key=f"g{n}", text=f"Written {n}.", origin="generated")
        for n, claim in enumerate([first, first, first, second])
    ]


def state(texts):
    rows = CounterNarrative.objects.filter(pk__in=[text.pk for text in texts])
    return list(rows.values_list("status", "text"))


def as_shown(client):
    """The page's rows as its form would send them back."""
    rows = client.get(QUEUE).context["rows"]
    return {"shown": [f"{row['text'].pk}:{row['state']}" for row in rows]}


def test_texts_are_edited_rejected_and_approved_claim_by_claim(admin_client, admin_user, waiting):
    changes = {f"wording-{waiting[0].pk}": " Corrected. ", f"text-{waiting[1].pk}": "rejected"}
    page = submit(admin_client, QUEUE, **changes, rest="approved").text
    assert state(waiting) == [
        ("approved", "Corrected."),
        ("rejected", "Written 1."),
        ("approved", "Written 2."),
        ("pending", "Written 3."),
    ]
    assert CounterNarrative.objects.get(text="Corrected.").reviewed_by == admin_user
    assert "Written 3." in page
    assert reverse("admin:study_new") + "?topic=moon" in page


@pytest.mark.parametrize(
    ("wording", "cause"),
    [
        ("word " * 36, "has 36 words"),
        (" ", "needs its wording"),
        ("answer 1-1.", "same as another"),
        ("a\0b", "cannot be stored"),
    ],
)
def test_a_bad_edit_saves_nothing_and_loses_no_typing(admin_client, waiting, wording, cause):
    before = state(waiting)
    changes = {f"wording-{waiting[0].pk}": wording, f"wording-{waiting[1].pk}": "A good edit."}
    page = submit(admin_client, QUEUE, **changes, rest="approved").text
    assert cause in page
    assert "A good edit." in page
    assert state(waiting) == before


def test_nobody_approves_a_text_that_they_were_not_shown(admin_client, waiting):
    form = as_shown(admin_client) | {"rest": "approved"}
    CounterNarrative.objects.filter(pk=waiting[0].pk).update(text="Swapped.")
    assert "has been changed" in admin_client.post(QUEUE, form).text

    form = as_shown(admin_client) | {"rest": "approved"}
    late = waiting[0].claim.texts.create(key="late", text="Late.", origin="generated")
    admin_client.post(QUEUE, form)
    assert state([waiting[0], late]) == [("approved", "Swapped."), ("pending", "Late.")]


@pytest.mark.postgresql
def test_approving_in_an_older_tab_shows_a_newer_wording_first(admin_client, waiting):
    tab = Tab(admin_client, QUEUE)
    tab.duplicate().save({f"wording-{waiting[0].pk}": "Theirs."})
    assert "“Theirs.”" in tab.save({"rest": "approved"}).text
    assert state(waiting[:1]) == [("pending", "Theirs.")]
    assert tab.save({"rest": "approved"}).saved
    assert state(waiting[:1]) == [("approved", "Theirs.")]


def test_an_edit_to_a_text_deleted_meanwhile_is_shown_back(admin_client, waiting):
    tab = Tab(admin_client, f"{QUEUE}&claim={waiting[3].claim_id}")
    edit = {f"wording-{waiting[3].pk}": "Mine."}
    waiting[3].delete()
    assert "“Mine.”" in tab.save(edit).text


def test_a_text_that_left_the_queue_meanwhile_can_still_be_decided(admin_client, waiting):
    CounterNarrative.objects.update(origin="supplied")
    tab = Tab(admin_client, f"{QUEUE}&claim={waiting[3].claim_id}")
    tab.duplicate().save({"rest": "approved"})
    assert "“Approved”" in tab.save({f"text-{waiting[3].pk}": "rejected"}).text
    assert tab.save().saved
    assert state(waiting[3:]) == [("rejected", "Written 3.")]


def test_texts_of_an_opened_study_or_a_validation_are_not_in_the_queue(admin_client, topic):
    CounterNarrative.objects.update(origin="generated")
    study = make_study(topic, pairs_per_claim=7)
    topic.claims.first().texts.create(key="v", text="For validation.", drafted_for=study)
    assert admin_client.get(QUEUE).context["rows"] == []


def test_reviewing_needs_the_permission_to_change_texts(staff_with, waiting):
    assert staff_with("view_counternarrative").get(QUEUE).status_code == 403
