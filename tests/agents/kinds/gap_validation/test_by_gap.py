import json
from collections import Counter

import pytest
from django.core.management import CommandError

from agents.models import Iteration
from annotation.models import Study
from tests.agents.runs.driving import SMALL, report
from tests.agents.studying import improved, start, table
from tests.factories import Annotator, command

pytestmark = pytest.mark.usefixtures("lone_persona")


def build(parent, *options):
    arguments = "gaps", "--from-run", parent.pk, "--annotators", 2, *options
    return start("build_gap_validation", *arguments, model=None)


def version(text):
    return int(text.split()[1])


def test_six_pairs_a_generator_whose_gold_is_the_higher_score(model, client):
    run = build(improved(model, *SMALL, iterations=10), "--approve")
    rows = table(run, "pairs")
    assert Counter(row["pair_type"] for row in rows) == {"high": 3, "low": 3}
    assert max(Counter(row[side] for row in rows for side in ("first", "second")).values()) == 2
    for row in rows:
        gap = version(row["second_text"]) - version(row["first_text"])
        assert row["gold"] == row["second"]
        assert gap >= 7 if row["pair_type"] == "high" else gap == 1
    assert (report(run)["shortfalls"], model.requests) == ([], [])

    for participant in run.study.participants.all():
        annotator = Annotator(client, participant).consent()
        assert [name for name in annotator.answers() if "choice" in name] == [
            "choice_persuasiveness"
        ]
        annotator.judge_all(lambda left, right: "A" if version(left) > version(right) else "B")
    found = json.loads(command("report", "gaps"))
    assert (found["validation"][0]["n"], found["validation"][0]["accuracy"]) == (6, 1)
    assert found["validation_low_pairs"][0]["gold_share"] == 1


def test_a_short_run_gives_fewer_pairs_and_the_reason(model):
    parent = improved(model, "--kpi", "shareability", iterations=3)
    Iteration.objects.filter(generator__number=2).update(text="The same every time.")
    run = build(parent)
    assert [
        (r["claim"], r["high"] + r["low"], r["reason"][:40]) for r in report(run)["shortfalls"]
    ] == [
        ("1", 3, "The run is too short: 3 different texts,"),
        ("2", 0, "The run is too short: 1 different text, "),
    ]
    assert (run.study.status, run.study.claims.count()) == ("draft", 1)
    assert set(run.study.drafted_texts.values_list("status", flat=True)) == {"pending"}


def test_a_run_with_no_two_texts_is_refused(model):
    with pytest.raises(CommandError, match="gives no pairs"):
        build(improved(model, *SMALL, iterations=1))
    assert not Study.objects.exists()
