"""A run's stored inputs and results as typed records. Each kind's `inputs.py` extends them.

They are stored data: a field that a release stored must still be read, and a new one needs a
default that means what runs did before it.
"""

from typing import Self

from pydantic import BaseModel, ConfigDict

from agents.models import Run


class Inputs(BaseModel):
    """The copy of all that a run uses, made at its launch."""

    # Built at first use, since a request needs few kinds or none.
    model_config = ConfigDict(defer_build=True)

    # The roles' prompts by name, and which edit each is. `launch` fills in the current ones.
    templates: dict[str, str] = {}
    template_versions: dict[str, int] = {}
    # The tag of the language that its models write in. `launch` fills in this and the next.
    topic_language: str = ""
    # False for a run that counted words by spaces alone. It goes on so, since a saved reply that
    # is now refused would leave its saved ratings to another text.
    counts_characters: bool = False
    # The topic's choices, for the runs that follow this one. Its `templates` have them written in.
    allow_hashtags: bool = False
    evaluators_know_stance: bool = False
    # As in `Setup`.
    asks_first: bool = False

    def pretrained_models(self) -> dict[str, str]:
        """The classifiers and embeddings that read its texts, by purpose."""
        return {}

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls.model_validate(run.inputs)


class Results(BaseModel):
    """For findings that are too small to need a table. The defaults are those of a new run."""

    model_config = ConfigDict(defer_build=True)

    @classmethod
    def of(cls, run: Run) -> Self:
        """As they are stored now, though `run` may have been loaded before its last step."""
        return cls.model_validate(Run.objects.values_list("results", flat=True).get(pk=run.pk))

    def save(self, run: Run) -> None:
        Run.objects.filter(pk=run.pk).update(results=self.model_dump(mode="json"))


def amend_inputs(run: Run, **fields: object) -> None:
    """So that the report, and the runs that follow, name no model that it went without."""
    run.inputs = {**run.inputs, **fields}
    run.save(update_fields=["inputs"])
