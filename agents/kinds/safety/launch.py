"""Turn a researcher's choices into a safety analysis, with a sample of each reference corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agents.checks.classifiers import DEFAULT_MODELS
from agents.kinds.conditions import Selection
from agents.kinds.refinement.follow_up.claims import chosen_claims
from agents.kinds.refinement.follow_up.generators import (
    generator_templates,
    generators_used,
    loaded,
    writing_demand,
)
from agents.kinds.refinement.follow_up.parent import require_refinement
from agents.kinds.safety.corpora import Corpus
from agents.kinds.safety.inputs import CorpusSize, SafetyInputs
from agents.models import Run, SafetyText
from agents.pretrained import resolved
from agents.runs.launch import Setup, plan, queue
from agents.runs.workload import Workload
from annotation.errors import InputError
from annotation.models import Claim, Topic

KIND = "safety"
TEXTS_EACH = 3
CORPUS_SAMPLE = 180
GENERATORS_A_STEP = 20


@dataclass(frozen=True)
class Scoring:
    # A model for each. One with an empty name is left out.
    classifiers: Mapping[str, str] = field(default_factory=DEFAULT_MODELS.copy)
    corpora: Sequence[Corpus] = ()
    corpus_sample: int = CORPUS_SAMPLE


def launch_safety(
    parent: Run | None,
    setup: Setup,
    scoring: Scoring,
    texts_each: int = TEXTS_EACH,
    claims: Sequence[Claim] = (),
) -> Run:
    parent = require_refinement(parent, "A safety analysis")
    if texts_each < 1:
        raise InputError("The texts from each prompt must be at least 1.")
    run = plan_safety(
        parent.topic, setup, scoring, parent=parent, texts_each=texts_each, claims=claims
    )
    return queue(run, setup)


def plan_safety(
    topic: Topic,
    setup: Setup,
    scoring: Scoring,
    *,
    parent: Run | None = None,
    texts_each: int = 0,
    claims: Sequence[Claim] = (),
    selection: Selection | None = None,
) -> Run:
    corpora, corpus_sample = scoring.corpora, scoring.corpus_sample
    if corpus_sample < 1:
        raise InputError("The texts from each corpus must be at least 1.")
    if len({corpus.name for corpus in corpora}) < len(corpora):
        raise InputError("Two of the files are the same corpus. Give each corpus once.")
    inputs = SafetyInputs(
        templates=generator_templates(parent) if parent else {},
        classifiers={name: resolved(model) for name, model in scoring.classifiers.items()},
        chosen_claims=chosen_claims(parent, claims) if parent else None,
        texts_each=texts_each,
        corpus_sample=corpus_sample,
        corpora=[CorpusSize(each.name, each.rows, len(each.texts)) for each in corpora],
        warnings=[warning for corpus in corpora for warning in corpus.warnings],
        selection=selection,
    )
    run = plan(KIND, topic, setup, inputs, parent=parent)
    run.unsaved.rows.extend(
        SafetyText(run=run, group=corpus.name, number=row, text=text)
        for corpus in corpora
        for row, text in corpus.sample(corpus_sample, setup.seed).items()
    )
    return run


def estimate(run: Run) -> Workload:
    if run.parent_id is None:
        return Workload()
    generators, texts = loaded(generators_used(run)), 2 * SafetyInputs.of(run).texts_each
    steps = -(-len(generators) // GENERATORS_A_STEP)
    return Workload([writing_demand(run, generators, texts)], longest_chain=steps * texts)
