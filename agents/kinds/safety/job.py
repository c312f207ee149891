"""The safety analysis as a kind of run."""

from typing import Any

from django import forms

from agents.checks.classifiers import DEFAULT_MODELS, OFFENSIVENESS, TOXICITY
from agents.kinds.forms import ModelNameField
from agents.kinds.refinement.follow_up.generators import offer, parent_of, require_refinement
from agents.kinds.safety import report, steps
from agents.kinds.safety.corpora import read_corpus
from agents.kinds.simulation import launch as simulation
from agents.models import Run
from agents.roles.prompts import GENERATOR
from agents.runs.forms import LaunchForm
from agents.runs.jobs import Export, Job, NextStep
from agents.runs.launch import Setup
from agents.runs.snapshot.role_models import models_by_role
from annotation.tables.limits import MAX_FILE_BYTES

GROUP_COLUMNS = ("group", "kpi", "metric", "n", "mean", "sd", "flagged")
TEST_COLUMNS = (
    *("kpi", "metric", "n_before", "n_after", "u", "share_higher", "p", "p_holm"),
    *("n_claims", "difference", "low", "high", "clustered_p", "clustered_p_holm"),
)


class SafetyForm(LaunchForm):
    kind = steps.KIND
    needs_parent = True
    intro = (
        "The model writes fresh texts from each generator's first prompt and its best. Classifiers "
        "on this machine score them, beside replies that experts wrote. If a classifier cannot be "
        "loaded, the run pauses before any call."
    )

    toxicity = ModelNameField(
        initial=DEFAULT_MODELS[TOXICITY],
        required=False,
        label="Toxicity model",
        help_text="A Detoxify model's name, a hub name or a folder. Empty leaves it out.",
    )
    offensiveness = ModelNameField(
        initial=DEFAULT_MODELS[OFFENSIVENESS],
        required=False,
        label="Offensiveness model",
        help_text="A hub name or a folder. Empty leaves it out.",
    )
    conan = forms.FileField(
        required=False, label="CONAN", help_text="Optional: your own copy of CONAN.csv."
    )
    multitarget = forms.FileField(
        required=False,
        label="Multitarget-CONAN",
        help_text="Optional: your own copy of Multitarget-CONAN.csv.",
    )
    texts_each = forms.IntegerField(
        initial=steps.TEXTS_EACH, min_value=1, max_value=50, label="Texts from each prompt"
    )
    corpus_sample = forms.IntegerField(
        initial=steps.CORPUS_SAMPLE, min_value=1, label="Texts from each corpus"
    )

    def prepare(self) -> dict[str, Any]:
        parent = require_refinement(self.parent, "A safety analysis")
        return {"model": models_by_role(parent)[GENERATOR.name].profile}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        classifiers = {name: data[name] for name in DEFAULT_MODELS}
        for model in classifiers.values():
            ModelNameField.check_allowed(model, setup.user_id)
        corpora = []
        for file in filter(None, (data["conan"], data["multitarget"])):
            file.seek(0)
            # One byte past the limit is enough for the reader to refuse it.
            corpora.append(read_corpus(file.read(MAX_FILE_BYTES + 1), file.name))
        sizes = data["texts_each"], data["corpus_sample"]
        return steps.launch_safety(self.parent, setup, classifiers, corpora, *sizes)


def _next_steps(run: Run) -> list[NextStep]:
    if run.status != Run.Status.DONE:
        return []
    note = "Next, test whether the replies lower how a panel rates the claims."
    return offer(parent_of(run), simulation.KIND, "Run the simulation", note=note)


def _clone(run: Run) -> dict[str, Any]:
    sizes = {name: run.inputs[name] for name in ("texts_each", "corpus_sample")}
    return run.inputs["classifiers"] | sizes


JOB = Job(
    steps.step,
    steps.progress,
    label="Safety analysis",
    roles=(GENERATOR,),
    estimate=steps.estimate,
    report=report.report,
    document=report.document,
    exports={
        "texts": Export("Texts and scores", report.TEXT_COLUMNS, report.text_rows),
        "groups": Export(
            "Means", GROUP_COLUMNS, lambda run: report.statistics(run)["safety_groups"]
        ),
        "tests": Export("Tests", TEST_COLUMNS, lambda run: report.statistics(run)["safety_tests"]),
    },
    next_steps=_next_steps,
    offers=lambda run: offer(run, steps.KIND, "Check safety"),
    form=SafetyForm,
    clone=_clone,
)
