import json

import pytest
from django.urls import reverse

from agents.pipeline.stages import stages_of
from annotation.imports.judgments import import_judgments
from annotation.models import CounterNarrative
from tests.annotation.admin.addresses import url
from tests.cnstudy.lab import member
from tests.factories import make_study, make_topic
from tests.forms import submit

TEXTS = reverse("admin:annotation_counternarrative_changelist")


@pytest.fixture
def by_id(db):
    import_judgments(b"annotator,claim,left,right,kpi,left_chosen\nann,1,a,b,1,1", "a.csv", "old")
    return CounterNarrative.objects.get(key="a")


def listed(client, query):
    return [text.key for text in client.get(f"{TEXTS}?{query}").context["cl"].result_list]


def test_the_pipeline_does_not_wait_for_texts_known_only_by_id(by_id):
    assert not any(stage.awaits_review for stage in stages_of(by_id.claim.topic))


def test_the_list_does_not_say_that_they_await_review(admin_client, by_id):
    by_id.claim.texts.create(key="c", text="Read me.")
    assert listed(admin_client, "status__exact=pending") == ["c"]
    assert sorted(listed(admin_client, "status__exact=unworded")) == ["a", "b"]
    assert admin_client.get(TEXTS).text.count(">Awaiting review</td>") == 1
    assert "Awaiting review" not in admin_client.get(url(by_id, "change")).text


def test_whoever_fills_in_a_wording_approves_it(admin_client, by_id):
    submit(admin_client, url(by_id, "change"), text="Look.")
    other = CounterNarrative.objects.get(key="b")
    words = json.dumps({"text": "Listen."})
    script = member("rae", (by_id.claim.topic, "researcher"))
    script.patch(f"/api/v1/texts/{other.pk}/", words, "application/json")
    reviews = CounterNarrative.objects.values_list("status", "reviewed_by__username")
    assert list(reviews) == [("approved", "admin"), ("approved", "rae")]


def test_a_rejected_text_stays_rejected_when_it_gets_its_wording(admin_client, by_id):
    CounterNarrative.objects.update(status="rejected")
    submit(admin_client, url(by_id, "change"), text="Look.")
    assert CounterNarrative.objects.get(text="Look.").status == "rejected"


def test_the_list_shows_and_filters_by_labels_of_the_users_topics(staff_with, topic):
    client = staff_with("view_counternarrative")
    secret = make_topic("secret")
    for each, word in ((topic, "Ours"), (secret, "Theirs")):
        each.techniques.update(name=f"{word} technique")
        each.styles.update(name=f"{word} style")
        labels = {"technique": each.techniques.get(), "style": each.styles.get()}
        each.claims.first().texts.filter(key="2").update(condition=f"{word} group", **labels)
    page = client.get(TEXTS).text
    # Once in the row, and once in the filter.
    assert [page.count(f"Ours {kind}") > 1 for kind in ("technique", "style", "group")] == [
        True
    ] * 3
    assert "Theirs" not in page
    for query, found in [
        (f"technique__id__exact={topic.techniques.get().pk}", ["2"]),
        (f"style__id__exact={topic.styles.get().pk}", ["2"]),
        ("condition=Ours+group", ["2"]),
        (f"technique__id__exact={secret.techniques.get().pk}", []),
    ]:
        assert listed(client, query) == found


def test_menus_name_the_topic_of_each_claim_and_label(admin_client, topic):
    make_topic("sun")
    page = admin_client.get(reverse("admin:annotation_counternarrative_add")).text
    for choice in ("Sun: 1. The Moon is cheese 1.", "Moon: 1. The Moon", "Sun: Analogy"):
        assert choice in page


def test_home_and_the_review_queue_do_not_wait_for_texts_known_only_by_id(admin_client, by_id):
    assert "awaiting review" not in admin_client.get(reverse("admin:index")).text
    queue = reverse("admin:review_queue")
    assert "has no text that awaits review" in admin_client.get(queue).text
    by_id.claim.texts.create(key="c", text="Read me.")
    shown = admin_client.get(queue).context
    assert [row["text"].key for row in shown["rows"]] == ["c"]
    assert (shown["pending"], shown["claims"][0].pending) == (1, 1)


def test_a_sources_menu_of_claims_names_their_topic(admin_client, topic):
    assert "Moon: 1. The Moon" in admin_client.get(reverse("admin:agents_source_add")).text


def test_the_api_names_the_study_that_fixes_a_status(topic):
    text = make_study(topic).pairs.first().first
    script = member("rae", (topic, "researcher"))
    refused = script.post(
        f"/api/v1/texts/{text.pk}/review/", {"status": "rejected"}, "application/json"
    )
    assert "“Trial”" in refused.json()["detail"]
