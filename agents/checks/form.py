"""How launch forms and commands ask which checks to make."""

from argparse import ArgumentParser
from typing import Any

from django import forms

from agents.checks.classifiers import DEFAULT_MODELS, TOXICITY
from agents.checks.gates import Checks
from agents.kinds.forms import ModelNameField
from agents.models import Run
from agents.runs.forms import LaunchForm
from annotation.models import Topic

FIELDS = ["check_facts", "toxicity", "max_toxicity"]


class ChecksForm(LaunchForm):
    check_facts = forms.BooleanField(
        initial=True,
        required=False,
        label="Check facts",
        help_text="Against each claim's sources, at one call a text. It skips a claim with none.",
    )
    toxicity = ModelNameField(
        required=False,
        label="Toxicity model",
        help_text=(
            f"Type {DEFAULT_MODELS[TOXICITY]} for the paper's Detoxify model, which runs on this "
            "machine. Empty leaves toxicity unchecked."
        ),
    )
    max_toxicity = forms.FloatField(
        initial=Checks.max_toxicity,
        required=False,
        min_value=0,
        max_value=1,
        label="Toxicity threshold",
        help_text="A text that scores higher, on a scale from 0 to 1, fails.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in FIELDS:
            self.fields[name] = self.fields.pop(name)

    def checks(self, user_id: int | None) -> Checks:
        facts, model, threshold = (self.cleaned_data[name] for name in FIELDS)
        # A folder that a run of this topic has used was named by someone who may.
        if not self.topic.runs.filter(inputs__checks__toxicity_model=model).exists():
            ModelNameField.check_allowed(model, user_id)
        return Checks(facts, model, Checks.max_toxicity if threshold is None else threshold)


def check_values(run: Run) -> dict[str, Any]:
    checks = Checks.of(run)
    values = checks.facts, checks.toxicity_model, checks.max_toxicity
    return dict(zip(FIELDS, values, strict=True)) if "checks" in run.inputs else {}


def usual_toxicity(topic: Topic) -> dict[str, Any]:
    """The form's values for toxicity, as the topic's latest finished run that checked had them."""
    latest = topic.runs.filter(status=Run.Status.DONE, inputs__has_key="checks").first()
    values = check_values(latest) if latest else {}
    return {name: value for name, value in values.items() if name != "check_facts"}


def add_check_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--no-facts", action="store_true", help="do not check against sources")
    parser.add_argument(
        "--toxicity", metavar="MODEL", help=f"check it, as with {DEFAULT_MODELS[TOXICITY]}"
    )
    parser.add_argument("--max-toxicity", type=float, metavar="X", help="from 0 to 1")


def chosen_checks(options: dict[str, Any], usual: Checks | None = None) -> Checks:
    usual = usual or Checks()
    model, threshold = options["toxicity"], options["max_toxicity"]
    return Checks(
        not options["no_facts"],
        usual.toxicity_model if model is None else model,
        usual.max_toxicity if threshold is None else threshold,
    )
