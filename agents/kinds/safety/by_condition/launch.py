"""Turn a choice of a topic's texts into a safety analysis, with a copy of their wording."""

from collections.abc import Sequence

from agents.kinds.conditions import select
from agents.kinds.safety.launch import Scoring, plan_safety
from agents.models import Run, SafetyText
from agents.runs.launch import Setup, queue
from annotation.errors import InputError
from annotation.models import Claim, Topic

# The stored `group` of a topic's texts. Their conditions are in the inputs, where no corpus's name
# can be taken for one.
OWN = "topic"


def launch_on_texts(
    topic: Topic,
    setup: Setup,
    scoring: Scoring,
    conditions: Sequence[str] = (),
    claims: Sequence[Claim] = (),
) -> Run:
    """No conditions or claims means all."""
    if not any(scoring.classifiers.values()):
        raise InputError("Name a toxicity or an offensiveness model, or no text can be scored.")
    corpora = [corpus.name for corpus in scoring.corpora]
    selection, texts = select(topic, conditions, claims, shows_claims=False, taken=corpora)
    run = plan_safety(topic, setup, scoring, selection=selection)
    run.unsaved.rows.extend(
        SafetyText(run=run, group=OWN, number=place, text=text.text)
        for place, text in enumerate(texts, start=1)
    )
    return queue(run, setup)
