import html
import re

import pytest
from django.urls import reverse

from annotation.models import Study
from tests.scale_studies import bare_experiment, bare_rating_study, topic_with_conditions

PLAN = reverse("admin:experiment_plan")


@pytest.fixture
def draft(db):
    return bare_experiment(topic_with_conditions(), opened=False, planned_effect=20)


def resizing(client, draft, **query):
    """Presses the page's button when called."""
    page = client.get(PLAN, {"study": draft.pk, **query}).text
    form = re.search(r'<form method="post" action="([^"]*resize/)".*?</form>', page, re.DOTALL)
    fields = dict(re.findall(r'name="(\w+)" value="([^"]*)"', form[0]))
    return lambda: client.post(form[1], fields, follow=True)


def link_in(page, words):
    return html.unescape(re.search(f'href="([^"]*)">{words}', page)[1])


def test_the_answer_comes_first_and_leads_to_a_new_draft_through_the_choice_of_topic(
    admin_client, draft
):
    topic_with_conditions("sun")
    assert PLAN in admin_client.get(reverse("admin:annotation_study_changelist")).text
    asked = {"effect": 0.5, "lowest": 1, "highest": 5, "hourly_pay": 12, "asks_before": 0}
    page = admin_client.get(PLAN, asked).text
    people = re.search(r"you need (\d+) participants", page)
    assert people.start() < page.index("What this assumes")
    topics = admin_client.get(link_in(page, "Draft an experiment")).text
    new = reverse("admin:study_new") + link_in(topics, str(draft.topic))
    form = admin_client.get(new).context["form"]
    shown = [form[name].value() for name in ("annotator_count", "planned_sd", "points", "reward")]
    assert shown == [people[1], "1.2", "five", "0.60"]
    assert not form["asks_before"].value()


def test_a_draft_fills_the_page_and_takes_the_size_of_a_budget(admin_client, draft):
    page = admin_client.get(PLAN, {"study": draft.pk}).text
    assert re.search(r"effect of 20 points with 80% power, you need \d+ .* each of 3 arms", page)
    done = resizing(admin_client, draft, hourly_pay=60, minutes=1, budget=61, claims_each=2)()
    assert "The draft has 60 participants now." in done.text
    draft.refresh_from_db()
    assert (draft.participants.count(), draft.claims_per_annotator) == (60, 2)
    assert draft.planned_effect < 20


@pytest.mark.parametrize("change", [{"annotator_count": 9}, {"status": "open"}, {"planned_sd": 9}])
def test_an_older_tab_changes_nothing(admin_client, draft, change):
    press = resizing(admin_client, draft)
    Study.objects.update(**change)
    before = list(Study.objects.values())
    assert "Nothing was changed" in press().text
    assert list(Study.objects.values()) == before


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ({"effect": "nan"}, "Enter a number"),
        ({"arms": 10**30}, "less than or equal to 200"),
        ({"budget": 50}, "Give the pay an hour too"),
    ],
)
def test_bad_input_is_named_and_gives_no_answer(admin_client, query, said):
    page = admin_client.get(PLAN, query).text
    assert said in page
    assert "you need" not in page


def test_it_plans_only_experiments_that_the_researcher_may_see(admin_client, staff_with, draft):
    rated = bare_rating_study(draft.topic)
    assert "not an experiment" in admin_client.get(PLAN, {"study": rated.pk}, follow=True).text
    assert admin_client.get(PLAN, {"study": "x"}).status_code == 404
    viewer = staff_with("view_study")
    page = viewer.get(PLAN, {"study": draft.pk}).text
    assert "you need" in page
    assert "Give the draft" not in page
    assert viewer.post(reverse("admin:experiment_resize", args=[draft.pk])).status_code == 403
    hidden = bare_experiment(topic_with_conditions("sun"), "hidden")
    assert viewer.get(PLAN, {"study": hidden.pk}).status_code == 404
