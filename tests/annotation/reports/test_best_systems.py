"""“Test on people” on a leaderboard."""

import json
import math
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from threading import Barrier

import pytest
from django.core.management import CommandError
from django.db import connection
from django.urls import reverse

from annotation.imports.judgments import import_judgments
from annotation.models import CounterNarrative, EarlierResult, Study
from annotation.reports.building import current_report
from annotation.reports.proposals.leaderboard import propose_from_study
from annotation.studies.scales.proposals import draft_experiment
from tests.agents.studying import csv_bytes
from tests.cnstudy.lab import member
from tests.factories import command
from tests.proposals import arms, drafted, earlier
from tests.scale_studies import bare_experiment, topic_with_conditions

MERITS = {"A": 3.0, "control": 2.0, "C": 1.0, "D": 0.0, "E": -1.0, "F": -2.0}
HEADER = "annotator claim kpi left right left_chosen left_condition right_condition".split()  # noqa: SIM905
WORDS = ["claim_text", "left_text", "right_text"]


def judged(slug="systems", claims=range(1, 7), lacks=(), worded=True):
    """Six systems meet on every claim, but for the pairs of a system and a claim in `lacks`."""
    rows = []
    for claim in claims:
        chance = random.Random(claim)
        for one, other in combinations(MERITS, 2):
            for person in range(8):
                won = chance.random() < 1 / (1 + math.exp(MERITS[other] - MERITS[one]))
                if not {(one, claim), (other, claim)} & set(lacks):
                    words = f"Claim {claim}.", f"{one} on {claim}.", f"{other} on {claim}."
                    row = f"p{person}", claim, "persuasiveness", one, other, int(won), one, other
                    rows.append(row + words * worded)
    file = csv_bytes(HEADER + WORDS * worded, *rows)
    return import_judgments(file, "j.csv", slug, None).study


def leaderboard(study):
    rows = json.loads(command("report", study.slug, "--sections", "leaderboard"))["leaderboard"]
    return {
        (row["condition"].replace("control", "control (texts)"), row["kpi"]): pytest.approx(
            (row["strength"], row["low"], row["high"])
        )
        for row in rows[:4]
    }


def test_the_best_few_become_arms_with_the_leaderboard_s_figures_once(db, admin_client):
    study = judged()
    button = reverse("admin:study_test_on_people", args=[study.pk])
    current_report(study, drawn=True)
    assert button in admin_client.get(reverse("admin:study_report", args=[study.pk])).text
    landed = admin_client.post(button, follow=True)
    assert "the best 4 of 6 systems, by Persuasiveness" in landed.text
    experiment, notes = drafted("--study", study.slug)
    assert ("already" in notes, Study.objects.count()) == (True, 2)
    assert list(arms(experiment)) == ["control", "A", "control (texts)", "C", "D"]
    assert arms(experiment)["C"] == {(str(n), f"C on {n}.") for n in range(1, 7)}
    assert earlier(experiment) == leaderboard(study)
    assert {one.kind for one in EarlierResult.objects.all()} == {"preference"}


def test_claims_that_a_system_lacks_leave_the_arms_and_their_figures(db):
    experiment, notes = drafted("--study", judged(lacks=[("C", 1)]).slug)
    assert "1 claim (1)" in notes
    assert earlier(experiment) == leaderboard(judged("fewer", claims=range(2, 7)))


def test_a_system_with_few_claims_gives_way_to_the_next(db):
    study = judged(lacks=[("A", claim) for claim in range(3, 7)])
    experiment, notes = drafted("--study", study.slug)
    assert "for lack of texts on the others' claims: A." in notes
    assert list(arms(experiment))[1:] == ["control (texts)", "C", "D", "E"]
    assert experiment.claims.count() == 6


def test_simulated_judgments_and_placeholders_are_labelled(db):
    study = judged(claims=[1, 2])
    Study.objects.update(simulated=True)
    CounterNarrative.objects.update(origin="rehearsal")
    experiment, _ = drafted("--study", study.slug)
    result = EarlierResult.objects.first()
    assert result.source.startswith("the simulated annotators")
    assert (result.rehearsal, experiment.rehearsal, experiment.simulated) == (True, True, False)


def test_what_cannot_be_shown_or_has_no_leaderboard_is_refused(db):
    with pytest.raises(CommandError, match="needs the wording"):
        drafted("--study", judged(claims=[1], worded=False).slug)
    with pytest.raises(CommandError, match="has no leaderboard"):
        drafted("--study", bare_experiment(topic_with_conditions()).slug)
    command("create_study", "new", "--topic", "moon", "--annotators", 2, "--compare-conditions")
    with pytest.raises(CommandError, match="Let people judge first"):
        drafted("--study", "new")
    assert Study.objects.count() == 3


def test_the_api_does_the_same_for_those_who_may(db):
    study = judged(claims=[1, 2])
    client = member("ann", (study.topic, "researcher"))

    def ask(client, **data):
        return client.post("/api/v1/test-on-people/", data, content_type="application/json")

    viewer = member("ben", (study.topic, "viewer"))
    assert viewer.post(reverse("admin:study_test_on_people", args=[study.pk])).status_code == 403
    assert ask(viewer, study=study.slug).status_code == 403
    assert ask(client, study=study.slug, topic=study.topic.slug).status_code == 400
    first, second = ask(client, study=study.slug), ask(client, study=study.slug)
    assert (first.status_code, second.status_code) == (201, 200)
    assert first.json()["experiment"] == second.json()["experiment"] == Study.objects.first().slug
    assert ask(client, topic=study.topic.slug, kpi="persuasiveness").status_code == 201


@pytest.mark.postgresql
def test_presses_at_the_same_moment_make_one_draft(transactional_db):
    study, together = judged(claims=[1, 2]), Barrier(4)

    def press(proposal):
        try:
            together.wait(60)
            return draft_experiment(proposal).is_new
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        made = list(threads.map(press, [propose_from_study(study) for _ in range(4)]))
    assert (made.count(True), Study.objects.count()) == (1, 2)
