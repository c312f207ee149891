import html
import re
from collections import Counter
from itertools import combinations

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.kinds.judge.inputs import JudgeInputs, SampledPair, Wording
from agents.kinds.judge.sampling import balanced, shuffled
from agents.models import ModelProfile, Panel, Run
from agents.runs.reports.report import run_report
from annotation.models import CounterNarrative, Study
from annotation.studies.life_cycle import open_study
from cnstudy.api.tokens import issue_token
from tests.agents.kinds.judge.conftest import judge
from tests.agents.studying import start, table
from tests.factories import record_answers
from tests.forms import submit


def link(page, label):
    return html.unescape(re.search(rf'href="([^"]*)">{re.escape(html.escape(label))}<', page)[1])


def test_the_study_leads_to_the_form_and_to_a_labelled_rehearsal(study, admin_client, nudges):
    address = reverse("admin:study", args=[study.pk])
    form = link(admin_client.get(address).text, "Have a model judge")
    choices = {"model": ModelProfile.objects.get(name="dry").pk, "max_pairs": 6}
    [(line, _)] = submit(admin_client, form, estimate="1", **choices).context["lines"]
    assert "<progress" in submit(admin_client, form, **choices).text
    run = start("resume", nudges[-1], model=None)
    assert run.calls.count() == line.calls == 12
    assert "say nothing about the texts" in run_report(run)["warnings"][0]
    assert {row["rehearsal"] for row in table(run, "model_verdicts")} == {1}

    open_study(study)
    record_answers(study.participants.first(), pairs=3)
    for page in (address, reverse("admin:study_report", args=[study.pk])):
        found = link(admin_client.get(page).text, "A model's verdicts (rehearsal)")
        assert found == reverse("admin:run", args=[run.pk])
    assert html.escape("a model's verdicts, not people's") in admin_client.get(found).text
    CounterNarrative.objects.update(text="")
    assert "Have a model judge" not in admin_client.get(address).text


def test_the_api_launches_it_with_no_panel(study, client, admin_user, nudges):
    options = {"study": "systems", "model": "fake", "guidance": "Be kind.\nBe brief."}
    made = client.post(
        "/api/v1/runs/",
        {"kind": "judge", "topic": "bats", "options": options},
        "application/json",
        headers={"Authorization": f"Token {issue_token(admin_user, 'test')}"},
    )
    inputs = JudgeInputs.of(Run.objects.get(pk=made.json()["id"]))
    assert (inputs.readers, inputs.guidance, len(inputs.pairs)) == ([], options["guidance"], 36)


def test_unusable_texts_are_counted_and_bad_choices_refused(study):
    def refused(words, *options):
        with pytest.raises(CommandError, match=words):
            judge(*options)

    texts = CounterNarrative.objects.filter(claim__topic=study.topic)
    Panel.objects.update(topic=study.topic)
    refused("from 1 to 5,000", "--max-pairs", 5001)
    refused("at most 10,000 characters", "--guidance", "a" * 10_001)
    refused("Remove the words, or choose no panel", "--guidance", "Be kind.", "--panel", "Doubters")
    assert not Run.objects.exists()

    texts.filter(pk=texts.first().pk).update(status="rejected")
    texts.filter(pk=texts.last().pk).update(text="")
    report = run_report(judge("--max-pairs", 1))
    assert (report["pairs_available"], report["pairs_unusable"]) == (30, 6)
    assert "Left out of the sample: 6 pairs" in report["warnings"][0]
    texts.update(text="")
    refused("Import the wordings first")
    study.pairs.all().delete()
    refused("has no pairs yet")
    Study.objects.update(status="building")
    refused("are unfinished")


def every_pair(claims, systems, named=True):
    return [
        SampledPair(
            Wording(claim, str(claim), ""),
            *(Wording(claim * systems + n, str(n), "", f"system {n}" * named) for n in two),
        )
        for claim in range(claims)
        for two in combinations(range(systems), 2)
    ]


def spread(counted):
    counts = Counter(counted).values()
    return max(counts) - min(counts)


@pytest.mark.parametrize(("claims", "systems", "size"), [(100, 4, 200), (7, 5, 33), (3, 30, 90)])
def test_a_sample_is_balanced_over_claims_and_systems(claims, systems, size):
    pairs = every_pair(claims, systems)
    for seed in range(5):
        sample = balanced(shuffled(pairs, seed), size)
        assert len(set(sample)) == size
        assert balanced(shuffled(pairs, seed), size // 2) == sample[: size // 2]
        assert spread(pair.claim for pair in sample) <= 1
        assert spread((pair.first.condition, pair.second.condition) for pair in sample) <= 2
        assert spread(text.condition for p in sample for text in (p.first, p.second)) <= 2
    assert set(balanced(pairs, 10**6)) == set(pairs)


def test_without_conditions_it_spreads_over_texts_and_prefers_what_people_judged():
    pairs = shuffled(every_pair(2, 10, named=False), 0)
    assert len({text for pair in balanced(pairs, 10) for text in pair.ids}) == 20
    judged = {pair.ids for pair in pairs[-20:]}
    assert {pair.ids for pair in balanced(pairs, 10, judged)} <= judged
