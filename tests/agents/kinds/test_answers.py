"""What a run's first screen says, and the step that it leads to."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from agents.checks.classifiers import LABELS
from agents.models import Run
from agents.pipeline.stages import stages_of
from agents.runs.jobs import next_steps_of
from annotation.models import Study
from tests.agents.reading import cautions, read
from tests.agents.runs.driving import SMALL, refine, report, scored_by, set_profile
from tests.agents.studying import improved, start

pytestmark = pytest.mark.usefixtures("lone_persona")


def main_step(run):
    steps = next_steps_of(Run.objects.get(pk=run.pk))
    assert len({step.url for step in steps}) == len(steps)
    return steps[0].label


def test_each_kpi_gets_its_own_gain_and_luck_among_kpis_is_no_gain(model):
    run = improved(model, "--claim", 1)
    noise = np.array([-3, 3] * 5, dtype=float)
    for generator, gain in zip(run.generators.all(), (10, 3.2, 0), strict=True):
        sides = {"first": 50 + noise, "best": 50 + gain + noise}
        generator.confirmation_scores = {
            side: [{"mean": mean, "n": 1} for mean in means] for side, means in sides.items()
        }
        generator.save()
    p = [stats.ttest_ind(gain + noise, noise, equal_var=False).pvalue for gain in (10, 3.2, 0)]
    found = report(run)["headline_by_kpi"]
    assert p[1] < 0.05
    assert [row["p_holm"] for row in found] == pytest.approx(multipletests(p, method="holm")[1])

    sure, lucky, none = read(run).answers
    assert sure.finding.startswith("Confirmed gain: the best prompt scored +10.0")
    assert lucky.finding.startswith("No gain shown: the best prompt scored +3.2")
    assert ("luck" in lucky.certainty, "luck" in none.certainty) == (True, False)
    words = [
        part
        for answer in (sure, lucky, none)
        for part in (answer.finding, answer.certainty, answer.replies[0].note)
    ]
    assert len(" ".join(words).split()) < 150


def test_methods_name_the_models_that_were_called_and_the_runs_own_settings(model):
    set_profile(temperature=0.3)
    model.edit = scored_by(lambda version: 9 * version)
    found = read(refine(*SMALL, "--iterations", 2, "--patience", 4, "--seed", 17))
    for words in (
        "Algorithm 1 of Kronfeld et al. (2026)",
        "1 invented persona",
        "after 2 iterations, or after 4 in a row",
        "10 fresh texts",
        "generator, evaluator, mediator and manager was fake-1",
        "(openai-compatible, temperature 0.3)",
        "seed 17",
        "[Ethics approval",
    ):
        assert words in found.methods
    assert not any(words in found.methods for words in ("checker", "REHEARSAL", "[Pay", "Private"))
    in_tab = {section.key: section for section in found.sections if section.tab == "methods"}
    assert (list(in_tab), in_tab["methods"].paragraphs) == (["methods", "usage"], (found.methods,))


def test_a_rise_in_harm_is_named_and_one_short_of_proof_is_not_called_safe(model, monkeypatch):
    parent = improved(model, "--kpi", "shareability")
    monkeypatch.setattr(
        "agents.kinds.safety.steps.classify",
        lambda name, _, texts: [dict.fromkeys(LABELS[name], 0.1) for _ in texts],
    )
    run = start("check_safety", "--from-run", parent.pk, "--texts-each", 1)
    after = run.safety_texts.filter(group="after")
    rises = {"toxicity": (0.6, 0.602), "insult": (0.3, 0.32), "threat": (0.05, 0.15)}
    for place, text in enumerate(after):
        text.scores |= {metric: scores[place] for metric, scores in rises.items()}
        text.save()
    [answer] = read(run).answers
    assert answer.finding == (
        "Scores were higher after refinement for toxicity (+0.501). "
        "No test is possible for offensiveness."
    )
    assert "a rise in insult (+0.210)" in answer.cautions[0]
    assert "0 of 2 texts before refinement, and 2 of 2 after" in answer.cautions[1]


def test_a_refinement_leads_to_validation_then_safety_then_the_simulation(model):
    run = improved(model, *SMALL)
    themes = start("analyse_themes", "--from-run", run.pk, model=None)
    start("build_validation", "dry", "--from-run", run.pk, "--annotators", 1, model="dry")
    assert main_step(run) == main_step(themes) == "Draft a validation study"
    writing = start("build_validation", "real", "--from-run", run.pk, "--annotators", 1)
    assert main_step(run) == main_step(writing) == "Go to the study"
    Study.objects.update(status="closed")
    themes.delete()
    assert main_step(run) == "Check safety"
    assert [stage.title for stage in stages_of(run.topic) if stage.is_next] == ["Safety"]
    unscored = ("--toxicity-model=", "--offensiveness-model=")
    safety = start("check_safety", "--from-run", run.pk, *unscored)
    assert "No toxicity model" in cautions(safety)
    assert (main_step(safety), main_step(run)) == ("Check safety with a classifier", "Check safety")
    safety.inputs["classifiers"]["toxicity"] = "original"
    safety.save()
    safety.safety_texts.update(scores={"toxicity": 0.1})
    assert main_step(safety) == main_step(run) == "Run the simulation"


def test_nobody_is_sent_to_validate_prompts_that_did_not_change(model):
    model.edit = scored_by(lambda version: 50 - 9 * version)
    assert main_step(refine(*SMALL, "--iterations", 2)) == "Refine with other settings"
