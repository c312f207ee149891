"""Saving the chosen iterations as a study's texts and pairs, in one step."""

from agents.checks.gates import save_checks
from agents.kinds.gap_validation.inputs import GapInputs, IterationPair
from agents.kinds.refinement.follow_up.drafts import Draft, hand_over, save_drafts, study_of
from agents.kinds.refinement.follow_up.generators import generators_used, loaded
from agents.kinds.refinement.follow_up.parent import parent_of
from agents.kinds.refinement.records import findings_of
from agents.models import Generator, Run
from agents.roles.crew import Crew
from agents.runs.lease import Lease
from annotation.models import Pair, Study


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    inputs, study = GapInputs.of(run), study_of(run)
    if not run.generations.exists():
        generators = loaded(generators_used(run))
        with lease.fenced():
            for generator, design in zip(generators, inputs.designs, strict=True):
                if design.pairs:
                    _save(run, study, generator, design.pairs)
    hand_over(run, study, lease, inputs.approve)
    return False


def progress(run: Run) -> tuple[int, int]:
    return int(run.status == Run.Status.DONE or run.generations.exists()), 1


def _save(run: Run, study: Study, generator: Generator, pairs: list[IterationPair]) -> None:
    numbers = {number for pair in pairs for number in (pair.higher, pair.lower)}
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
            pair_type=pair.pair_type,
            first=texts[pair.lower],
            second=texts[pair.higher],
            gold=texts[pair.higher] if pair.gap else None,
            note=f"score gap {pair.gap:.2f}",
        )
        for pair in pairs
    )
