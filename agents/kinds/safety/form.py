"""The options of a safety analysis."""

from pathlib import Path
from typing import Any

from django import forms

from agents.checks.classifiers import DEFAULT_MODELS, OFFENSIVENESS, TOXICITY
from agents.kinds.forms import ModelNameField, check_model_name
from agents.kinds.refinement.follow_up.parent import require_refinement
from agents.kinds.safety.corpora import read_corpus
from agents.kinds.safety.inputs import SafetyInputs
from agents.kinds.safety.launch import CORPUS_SAMPLE, KIND, TEXTS_EACH, launch_safety
from agents.models import Run
from agents.roles.prompts import GENERATOR
from agents.runs.forms import Flag, LaunchForm
from agents.runs.launch import Setup
from agents.runs.snapshot.role_models import models_by_role
from annotation.management.files import ImportCommand
from annotation.tables.limits import MAX_FILE_BYTES


class SafetyForm(LaunchForm):
    kind = KIND
    needs_parent = True
    intro = (
        "The model writes fresh texts from each generator's first prompt and its best. Classifiers "
        "on this machine score them, beside replies that experts wrote. If a classifier cannot be "
        "loaded, the run pauses before any call."
    )
    flags = {
        "toxicity": Flag("--toxicity-model", metavar="NAME"),
        "offensiveness": Flag("--offensiveness-model", metavar="NAME"),
        "corpus": Flag(
            "--corpus",
            action="append",
            default=[],
            metavar="FILE",
            help="CONAN.csv or Multitarget-CONAN.csv",
        ),
    }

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
        initial=TEXTS_EACH, min_value=1, max_value=50, label="Texts from each prompt"
    )
    corpus_sample = forms.IntegerField(
        initial=CORPUS_SAMPLE, min_value=1, label="Texts from each corpus"
    )

    def prepare(self) -> dict[str, Any]:
        parent = require_refinement(self.parent, "A safety analysis")
        return {"model": models_by_role(parent)[GENERATOR.name].profile}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        classifiers = {name: data[name] for name in DEFAULT_MODELS}
        for model in classifiers.values():
            check_model_name(self, model, setup)
        paths = data.get("corpus", [])
        corpora = [read_corpus(ImportCommand().read(path), Path(path).name) for path in paths]
        for file in filter(None, (data["conan"], data["multitarget"])):
            file.seek(0)
            # One byte past the limit is enough for the reader to refuse it.
            corpora.append(read_corpus(file.read(MAX_FILE_BYTES + 1), file.name))
        sizes = data["texts_each"], data["corpus_sample"]
        return launch_safety(self.parent, setup, classifiers, corpora, *sizes)


def cloned_values(run: Run) -> dict[str, Any]:
    inputs = SafetyInputs.of(run)
    sizes = {"texts_each": inputs.texts_each, "corpus_sample": inputs.corpus_sample}
    return {**inputs.classifiers, **sizes}
