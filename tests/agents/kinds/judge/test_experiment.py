"""“Test on people” on a model's leaderboard."""

import pytest
from django.urls import reverse

from annotation.models import CounterNarrative, EarlierResult
from tests.agents.kinds.judge.conftest import SYSTEMS, judge
from tests.agents.runs.driving import report
from tests.proposals import arms, drafted, earlier


def test_the_model_s_best_systems_become_arms_with_the_words_that_it_read(study, admin_client):
    run = judge("--max-pairs", 24)
    page = admin_client.get(reverse("admin:run", args=[run.pk])).text
    assert reverse("admin:run_test_on_people", args=[run.pk]) in page
    experiment, _ = drafted("--from-run", run.pk)
    assert set(arms(experiment)) == {"control", *SYSTEMS}
    assert earlier(experiment) == {
        (row["condition"], row["kpi"]): pytest.approx((row["strength"], row["low"], row["high"]))
        for row in report(run)["model_leaderboard"]
    }
    assert EarlierResult.objects.first().source.startswith(f"the judge in run {run.pk}")

    experiment.delete()
    CounterNarrative.objects.filter(pk=CounterNarrative.objects.last().pk).update(text="New.")
    experiment, notes = drafted("--from-run", run.pk)
    assert (experiment.claims.count(), "Left out: 1 text" in notes) == (5, True)
