"""Turn a researcher's choices into a by-source validation study, and the run that writes it."""

from collections.abc import Sequence

from agents.checks.gates import checking_demand
from agents.kinds.refinement.follow_up.by_source import GENERATORS_A_STEP, plan_source_study
from agents.kinds.refinement.follow_up.claims import chosen_claims
from agents.kinds.refinement.follow_up.generators import (
    generator_templates,
    generators_of,
    generators_used,
    loaded,
    writing_demand,
)
from agents.kinds.refinement.follow_up.parent import require_refinement
from agents.kinds.refinement.inputs import TEXTS_PER_PROMPT, RefinementInputs
from agents.kinds.validation.inputs import ValidationInputs
from agents.models import Run
from agents.runs.launch import Setup, plan, queue
from agents.runs.workload import Workload
from annotation.errors import InputError
from annotation.models import Claim, Study


def launch_validation(
    parent: Run | None,
    setup: Setup,
    study: Study,
    approve: bool = False,
    texts_each: int = TEXTS_PER_PROMPT,
    claims: Sequence[Claim] = (),
) -> Run:
    """`study` is unsaved, with its name, annotators, allocation and seed set."""
    parent = require_refinement(parent, "A validation study")
    if texts_each < 2 or texts_each % 2:
        raise InputError("The number of texts from each prompt must be even, and at least 2.")
    chosen = chosen_claims(parent, claims)
    save_study = plan_source_study(study, parent, generators_of(parent, chosen), setup, texts_each)
    refined = RefinementInputs.of(parent)
    inputs = ValidationInputs(
        templates=generator_templates(parent),
        checks=refined.checks,
        sources=refined.sources,
        texts_each=texts_each,
        approve=approve,
        chosen_claims=chosen,
    )
    run = plan(Run.Kind.VALIDATION, parent.topic, setup, inputs, parent=parent, study=study)
    run.unsaved.first.append(save_study)
    return queue(run, setup)


def estimate(run: Run) -> Workload:
    generators, texts = loaded(generators_used(run)), 2 * ValidationInputs.of(run).texts_each
    steps = -(-len(generators) // GENERATORS_A_STEP)
    checking = checking_demand(run, [each.claim_id for each in generators], texts)
    chain = steps * texts * (2 if checking.calls else 1)
    return Workload([writing_demand(run, generators, texts), checking], longest_chain=chain)
