import csv
import io
import json

import pytest
from django.urls import reverse

from annotation.judging.answers import TIE
from annotation.models import Study
from tests.agents.kinds.refinement.test_rounds import again, newer, older
from tests.agents.runs.driving import SMALL
from tests.agents.studying import improved, start
from tests.factories import command, record_answers


def tie(left, right):
    return TIE


def validated(model, *ways):
    run = improved(model, *SMALL)
    options = ("--from-run", run.pk, "--annotators", len(ways), "--approve")
    study = start("build_validation", "first", *options).study
    Study.objects.update(ties=True)
    study.refresh_from_db()
    for participant, choose in zip(study.participants.all(), ways, strict=True):
        record_answers(participant, choose=choose)
    return run


def test_a_tie_is_half_a_win_as_in_the_report_and_no_loss(model, lone_persona, admin_client):
    run = validated(model, newer, tie, tie)
    file = admin_client.get(reverse("admin:topic_rounds_file", args=[run.topic_id]))
    [row] = csv.DictReader(io.StringIO(b"".join(file).decode("utf-8-sig")))
    assert (row["wins"], row["ties"], row["n"]) == ("4", "8", "12")
    own = json.loads(command("report", "first", "--format", "json", "--sections", "validation"))
    [high] = [each for each in own["validation"] if each["pair_type"] == "high"]
    same = "low", "high", "pair_low", "pair_high", "pair_p", "claim_p", "annotator_p"
    found = [float(row[key]) for key in ("win_rate", *same)]
    assert found == pytest.approx([2 / 3, *(high[key] for key in same)])
    assert (high["accuracy"], high["refined"]) == (pytest.approx(2 / 3), True)
    page = admin_client.get(reverse("admin:topic_rounds", args=[run.topic_id])).text
    assert "won 4 and tied 8 of 12 judgments (66.7%, with a tie as half)" in page
    second = again(run)
    assert not any(generator.testimony["losses"] for generator in second.generators.all())
    assert second.study.ties


def test_the_manager_is_told_how_many_had_no_preference(model, lone_persona, admin_client):
    run = again(validated(model, older, tie, tie))
    told = run.calls.filter(role="manager").first().user
    assert told.count("(1 of 3 chose the second, and 2 had no preference)") == 4
    page = admin_client.get(reverse("admin:run_generator", args=[run.pk, 1])).text
    assert page.count("1 of 3, and 2 had no preference.") == 4
