"""What a page does with rows that were added, changed or deleted after it was opened."""

import pytest
from django.urls import reverse

from annotation.models import CounterNarrative
from tests.tabs import Tab


@pytest.fixture
def tab(admin_client, topic):
    for key in "abc":
        topic.themes.create(key=key, name=key.upper())
    return Tab(admin_client, reverse("admin:annotation_topic_change", args=[topic.pk]))


def themes(topic):
    return dict(topic.themes.values_list("key", "name"))


@pytest.mark.postgresql
def test_rows_added_and_deleted_meanwhile_stay_so(tab, topic):
    topic.themes.filter(key="a").delete()
    topic.themes.create(key="d", name="D")
    new = {"themes-TOTAL_FORMS": 4, "themes-3-key": "e", "themes-3-name": "E"}
    assert tab.save({"themes-1-name": "Mine", **new}).saved
    assert themes(topic) == {"b": "Mine", "c": "C", "d": "D", "e": "E"}


def test_an_edited_row_that_was_deleted_meanwhile_is_offered_back(tab, topic):
    topic.themes.filter(key="a").delete()
    assert "was deleted" in tab.save({"themes-0-name": "Mine"}).text
    assert themes(topic) == {"b": "B", "c": "C"}
    assert tab.save().saved
    assert themes(topic) == {"a": "Mine", "b": "B", "c": "C"}


def test_a_row_that_both_deleted_is_no_conflict(tab, topic):
    topic.themes.filter(key="a").delete()
    assert tab.save({"themes-0-DELETE": "on"}).saved
    assert themes(topic) == {"b": "B", "c": "C"}


def test_deleting_a_row_that_was_edited_meanwhile_asks_first(tab, topic):
    topic.themes.filter(key="a").update(name="Theirs")
    assert "“Theirs”" in tab.save({"themes-0-DELETE": "on"}).text
    assert "a" in themes(topic)
    assert tab.save().saved
    assert "a" not in themes(topic)


def test_newer_work_survives_a_page_that_came_back_with_a_mistake(tab, topic):
    topic.themes.filter(key="a").update(name="First")
    assert not tab.save({"name": ""}).saved
    topic.themes.filter(key="b").update(name="Second")
    assert tab.save({"name": "Mine"}).saved
    assert themes(topic) == {"a": "First", "b": "Second", "c": "C"}


def test_the_same_change_in_both_tabs_is_no_conflict(tab, topic):
    topic.themes.filter(key="a").update(definition="Two\nlines")
    assert tab.save({"themes-0-definition": "Two\r\nlines"}).saved


def test_a_script_that_sends_no_state_saves_what_it_sends(tab, topic):
    topic.themes.filter(key="a").update(name="Theirs")
    tab.fields.pop("as_opened", None)
    assert tab.save().saved
    assert themes(topic)["a"] == "A"


def test_typing_on_the_page_of_a_deleted_row_is_shown_back(admin_client, topic):
    claim = topic.claims.first()
    tab = Tab(admin_client, reverse("admin:annotation_claim_change", args=[claim.pk]))
    claim.texts.all().delete()
    claim.delete()
    source = {"sources-TOTAL_FORMS": 1, "sources-0-passage": "A long passage."}
    tab.save({"correction": "An hour's work.", **source})
    assert all(words in tab.text for words in ("deleted", "An hour's work.", "A long passage."))


def test_an_action_on_an_older_list_passes_over_rows_changed_meanwhile(admin_client, topic):
    CounterNarrative.objects.update(status="pending")
    tab = Tab(admin_client, reverse("admin:annotation_counternarrative_changelist"))
    first, second = CounterNarrative.objects.all()[:2]
    CounterNarrative.objects.filter(pk=first.pk).update(status="rejected")
    tab.save({"action": "approve", "_selected_action": [first.pk, second.pk]})
    statuses = CounterNarrative.objects.values_list("status", flat=True)
    assert (statuses.get(pk=first.pk), statuses.get(pk=second.pk)) == ("rejected", "approved")
    assert f"Left alone: {first}" in tab.text
