"""The run, study and pipeline pages have one main button, which is the next step."""

import pytest

from agents.models import Run
from annotation.models import Study
from tests.agents.admin.test_pages import url
from tests.agents.runs.driving import SMALL
from tests.agents.studying import improved, start
from tests.buttons import buttons, main_buttons
from tests.factories import make_study, record_answers

pytestmark = pytest.mark.usefixtures("undrawn")


def test_a_run_has_one_main_button_in_every_state(admin_client, moon, model, lone_persona):
    run = improved(model, *SMALL)
    expected = {
        "queued": [],
        "running": [],
        "paused": ["Resume"],
        "failed": ["Retry"],
        "cancelled": [],
        "done": ["Draft a validation study"],
    }
    assert set(expected) == set(Run.Status.values)
    for status, main in expected.items():
        Run.objects.update(status=status)
        page = admin_client.get(url("run", run.pk)).text
        assert main_buttons(page) == main, status
        assert page.count('class="downloads"') == 1
        assert ('data-confirm="A cancelled run' in page) == (status in Run.RESUMABLE)
        assert len(main_buttons(admin_client.get(url("topic_pipeline", moon.pk)).text)) <= 1
    assert buttons(page) == ["Draft a validation study", "More", "Download"]
    pipeline = admin_client.get(url("topic_pipeline", moon.pk)).text
    assert main_buttons(pipeline) == ["Validate by source"]
    assert pipeline.index(url("topic_run_results", moon.pk, run.pk)) < pipeline.index(">Stages<")

    writer = start("build_validation", "check", "--from-run", run.pk, "--annotators", 2)
    assert main_buttons(admin_client.get(url("run", writer.pk)).text) == ["Go to the study"]
    assert main_buttons(admin_client.get(url("study", writer.study_id)).text) == ["Review texts"]


def test_a_study_has_one_main_button_in_every_state(admin_client, topic):
    def main(study, status):
        Study.objects.filter(pk=study.pk).update(status=status)
        page = admin_client.get(url("study", study.pk)).text
        assert page.count('class="downloads"') == (status != "building")
        assert len(buttons(page)) <= 5
        assert len(main_buttons(admin_client.get(url("topic_pipeline", topic.pk)).text)) <= 1
        return main_buttons(page)

    draft, study = make_study(topic, "draft", opened=False), make_study(topic)
    assert (main(draft, "building"), main(draft, "draft")) == ([], ["Open the study"])
    assert main(study, "open") == ["Dashboard"]
    record_answers(study.participants.first(), 1)
    found = [main(study, status) for status in ("open", "paused", "closed")]
    assert found == [["Report"], ["Open again"], ["Report"]]


def test_a_viewer_is_offered_nothing_that_would_be_refused(topic, staff_with):
    study, viewer = make_study(topic), staff_with("view_study")
    record_answers(study.participants.first(), 1)
    for status in ("paused", "closed"):
        Study.objects.update(status=status)
        page = viewer.get(url("study", study.pk)).text
        assert buttons(page) == ["Report", "Dashboard", "More", "Download"]
        assert not any(word in page for word in ("Open again", "Close the study", "Add pairs"))
