"""A run's page and files beside a worker."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from django.urls import reverse

from agents.kinds.judge import report as judge_report
from agents.models import ModelProfile, Run
from agents.runs.reports import kept
from agents.runs.reports.document import run_document
from agents.runs.reports.kept import run_version
from agents.runs.reports.report import run_report
from analysis.rendering.figure_sources import figures_from
from annotation.models import Claim, CounterNarrative, Kpi, Study, Task
from annotation.studies.life_cycle import close_study, open_study
from annotation.studies.participants import exclude
from tests.agents.kinds.judge.conftest import by_merit, choosing, draft, judge
from tests.agents.runs.driving import SMALL, refine
from tests.annotation.reports.test_kept_files import progress_url
from tests.annotation.worker.driving import Worker
from tests.factories import record_answers

POLL = {"HX-Request": "true"}


@pytest.fixture
def judged(model, tmp_path):
    model.edit = choosing(by_merit)
    study = draft(tmp_path, claims=2)
    return judge(), study


def test_a_judge_s_version_changes_with_all_that_its_report_shows(judged):
    run, study = judged

    def state():
        now = Run.objects.get(pk=run.pk)
        with figures_from(lambda key, draw: key):
            return run_version(run.pk), repr((found := run_report(now), run_document(now, found)))

    changes = [
        lambda: CounterNarrative.objects.filter(condition="secret-small").update(condition="tiny"),
        lambda: Claim.objects.filter(pk=study.pairs.first().claim_id).update(text="Bats sing."),
        lambda: open_study(study),
        lambda: [record_answers(each, choose=by_merit) for each in study.participants.all()],
        lambda: exclude(study.participants.first(), "Careless."),
        lambda: close_study(study),
        lambda: Kpi.objects.update(definition="Something else."),
        lambda: ModelProfile.objects.update(model_id="another"),
        lambda: Study.objects.update(name="Renamed"),
        lambda: Run.objects.update(study=None),
    ]
    before = state()
    assert state() == before
    for change in changes:
        change()
        version, shown = state()
        assert (version != before[0], shown != before[1]) == (True, True), changes.index(change)
        before = version, shown


def test_a_judge_s_kept_report_does_not_outlive_its_code(judged, monkeypatch):
    before, read = run_version(judged[0].pk), Path.read_bytes
    edited = Path(judge_report.__file__)
    monkeypatch.setattr(Path, "read_bytes", lambda file: read(file) + b"#" * (file == edited))
    monkeypatch.setattr(kept, "source_version", kept.source_version.__wrapped__)
    assert run_version(judged[0].pk) != before


@pytest.mark.django_db(transaction=True)
def test_the_worker_computes_a_judge_s_report_once(judged, admin_client, monkeypatch, undrawn):
    (run, _), worker, computed = judged, Worker(monkeypatch), []
    real = judge_report.standings
    monkeypatch.setattr(judge_report, "standings", lambda it: computed.append(1) or real(it))
    page = reverse("admin:run", args=[run.pk])
    worker.busy = True
    poll = progress_url(admin_client.get(page, {"tab": "methods"}).text)
    assert not computed
    worker.catch_up()
    assert 'id="usage"' in admin_client.get(poll, headers=POLL).text
    assert admin_client.get(poll).url == f"{page}?tab=methods"
    assert "not people&#x27;s" in admin_client.get(page).text
    assert (computed, worker.asked) == ([1], [Task.FILE])


@pytest.mark.django_db(transaction=True)
def test_a_run_s_files_are_made_once_and_again_after_a_change(
    admin_client, lone_persona, monkeypatch, undrawn
):
    run, worker = refine(*SMALL, "--iterations", 2, model="dry"), Worker(monkeypatch)
    address = reverse("admin:run_report_file", args=[run.pk, "report.zip"])

    def status():
        archive = zipfile.ZipFile(io.BytesIO(admin_client.get(address).getvalue()))
        return json.loads(archive.read("report.json"))["status"]

    assert (status(), status(), len(worker.asked)) == ("done", "done", 1)
    Run.objects.update(status="running")
    assert status() == "running"

    # A run under way keeps what was last drawn on its page, until the worker has more.
    page = reverse("admin:run", args=[run.pk])
    assert "seen=running-" in admin_client.get(page).text
    worker.busy = True
    Run.objects.update(status="queued")
    assert "seen=running-" in admin_client.get(page).text
    worker.catch_up()
    assert "seen=queued-" in admin_client.get(page).text
