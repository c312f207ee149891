import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from agents.models import ModelProfile, PostSet, Run
from agents.pipeline.stages import stages_of
from agents.runs.jobs import JOBS
from annotation.models import Topic
from tests.agents.kinds.claims.conftest import embedded  # noqa: F401
from tests.agents.runs.driving import SMALL, refine
from tests.agents.studying import csv_bytes, improved, start
from tests.forms import submit


def states(topic):
    return {stage.title: stage.state + "*" * stage.is_next for stage in stages_of(topic)}


def button(page, label):
    return html.unescape(re.search(rf'href="([^"]*)"[^>]*>{label}</a>', page)[1])


def test_a_new_topic_starts_with_its_claims(db):
    found = states(Topic.objects.create(slug="new", name="New"))
    assert list(found.values()) == ["ready*", *["waiting"] * 4, "ready", *["waiting"] * 9]


def test_states_follow_the_work(moon, model, lone_persona, nudges):
    assert states(moon)["Pilot study"] == "ready*"
    queued = refine(*SMALL, foreground=False)
    assert {"Refinement": "running", "Safety": "waiting"}.items() <= states(moon).items()
    Run.objects.filter(pk=queued.pk).update(status="paused")
    assert states(moon)["Refinement"] == "attention*"
    real = improved(model, *SMALL)
    refine(*SMALL, "--iterations", 1, model="dry")
    assert {"Refinement": "done", "Validation": "ready*"}.items() <= states(moon).items()
    assert stages_of(moon)[-2].actions[0].url.endswith(f"parent={real.pk}")
    start("build_validation", "check", "--from-run", real.pk, "--annotators", 2)
    assert states(moon)["Validation"] == "attention*"
    moon.studies.update(status="closed")
    assert states(moon)["Validation"] == "done"
    improved(model, *SMALL)
    assert states(moon)["Validation"] == "ready*"


def test_each_refinement_needs_a_simulation_of_its_own(moon, model, lone_persona, nudges):
    first = improved(model, *SMALL)
    simulation = refine(*SMALL, foreground=False)
    Run.objects.filter(pk=simulation.pk).update(kind="simulation", parent=first, status="done")
    assert states(moon)["Simulation"] == "done"
    improved(model, *SMALL)
    assert states(moon)["Simulation"] == "ready"


def test_a_run_is_headed_by_its_kind(moon, model, lone_persona, nudges, admin_client):
    run = improved(model, *SMALL)
    page = admin_client.get(reverse("admin:run", args=[run.pk])).text
    assert re.search(rf'class="title"[^>]*>Refinement: run {run.pk} ', page)


@pytest.mark.usefixtures("embedded")
def test_every_study_starts_from_the_pipeline_and_reports_back_to_it(
    moon, model, lone_persona, nudges, admin_client
):
    improved(model, *SMALL, iterations=3)
    model.edit = lambda request, content: content
    home = reverse("admin:topic_pipeline", args=[moon.pk])
    rows = [
        (n % 2, f"sugar{n} a{n} b{n}" if n % 3 else f"goldfish{n} c{n} d{n}") for n in range(32)
    ]
    file = SimpleUploadedFile("posts.csv", csv_bytes(("author", "text"), *rows))
    submit(admin_client, button(admin_client.get(home).text, "Upload posts"), file=file)
    fake = {"model": ModelProfile.objects.get(name="fake").pk}
    launches = {
        "Extract claims": fake,
        "Build a panel": fake,
        "Test fidelity": fake,
        "Analyse by theme": {},
        "Validate by source": {},
        "Validate by score gap": {},
        "Check safety": {"toxicity": "", "offensiveness": ""},
        "Run the simulation": {},
    }
    for label, changes in launches.items():
        url = button(admin_client.get(home).text, label)
        before = Run.objects.count()
        estimate = submit(admin_client, url, estimate="1", **changes)
        assert Run.objects.count() == before
        queued = submit(admin_client, url, **changes)
        assert "<progress" in queued.text, label
        run = start("resume", nudges[-1], model=None)
        assert run.calls.count() <= sum(
            line.calls for line, _ in estimate.context.get("lines") or []
        )
        page = admin_client.get(reverse("admin:run", args=[run.pk])).text
        assert ('role="img"' in page) == (run.kind != "safety")
        for name in JOBS[run.kind].exports:
            assert admin_client.get(reverse("admin:run_table", args=[run.pk, name])).getvalue()
    assert states(moon)["Safety"] == "ready"
    results = re.findall(r'hx-get="([^"]*pipeline/[^"]*)"', admin_client.get(home).text)
    headlines = " ".join(admin_client.get(url).text for url in results)
    for words in ("2 clusters", "with 2 personas", "of 20 answers", "mean delta", "vanilla"):
        assert words in headlines
    assert "Read with care" in headlines


@pytest.mark.usefixtures("embedded")
def test_posts_need_the_permission_for_persona_material(moon, model, staff_with):
    run = start("extract_claims", "--topic", "moon")
    codenames = ("view_topic", "view_run", "add_run", "add_claim", "view_postset", "add_postset")
    outsider, trusted = staff_with(*codenames), staff_with(*codenames, "view_sensitive")
    for url in (
        reverse("admin:run_claims", args=[run.pk]),
        reverse("admin:run_table", args=[run.pk, "posts"]),
        reverse("admin:postset", args=[PostSet.objects.get().pk]),
        reverse("admin:agents_postset_changelist"),
        reverse("admin:upload_posts"),
        reverse("admin:run_launch", args=["claims"]),
    ):
        assert outsider.get(url).status_code in (403, 404)
        assert trusted.get(url).status_code == 200
    for url in (
        reverse("admin:run", args=[run.pk]),
        reverse("admin:topic_pipeline", args=[moon.pk]),
    ):
        page = outsider.get(url)
        assert (page.status_code, "Secret" in page.text) == (200, False)
        assert "Review the claims" not in page.text
