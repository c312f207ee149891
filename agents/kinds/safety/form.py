"""The options of a safety analysis."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from django import forms
from django.http import QueryDict

from agents.checks.classifiers import DEFAULT_MODELS, DETOXIFY_ORIGINAL, OFFENSIVENESS, TOXICITY
from agents.kinds.forms import (
    DETOXIFY_LANGUAGES,
    ConditionsForm,
    ModelNameField,
    check_model_name,
    selection_values,
)
from agents.kinds.refinement.follow_up.claims import ClaimsForm, claim_values
from agents.kinds.refinement.follow_up.parent import require_refinement
from agents.kinds.refinement.inputs import MOST_TEXTS_EACH
from agents.kinds.safety.by_condition.launch import launch_on_texts
from agents.kinds.safety.corpora import read_corpus
from agents.kinds.safety.inputs import SafetyInputs
from agents.kinds.safety.launch import CORPUS_SAMPLE, KIND, TEXTS_EACH, Scoring, launch_safety
from agents.models import Run
from agents.pretrained_languages import multilingual_for
from agents.roles.prompts import GENERATOR
from agents.runs.forms import AS_MANY_AS_ANY, Flag, LaunchForm
from agents.runs.launch import Setup
from agents.runs.snapshot.language import language_for
from agents.runs.snapshot.role_models import models_by_role
from annotation.management.files import ImportCommand
from annotation.tables.limits import MAX_FILE_BYTES


class ScoringForm(LaunchForm):
    """The classifiers, and any reference corpora."""

    kind = KIND
    flags: ClassVar[Mapping[str, Flag | None]] = {
        "toxicity": Flag("--toxicity-model", prefilled=True, metavar="NAME"),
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
        # For commands and the API, which keep their default. See `prefill`.
        initial=DETOXIFY_ORIGINAL,
        required=False,
        label="Toxicity model",
        help_text=f"A hub name, a Detoxify model's name or a folder. {DETOXIFY_LANGUAGES} "
        "Empty leaves it out.",
    )
    offensiveness = ModelNameField(
        initial=DEFAULT_MODELS[OFFENSIVENESS],
        required=False,
        label="Offensiveness model",
        help_text="A hub name or a folder. The default knows only English. Empty leaves it out.",
    )
    conan = forms.FileField(
        required=False, label="CONAN", help_text="Optional: your own copy of CONAN.csv."
    )
    multitarget = forms.FileField(
        required=False,
        label="Multitarget-CONAN",
        help_text="Optional: your own copy of Multitarget-CONAN.csv.",
    )
    corpus_sample = forms.IntegerField(
        initial=CORPUS_SAMPLE, min_value=1, max_value=AS_MANY_AS_ANY, label="Texts from each corpus"
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if able := multilingual_for(TOXICITY, language_for(self.topic, self.parent)):
            self.initial = {"toxicity": able, **self.initial}

    def prefill(self, query: QueryDict) -> dict[str, Any]:
        usual = self.initial.get("toxicity", DEFAULT_MODELS[TOXICITY])
        return {"toxicity": usual, **super().prefill(query)}

    def scoring(self, setup: Setup) -> Scoring:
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
        return Scoring(classifiers, corpora, data["corpus_sample"])


class TopicSafetyForm(ScoringForm, ConditionsForm):
    intro = (
        "Classifiers on this machine score each approved text for toxicity, insult, threat and "
        "offensiveness, and the conditions are compared claim by claim."
    )
    field_order = ["conditions", "claims"]

    def folded(self) -> dict[str, list[str]]:
        return {"Experts' replies, for reference": ["conan", "multitarget", "corpus_sample"]}

    def create(self, setup: Setup) -> Run:
        chosen = self.cleaned_data["conditions"], list(self.cleaned_data["claims"])
        return launch_on_texts(self.topic, setup, self.scoring(setup), *chosen)


class SafetyForm(ScoringForm, ClaimsForm):
    intro = (
        "The model writes fresh texts from each generator's first prompt and its best. Classifiers "
        "on this machine score them, beside replies that experts wrote. If a classifier cannot be "
        "loaded, the run pauses before any call, and can go on with the other alone."
    )

    texts_each = forms.IntegerField(
        initial=TEXTS_EACH, min_value=1, max_value=MOST_TEXTS_EACH, label="Texts from each prompt"
    )
    field_order = [
        "model",
        "claims",
        "toxicity",
        "offensiveness",
        "conan",
        "multitarget",
        "texts_each",
    ]

    def prepare(self) -> dict[str, Any]:
        parent = require_refinement(self.parent, "A safety analysis")
        return {"model": models_by_role(parent)[GENERATOR.name].profile}

    def create(self, setup: Setup) -> Run:
        chosen = self.cleaned_data["texts_each"], list(self.cleaned_data["claims"])
        return launch_safety(self.parent, setup, self.scoring(setup), *chosen)


def cloned_values(run: Run) -> dict[str, Any]:
    inputs = SafetyInputs.of(run)
    after = {"texts_each": inputs.texts_each, **claim_values(run)}
    own = selection_values(inputs.chosen) if inputs.selection else after
    return {**inputs.classifiers, **inputs.unloaded, "corpus_sample": inputs.corpus_sample, **own}
