"""Pages that compute a small study's figures read a large one's from its stored report."""

from django.urls import reverse
from django.utils.html import escape

from analysis.rendering.figure_sources import figures_from, no_figure
from annotation.models import Task
from annotation.reports.building import current_report
from annotation.reports.store import Store
from annotation.worker.tasks import do_here
from tests.factories import Annotator, attentively, make_study


def test_they_wait_for_the_report_and_say_its_time(
    admin_client, client, topic, settings, tmp_path, monkeypatch
):
    settings.DATA_DIR = tmp_path
    study, draft = make_study(topic), make_study(topic, "next", opened=False)
    Annotator(client, study.participants.first()).consent().judge_all(attentively)
    invite = reverse("admin:study_invite", args=[draft.pk])
    headline = reverse("admin:topic_study_results", args=[topic.pk, study.pk])

    def scores(page):
        return [(one.r, one.chance_r) for one in page.context["candidates"]]

    computed = scores(admin_client.get(invite))
    page = admin_client.get(headline)
    sentences, warnings = page.context["headline"]
    assert escape(sentences[0]) in page.text
    for module in ("annotation.reports.earlier_annotators", "agents.pipeline.headlines"):
        monkeypatch.setattr(f"{module}.MAX_QUICK_JUDGMENTS", 17)
    waiting = admin_client.get(invite)
    assert "Open the report" in waiting.text
    assert scores(waiting) == [(None, None)] != computed
    assert "report once" in admin_client.get(headline).text

    with figures_from(no_figure):
        stored = current_report(study, ["consistency", "strengths"], drawn=True)
    do_here(Task.REPORT, study.pk, lambda lease: Store(study.pk).save(stored, lease))
    ready = admin_client.get(invite)
    assert (scores(ready), "UTC" in ready.text) == (computed, True)
    monkeypatch.setattr("annotation.reports.page.finding.MAX_PROMPTLY_CHECKED", 17)
    (dated, *rest), stored_warnings = admin_client.get(headline).context["headline"]
    assert (dated[:6], tuple(rest), stored_warnings) == ("As of ", sentences, warnings)
