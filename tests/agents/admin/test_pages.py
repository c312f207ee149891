import pytest
from django.urls import reverse

from agents.models import Call, ModelProfile, Panel, Persona, Run
from agents.tasks import advance_run
from annotation.models import Study, Topic
from tests.agents.runs.driving import SMALL, refine, scored_by
from tests.forms import submit

NEW = reverse("admin:run_new")


def url(name, *arguments):
    return reverse(f"admin:{name}", args=arguments)


def drain(nudges):
    while nudges:
        advance_run(nudges.pop())


def test_the_form_launches_what_was_chosen(admin_client, admin_user, moon, nudges):
    dry, claim = ModelProfile.objects.get(), moon.claims.last()
    page = submit(admin_client, NEW, model=dry.pk, claims=claim.pk, iterations=3, confirm="").text
    run = Run.objects.get()
    assert [generator.claim for generator in run.generators.all()] == [claim] * 3
    assert (run.inputs["rules"]["iterations"], run.inputs["rules"]["confirmation_texts"]) == (3, 0)
    assert (run.created_by, nudges) == (admin_user, [run.pk])
    assert "Queued: 0 of at most 9 steps" in page


def test_a_launch_that_cannot_work_stays_on_the_form(admin_client, moon, nudges):
    dry = ModelProfile.objects.get()
    assert "or equal to 1" in submit(admin_client, NEW, model=dry.pk, iterations=0).text
    moon.kpis.update(default_style=None)
    assert "no technique and style" in submit(admin_client, NEW, model=dry.pk).text
    assert (Run.objects.count(), nudges) == (0, [])


def test_a_run_is_paused_and_resumed_from_its_page(admin_client, model, nudges):
    run = refine(*SMALL, "--iterations", 1, foreground=False)
    assert "Paused by" in admin_client.post(url("run_pause", run.pk), follow=True).text
    drain(nudges)
    assert not model.requests
    admin_client.post(url("run_resume", run.pk))
    drain(nudges)
    assert admin_client.get(url("run_progress", run.pk)).headers["HX-Refresh"] == "true"
    assert 'class="badge done"' in admin_client.get(url("run", run.pk)).text


def test_a_second_click_drafts_no_second_study(admin_client, model, lone_persona, nudges):
    run = refine(*SMALL, "--iterations", 1)
    pages = [admin_client.post(url("run_validate", run.pk), follow=True).text for _ in range(2)]
    assert all("is writing this study" in page for page in pages)
    drain(nudges)
    study = Study.objects.get()
    assert (study.status, study.pairs.count()) == ("draft", 8)

    submit(admin_client, url("study_design", study.pk), annotator_count=3)
    submit(admin_client, url("study_review", study.pk), approve_rest="")
    admin_client.post(url("study_open", study.pk))
    assert [person.assignments.count() for person in study.participants.all()] == [8, 8, 8]


def test_every_page_of_a_rehearsal_says_so(admin_client, lone_persona, nudges):
    run = refine(*SMALL, "--iterations", 1, model="dry")
    admin_client.post(url("run_validate", run.pk))
    drain(nudges)
    study = Study.objects.get()
    pages = [
        url("run", run.pk),
        url("run_generator", run.pk, 1),
        *(url(name, study.pk) for name in ("study", "study_review", "study_report")),
    ]
    assert all('class="rehearsal"' in admin_client.get(page).text for page in pages)
    lists = (
        "index",
        "agents_run_changelist",
        "agents_call_changelist",
        "annotation_study_changelist",
    )
    assert all("(rehearsal)" in admin_client.get(url(name)).text for name in lists)


def test_personas_prompts_and_calls_need_their_own_permission(staff_with, model):
    model.edit = scored_by(lambda version: 20 * version)
    run = refine(*SMALL, "--iterations", 1)
    ordinary = ["view_run", "view_call", "view_panel", "view_persona", "change_panel"]
    pages = {
        url("run_generator", run.pk, 1): "Version 2",
        url("agents_panel_change", Panel.objects.get().pk): "Private summary",
        url("agents_call_change", Call.objects.filter(role="evaluator")[0].pk): "Private summary",
    }
    without, trusted = staff_with(*ordinary), staff_with(*ordinary, "view_sensitive")
    for page, secret in pages.items():
        assert secret not in without.get(page).text
        assert secret in trusted.get(page).text


def test_only_a_superuser_decides_where_a_key_is_sent(staff_with, model):
    profile = ModelProfile.objects.get(name="fake")
    page = url("agents_modelprofile_change", profile.pk)
    changes = {"base_url": "http://127.0.0.1/other", "key_env": "OTHER", "concurrency": 7}
    submit(staff_with("change_modelprofile"), page, **changes)
    saved = ModelProfile.objects.get(name="fake")
    assert (saved.base_url, saved.key_env, saved.concurrency) == (profile.base_url, "", 7)


def test_a_model_is_added_with_its_providers_defaults(admin_client, db):
    submit(admin_client, url("agents_modelprofile_add"), name="claude", provider="anthropic")
    profile = ModelProfile.objects.get()
    assert (profile.key_env, profile.concurrency) == ("ANTHROPIC_API_KEY", 8)


def test_handles_do_not_enter_a_persona(admin_client, moon):
    page = url("agents_panel_change", Panel.objects.get().pk)
    assert (
        "looks like a handle" in submit(admin_client, page, **{"personas-0-pseudonym": "@a"}).text
    )
    submit(admin_client, page, **{"personas-0-own_posts": "Ask @made_up.\r\n\r\nSecond."})
    assert Persona.objects.first().own_posts == ["Ask @someone.", "Second."]


@pytest.mark.django_db
def test_a_shipped_topic_loads_from_the_admin(admin_client):
    assert "Choose either" in submit(admin_client, url("load_topic")).text
    submit(admin_client, url("load_topic"), shipped="everyday-myths")
    assert Topic.objects.get().panels.first().personas.count() == 6


def test_the_validation_button_never_pays_for_a_changed_model(admin_client, model, nudges):
    run = refine(*SMALL, "--iterations", 1)
    ModelProfile.objects.filter(name="fake").update(model_id="fake-2")
    page = admin_client.post(url("run_validate", run.pk), follow=True).text
    assert "has been changed since" in page
    assert not Study.objects.exists()
