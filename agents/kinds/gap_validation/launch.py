"""The by-gap validation study: people compare iterations that the agents scored apart, or alike."""

from collections.abc import Sequence

from agents.kinds.gap_validation.inputs import GapInputs, GeneratorPairs, IterationPair
from agents.kinds.refinement.follow_up.claims import chosen_claims
from agents.kinds.refinement.follow_up.drafts import plan_study
from agents.kinds.refinement.follow_up.generators import generators_of
from agents.kinds.refinement.follow_up.parent import require_iterations
from agents.kinds.refinement.records import blocked_indexes
from agents.models import Generator, Run
from agents.runs.launch import Setup, plan, queue
from analysis.design.gap_pairs import PAIRS_EACH, gap_design
from annotation.errors import InputError
from annotation.models import Claim, Study

KIND = "gap-validation"


def launch_by_gap(
    parent: Run | None,
    setup: Setup,
    study: Study,
    approve: bool = False,
    pairs_each: int = PAIRS_EACH,
    claims: Sequence[Claim] = (),
) -> Run:
    """`study` is unsaved, with its name, annotators, allocation and seed set."""
    parent = require_iterations(parent, "A validation by score gap")
    if pairs_each < 1:
        raise InputError("Ask for at least 1 pair of each kind.")
    chosen = chosen_claims(parent, claims)
    generators = generators_of(parent, chosen)
    designs = [_design(generator, pairs_each) for generator in generators]
    paired = [each for each, design in zip(generators, designs, strict=True) if design.pairs]
    if not paired:
        raise InputError(
            f"Run {parent.pk} gives no pairs: each generator needs two or more different texts."
        )
    pairs = sum(len(design.pairs) for design in designs)
    save_study = plan_study(study, parent, paired, pairs, parent.is_rehearsal)
    inputs = GapInputs(
        approve=approve, pairs_each=pairs_each, designs=designs, chosen_claims=chosen
    )
    run = plan(KIND, parent.topic, setup, inputs, parent=parent, study=study)
    run.unsaved.first.append(save_study)
    return queue(run, setup)


def _design(generator: Generator, pairs_each: int) -> GeneratorPairs:
    """Pairs name their texts by iteration. Repeats, and texts that failed the gate, stay out."""
    target, seen = generator.brief["target"], set()
    iterations = []
    blocked = blocked_indexes(generator)
    for index, iteration in enumerate(generator.iterations.all()):
        if (wording := iteration.text.casefold()) not in seen and index not in blocked:
            iterations.append(iteration)
            seen.add(wording)
    design = gap_design([each.scores[target]["mean"] for each in iterations], pairs_each)
    pairs = [
        IterationPair(
            iterations[pair.higher].number, iterations[pair.lower].number, pair.gap, pair_type
        )
        for pair_type, pool in (("high", design.high), ("low", design.low))
        for pair in pool
    ]
    return GeneratorPairs(generator.claim.key, target, pairs, design.shortfall)
