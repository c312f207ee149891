"""What the report of an experiment or a rating study says beside its statistics."""

import json

import pytest

from analysis.document import Caution
from annotation.judging.flow import withdraw
from annotation.models import CounterNarrative, Item, Rating, Response, Study
from annotation.reports.building import current_report
from annotation.reports.scales.describing import scale_warnings
from annotation.reports.version import version_of
from annotation.studies.participants import exclude
from tests.factories import command
from tests.scale_bots import take_part
from tests.scale_studies import (
    add_ratings,
    add_responses,
    bare_experiment,
    bare_rating_study,
    topic_with_conditions,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def experiment():
    study = bare_experiment(topic_with_conditions(), annotator_count=30)
    return add_responses(study, {"facts": -15})


def inflation(study, **changes):
    Study.objects.filter(pk=study.pk).update(**changes)
    study.refresh_from_db()
    lines = current_report(study, ["attrition"]).report.warnings
    return [line for line in lines if "inflate" in line and isinstance(line, Caution)]


def test_stopping_is_warned_of_until_it_closes_at_its_planned_size(experiment):
    for status in ("open", "paused"):
        [line] = inflation(experiment, status=status)
        assert "at the planned 30 participants" in line
    assert inflation(experiment, status="closed") == []
    [line] = inflation(experiment, annotator_count=60)
    assert "closed with 30 of the planned 60" in line
    [line] = inflation(experiment, annotator_count=20)
    assert "than were planned: 30 against 20" in line


def test_a_withdrawn_text_is_not_said_to_have_been_skipped_as_distressing(client):
    study = bare_rating_study(topic_with_conditions())
    bot = take_part(client, study.participants.first(), pages=1)
    bot.post(bot.page.form() | {"skip": "yes"})
    CounterNarrative.objects.update(status="rejected")
    bot.reload()
    assert Item.objects.filter(skipped=True).count() == 3
    assert any("skipped as distressing: 1." in line for line in scale_warnings(study))


def test_the_methods_count_people_as_assigned(experiment):
    first, second = experiment.participants.all()[:2]
    withdraw(first)
    exclude(second, "A bot")
    methods = command("report", experiment.slug, "--format", "methods")
    assert "We compared a control with 2 conditions" in methods
    assert "We excluded 1 participant (A bot: 1)" in methods
    assert "Of 30 assigned, 29 participants gave an outcome" in methods
    assert not {"pair", "pairs", "annotators", "judgments"} & set(methods.split())


@pytest.mark.parametrize("field", ["before", "after"])
def test_a_response_edited_by_a_script_renews_the_report(experiment, field):
    before = version_of(experiment.pk)
    row = Response.objects.first()
    Response.objects.filter(pk=row.pk).update(**{field: getattr(row, field) + 0.5})
    assert version_of(experiment.pk) != before


def test_the_direction_of_a_scale_renews_the_report(experiment):
    before = version_of(experiment.pk)
    experiment.scales.update(aim="higher")
    assert version_of(experiment.pk) != before


def test_a_rating_studys_report_follows_its_ratings():
    study = add_ratings(bare_rating_study(topic_with_conditions()))

    def means():
        return {row["mean"] for row in json.loads(command("report", study.slug))["ratings"]}

    assert len(means()) > 1
    Rating.objects.update(value=2)
    assert means() == {2}
