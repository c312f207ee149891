import json

import pytest
from django.utils.html import escape

from agents.models import Generator, Run
from annotation.models import Study
from tests.annotation.admin.addresses import confirmation, link_to, url
from tests.cnstudy.lab import member
from tests.factories import make_study
from tests.forms import submit


@pytest.fixture
def study(topic):
    topic.claims.first().texts.update(technique=topic.techniques.get(), style=topic.styles.get())
    topic.claims.update(theme=topic.themes.create(key="food", name="Food"))
    return make_study(topic)


@pytest.fixture
def text(study):
    return study.pairs.filter(claim__key="1").first().first


@pytest.fixture
def script(topic):
    return member("rae", (topic, "researcher"))


def patch(client, path, **fields):
    return client.patch(f"/api/v1/{path}/", json.dumps(fields), "application/json")


def stored(row, field):
    return str(type(row).objects.values_list(field, flat=True).get(pk=row.pk) or "")


def test_ids_and_labels_in_use_change_only_once_that_is_confirmed(admin_client, study, text):
    topic = study.topic
    for row, page_of, name, value in [
        (text, text, "key", "x"),
        (text, text, "condition", "human"),
        (text.claim, text.claim, "key", "x"),
        (text.claim, text.claim, "claim_set", "pilot"),
        (text.technique, topic, "techniques-0-key", "x"),
        (text.style, topic, "styles-0-name", "Grim"),
        (text.claim.theme, topic, "themes-0-key", "x"),
        (text.claim, text.claim, "theme", ""),
        (text, text, "technique", ""),
        (text, text, "style", ""),
    ]:
        field, address = name.split("-")[-1], url(page_of, "change")
        page = submit(admin_client, address, **{name: value}).text
        assert (link_to(study) in page, stored(row, field) != value) == (True, True), name
        submit(admin_client, address, **{name: value}, **confirmation(page))
        assert stored(row, field) == value


def test_a_confirmation_covers_only_the_change_that_was_shown(admin_client, text):
    page = submit(admin_client, url(text, "change"), condition="human").text
    again = submit(admin_client, url(text, "change"), condition="model", **confirmation(page))
    assert ("“model”" in again.text, stored(text, "condition")) == (True, "")


def test_a_drafts_texts_are_relabelled_with_no_question(admin_client, topic):
    text = make_study(topic, opened=False).pairs.first().first
    submit(admin_client, url(text, "change"), key="x", condition="human")
    assert (stored(text, "key"), stored(text, "condition")) == ("x", "human")


def test_a_new_id_names_the_runs_that_know_the_old_one(admin_client, topic):
    run = Run.objects.create(topic=topic, kind="refinement", inputs={})
    parts = {"kpi": topic.kpis.first(), "claim": topic.claims.first(), "brief": {}}
    labels = {"technique": topic.techniques.get(), "style": topic.styles.get()}
    Generator.objects.create(run=run, number=1, **parts, **labels)
    for name in ("kpis-0-slug", "techniques-0-key"):
        assert link_to(run) in submit(admin_client, url(topic, "change"), **{name: "x"}).text
    assert link_to(run) in submit(admin_client, url(parts["claim"], "change"), key="x").text


def test_frozen_wording_links_to_the_study_that_froze_it(admin_client, study, text):
    Study.objects.update(name="100% <b>")
    study.refresh_from_db()
    for row, name in [(text, "text"), (text.claim, "text"), (study.topic, "kpis-0-name")]:
        page = submit(admin_client, url(row, "change"), **{name: "Changed"}).text
        assert "frozen" in page
        assert f'/{study.pk}/">{escape(study)}</a>' in page
        assert "back to draft" in page


def test_the_api_names_the_study_that_froze_a_wording(script, text):
    refused = patch(script, f"texts/{text.pk}", text="Changed.")
    assert (refused.status_code, "“Trial”" in refused.json()["detail"]) == (400, True)


def test_the_api_relabels_and_warns_of_the_reports_that_change(script, text):
    changed = patch(script, f"texts/{text.pk}", technique=None).json()
    assert changed["technique"] is None
    assert ["“Trial”" in each and "Analogy" in each for each in changed["warnings"]] == [True]
    assert patch(script, f"claims/{text.claim_id}", key="x").json()["warnings"]
    assert patch(script, f"claims/{text.claim_id}", correction="No.").json()["warnings"] == []
