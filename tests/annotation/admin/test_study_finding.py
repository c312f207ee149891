"""A study's finding on its own page and on the pipeline."""

import pytest
from django.urls import reverse

from analysis.document import Answer, Caution, Document
from annotation.reports.building import current_report
from annotation.reports.study_report import ReportContext
from tests.factories import make_study, record_answers


@pytest.mark.usefixtures("undrawn")
def test_a_finding_is_shown_only_while_its_stored_report_is_current(
    topic, admin_client, monkeypatch
):
    study = make_study(topic)
    first, second = study.participants.all()
    record_answers(first)
    answer = Answer(
        "Reach", "Plain words lead.", "Not settled.", cautions=("One person decides this.",)
    )
    document = Document(("A long summary.",), (Caution("Few people."),), (), answers=(answer,))
    pages = [
        reverse("admin:study", args=[study.pk]),
        reverse("admin:topic_study_results", args=[topic.pk, study.pk]),
    ]

    def shown():
        parts = "Plain words lead.", "Not settled.", "One person decides this.", "Few people."
        return [[part in admin_client.get(page).text for part in parts] for page in pages]

    assert shown() == [[False] * 4] * 2
    with monkeypatch.context() as patch:
        patch.setattr(ReportContext, "document", lambda *_, **__: document)
        current_report(study, drawn=True)
    assert shown() == [[True] * 4] * 2
    page = admin_client.get(pages[0]).text
    assert page.index("Plain words lead.") < page.index("<h3>Design")
    assert "A long summary." not in page
    record_answers(second, 1)
    assert shown() == [[False] * 4] * 2


@pytest.mark.usefixtures("undrawn")
def test_the_pipeline_gives_the_finding_before_the_report_is_opened(
    topic, admin_client, settings, tmp_path
):
    settings.DATA_DIR = tmp_path
    study = make_study(topic)
    for participant in study.participants.all():
        record_answers(participant)
    card = reverse("admin:topic_study_results", args=[topic.pk, study.pk])
    before = admin_client.get(card).context["headline"].sentences
    answers = current_report(study, drawn=True).document.answers
    assert len(before) == len(answers) == 3
    assert before == admin_client.get(card).context["headline"].sentences
