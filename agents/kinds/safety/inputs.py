"""What a safety analysis keeps from its launch. The corpora's texts are rows of their own."""

from dataclasses import dataclass

from agents.kinds.conditions import Selection
from agents.kinds.refinement.inputs import FollowUpInputs


@dataclass(frozen=True)
class CorpusSize:
    name: str
    rows: int
    usable: int


class SafetyInputs(FollowUpInputs):
    # A model for each classifier. An empty name leaves it out.
    classifiers: dict[str, str]
    # Those that were named and could not be loaded, and that the run went on without.
    unloaded: dict[str, str] = {}
    # From each prompt of a refinement.
    texts_each: int
    corpus_sample: int
    corpora: list[CorpusSize]
    # From reading the corpora's files.
    warnings: list[str]
    # With no refinement: the topic's texts.
    selection: Selection | None = None

    def pretrained_models(self) -> dict[str, str]:
        return self.classifiers

    @property
    def chosen(self) -> Selection:
        assert self.selection is not None
        return self.selection
