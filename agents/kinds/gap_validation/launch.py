"""The by-gap validation study: people compare iterations that the agents scored apart, or alike."""

from dataclasses import asdict
from typing import Any

from django.db import transaction

from agents.checks.gates import save_checks
from agents.kinds.refinement.follow_up.by_source import hand_over
from agents.kinds.refinement.follow_up.drafts import Draft, save_drafts, start_study, study_of
from agents.kinds.refinement.follow_up.generators import (
    generators_of,
    parent_of,
    require_refinement,
)
from agents.kinds.refinement.records import blocked_indexes, findings_of
from agents.models import Generator, Run
from agents.roles.crew import Crew
from agents.runs.launch import Setup, launch
from agents.runs.lease import Lease
from analysis.design.gap_pairs import PAIRS_EACH, gap_design
from annotation.errors import InputError
from annotation.models import Pair, Study

KIND = "gap-validation"


@transaction.atomic
def launch_by_gap(
    parent: Run | None,
    setup: Setup,
    study: Study,
    approve: bool = False,
    pairs_each: int = PAIRS_EACH,
) -> Run:
    """`study` is unsaved, with its name, annotators, allocation and seed set."""
    parent = require_refinement(parent, "A validation study")
    if pairs_each < 1:
        raise InputError("Ask for at least 1 pair of each kind.")
    generators = generators_of(parent)
    designs = [_design(generator, pairs_each) for generator in generators]
    paired = [each for each, design in zip(generators, designs, strict=True) if design["pairs"]]
    if not paired:
        raise InputError(
            f"Run {parent.pk} gives no pairs: each generator needs two or more different texts."
        )
    pairs = sum(len(design["pairs"]) for design in designs)
    start_study(study, parent, paired, pairs, parent.is_rehearsal)
    inputs = {"approve": approve, "pairs_each": pairs_each, "designs": designs}
    return launch(KIND, parent.topic, setup, inputs, parent=parent, study=study)


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    study = study_of(run)
    if not run.generations.exists():
        generators = generators_of(parent_of(run))
        with lease.fenced():
            for generator, design in zip(generators, run.inputs["designs"], strict=True):
                if design["pairs"]:
                    _save(run, study, generator, design["pairs"])
    hand_over(run, study, lease)
    return False


def _design(generator: Generator, pairs_each: int) -> dict[str, Any]:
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
        asdict(pair)
        | {
            "pair_type": pair_type,
            "higher": iterations[pair.higher].number,
            "lower": iterations[pair.lower].number,
        }
        for pair_type, pool in (("high", design.high), ("low", design.low))
        for pair in pool
    ]
    return {"claim": generator.claim.key, "kpi": target, "pairs": pairs, "reason": design.shortfall}


def _save(run: Run, study: Study, generator: Generator, pairs: list[dict[str, Any]]) -> None:
    numbers = {pair[side] for pair in pairs for side in ("higher", "lower")}
    used = [each for each in generator.iterations.all() if each.number in numbers]
    drafts = [
        # The calls are in the refinement's journal, so no step of this run is named.
        Draft(each.text, f"iteration {each.number}", "", generator, each.prompt)
        for each in used
    ]
    saved = save_drafts(run, study, generator, drafts)
    texts = {each.number: text for each, text in zip(used, saved, strict=True)}
    save_checks(parent_of(run), {texts[each.number]: findings_of(each) for each in used})
    Pair.objects.bulk_create(
        Pair(
            study=study,
            claim_id=generator.claim_id,
            kpi_id=generator.kpi_id,
            pair_type=pair["pair_type"],
            first=texts[pair["lower"]],
            second=texts[pair["higher"]],
            gold=texts[pair["higher"]] if pair["gap"] else None,
            note=f"score gap {pair['gap']:.2f}",
        )
        for pair in pairs
    )
