"""Every page that edits stored rows, saved from two tabs."""

import re
from contextlib import suppress
from types import SimpleNamespace

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group
from django.urls import NoReverseMatch, reverse

from agents.kinds.claims.inputs import ExtractionInputs
from agents.models import ModelProfile
from agents.runs.snapshot.role_models import snapshot
from cnstudy.models import User
from tests.factories import make_study
from tests.tabs import Tab

# A page's route; its row in `lab`; an input with two values for it; and another input with one.
EDITS = [
    ("annotation_topic_change", "topic", "stance", "One", "Two", "name", "Mine"),
    ("annotation_topic_change", "topic", "kpis-1-question", "One", "Two", "kpis-0-question", "M"),
    ("annotation_topic_change", "topic", "techniques-0-name", "One", "Two", "name", "Mine"),
    ("annotation_topic_change", "topic", "styles-0-name", "One", "Two", "styles-0-key", "m"),
    ("annotation_topic_change", "topic", "themes-0-name", "One", "Two", "styles-0-name", "Mine"),
    ("annotation_claim_change", "claim", "sources-0-passage", "One", "Two", "correction", "Mine"),
    ("annotation_counternarrative_change", "text", "text", "One", "Two", "condition", "mine"),
    ("agents_source_change", "source", "passage", "One", "Two", "title", "Mine"),
    ("agents_panel_change", "panel", "personas-0-own_posts", "One", "Two", "name", "Mine"),
    ("agents_modelprofile_change", "model", "concurrency", "7", "8", "max_tokens", "900"),
    ("cnstudy_user_change", "user", "first_name", "One", "Two", "last_name", "Mine"),
    ("auth_group_change", "group", "name", "One", "Two", "permissions", "1"),
    ("topic_members", "topic", "role", "viewer", "owner", "can_see_sensitive", "on"),
    ("study_design", "draft", "name", "One", "Two", "instructions", "Mine"),
    ("study_settings", "study", "debrief", "One", "Two", "instructions", "Mine"),
    ("study_review", "draft", "text-{drafted}", "rejected", "approved", "text-{spare}", "approved"),
    ("review_queue", None, "wording-{text}", "One", "Two", "text-{waiting}", "rejected"),
    ("review_queue", None, "text-{text}", "rejected", "approved", "wording-{waiting}", "Mine"),
    ("run_claims", "run", "cluster-1-wording", "One", "Two", "cluster-2-decision", "rejected"),
    ("run_claims", "run", "cluster-2-decision", "merge-1", "rejected", "cluster-1-wording", "Mine"),
]
# The same, for pages on which only one input is tried.
EDITS_ONE_VALUE = [
    ("run_budget", "paused", "budget_calls", "70", "80"),
    ("run_models", "paused", "model", "{second_model}", "{third_model}"),
    ("topic_starters", "topic", "stance", "One", "Two"),
]
# Their two tabs are in test_role_prompts.py, test_phrases_page.py and test_scale_design.py.
TRIED_ELSEWHERE = {"role_prompt", "study_phrases", "study_scales"}
# What is typed on these makes something new, or gives a reason. No stored value is sent back.
OVERWRITES_NOTHING = {
    "auth_user_password_change",
    "run_new",
    "study_add_pairs",
    "study_annotator",
    "study_copy",
    "study_new",
    "study_plan_document",
    "study_add_annotators",
    "study_withdraw_text",
}
# With the rows of `lab`, these give no page. None has a field that shows a stored value.
OUT_OF_REACH = {
    *(f"{model}_change" for model in ("agents_call", "agents_postset", "agents_run")),
    "annotation_study_change",
    "clearing",
    "postset",
    *(f"run_{page}" for page in ("calibrations", "generator", "generator_news", "launch", "table")),
    "study_allocating",
    "study_decide",
    "run_report_file",
    "study_report_file",
    "study_ratings",
    "study_shares",
    "topic_run_results",
    "topic_study_results",
}


@pytest.fixture
def lab(topic):
    study, draft = make_study(topic), make_study(topic, "draft", opened=False)
    fields = {"kind": "imported", "compares": "belief", "status": "closed"}
    imported = topic.studies.create(slug="imported", name="Imported", **fields)
    imported.scales.create(slug="belief", name="Outcome")
    claim = topic.claims.first()
    topic.themes.create(key="t", name="Food")
    panel = topic.panels.create(name="Doubters")
    panel.personas.create(pseudonym="a", summary="Doubts.")
    user = User.objects.create(username="ana", is_staff=True)
    inputs = dict.fromkeys(ExtractionInputs.model_fields, 1)
    inputs |= dict.fromkeys(["post_set_name", "subject", "embedding_model"], "x")
    inputs |= {"templates": {}, "template_versions": {}, "topic_language": ""}
    model, second_model, third_model = (
        ModelProfile.objects.create(name=name, provider="rehearsal", model_id=name, concurrency=2)
        for name in ("dry", "second", "third")
    )
    run, paused = (
        topic.runs.create(kind="claims", status=status, inputs=inputs, **snapshot(model))
        for status in ("done", "paused")
    )
    for number in (1, 2):
        run.clusters.create(
            number=number, size=5, keywords=[], typical_places=[], wording=f"Draft {number}."
        )

    def written(key, **fields):
        return claim.texts.create(key=key, text=f"Written {key}.", origin="generated", **fields)

    return SimpleNamespace(
        topic=topic,
        claim=claim,
        study=study,
        draft=draft,
        imported=imported,
        panel=panel,
        user=user,
        run=run,
        member=topic.memberships.create(user=user, role="researcher"),
        group=Group.objects.create(name="Readers"),
        source=claim.sources.create(title="Apollo", passage="Rock."),
        model=model,
        second_model=second_model,
        third_model=third_model,
        paused=paused,
        text=written("a"),
        waiting=written("b"),
        drafted=written("c", drafted_for=draft),
        spare=written("d", drafted_for=draft),
    )


def ids(lab):
    return {name: row.pk for name, row in vars(lab).items()}


def address(lab, route, row=None):
    url = reverse(f"admin:{route}", args=[getattr(lab, row).pk] if row else [])
    return f"{url}?edit={lab.member.pk}" if route == "topic_members" else url


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: f"{edit[0]}:{edit[2]}")
def test_an_older_tab_overwrites_nothing_unannounced(admin_client, lab, edit):
    route, row, shared, theirs, ours, other, mine = edit
    shared, other = shared.format(**ids(lab)), other.format(**ids(lab))
    url = address(lab, route, row)

    def stored():
        fields = Tab(admin_client, url).fields
        return fields.get(shared), fields.get(other)

    first = Tab(admin_client, url)
    elsewhere, clashing = first.duplicate(), first.duplicate()
    assert first.save({shared: theirs}).saved
    assert elsewhere.save({other: mine}).saved
    assert not clashing.save({shared: ours}).saved
    assert stored() == ([theirs], [mine])

    assert f"saved as “{theirs[:5].lower()}" in clashing.text.lower()
    assert clashing.fields[shared] == [ours]
    assert clashing.save().saved
    assert stored() == ([ours], [mine])


@pytest.mark.parametrize("edit", EDITS_ONE_VALUE, ids=lambda edit: edit[0])
def test_an_older_tab_keeps_a_newer_value_or_asks(admin_client, lab, edit, monkeypatch):
    monkeypatch.setattr("agents.runs.control.nudge", lambda run_id: None)
    route, row, name, *values = edit
    theirs, ours = (value.format(**ids(lab)) for value in values)
    first = Tab(admin_client, address(lab, route, row))
    untouched, clashing = first.duplicate(), first.duplicate()
    assert first.save({name: theirs}).saved
    assert untouched.save().saved
    assert not clashing.save({name: ours}).saved
    assert Tab(admin_client, first.url).fields[name] == [theirs]
    assert clashing.fields[name] == [ours]


def takes_typing(page):
    """Whether it has a POST form with a field. An import's fields only describe its file."""
    forms = re.findall(r'<form[^>]*method="post".*?</form>', page, re.DOTALL)
    field = r'<(textarea|select|input(?![^>]*type="(hidden|submit)"))'
    return any(re.search(field, form) and 'type="file"' not in form for form in forms)


def test_every_page_that_takes_typing_is_tried_from_two_tabs(admin_client, lab):
    typed_on, unseen, person = set(), set(), lab.study.participants.first()
    for model, model_admin in admin.site._registry.items():
        rows = [[row.pk] for row in vars(lab).values() if isinstance(row, model)]
        assert not model_admin.list_editable
        for route in filter(None, (pattern.name for pattern in model_admin.get_urls())):
            if route.endswith(("_add", "_changelist", "_delete", "_history")):
                continue
            replies = []
            named = [["generator.system"]] if route == "role_prompt" else []
            for arguments in ([], *named, *rows, *([*row, person.pk] for row in rows)):
                with suppress(NoReverseMatch):
                    url = reverse(f"admin:{route}", args=arguments)
                    replies.append(admin_client.get(url))
            pages = [r.text for r in replies if r.status_code == 200 and not r.streaming]
            if any(map(takes_typing, pages)):
                typed_on.add(route)
            elif not any(reply.status_code in (200, 405) for reply in replies):
                unseen.add(route)
    tried = {edit[0] for edit in EDITS + EDITS_ONE_VALUE} | TRIED_ELSEWHERE
    assert typed_on - tried - OVERWRITES_NOTHING == set(), "Use stale_pages, and add it to EDITS."
    assert unseen - OUT_OF_REACH == set(), "Give `lab` the row that this page needs."
    assert tried <= typed_on


@pytest.mark.postgresql
def test_approving_the_rest_of_a_study_leaves_what_was_decided_or_added_meanwhile(
    admin_client, lab
):
    tab = Tab(admin_client, address(lab, "study_review", "draft"))
    tab.duplicate().save({f"text-{lab.drafted.pk}": "rejected"})
    lab.claim.texts.create(key="late", text="Late.", drafted_for=lab.draft)
    assert tab.save({"approve_rest": ""}).saved
    statuses = dict(lab.draft.drafted_texts.values_list("key", "status"))
    assert statuses == {"c": "rejected", "d": "approved", "late": "pending"}


@pytest.mark.postgresql
def test_a_draft_claim_is_not_accepted_in_words_that_the_page_did_not_show(admin_client, lab):
    tab = Tab(admin_client, address(lab, "run_claims", "run"))
    tab.duplicate().save({"cluster-1-wording": "Theirs."})
    assert "“Theirs.”" in tab.save({"accept_rest": ""}).text
    assert lab.topic.claims.count() == 2
    assert tab.save({"accept_rest": ""}).saved
    assert [claim.text for claim in lab.topic.claims.all()[2:]] == ["Theirs.", "Draft 2."]


def test_an_edit_to_a_draft_claim_that_was_accepted_meanwhile_is_shown_back(admin_client, lab):
    tab = Tab(admin_client, address(lab, "run_claims", "run"))
    tab.duplicate().save({"cluster-1-decision": "accepted"})
    assert not tab.save({"cluster-1-wording": "Mine.", "cluster-2-wording": "Also mine."}).saved
    assert "“Mine.”" in tab.text
    assert tab.save().saved
    assert [cluster.wording for cluster in lab.run.clusters.all()] == ["Draft 1.", "Also mine."]


def test_a_cluster_that_was_reopened_meanwhile_stays_undecided(admin_client, lab):
    tab = Tab(admin_client, address(lab, "run_claims", "run"))
    tab.duplicate().save({"cluster-1-decision": "accepted"})
    tab = Tab(admin_client, tab.url)
    lab.topic.claims.get(text="Draft 1.").delete()
    assert tab.save({"accept_rest": ""}).saved
    assert [claim.text for claim in lab.topic.claims.all()[2:]] == ["Draft 2."]
