"""A simulation's texts as a study, in which people compare vanilla with refined."""

from collections.abc import Collection

from django.db import transaction

from agents.checks.gates import CheckedInputs
from agents.kinds.refinement.follow_up.drafts import (
    Draft,
    approve_and_open,
    plan_study,
    save_drafts,
)
from agents.kinds.refinement.follow_up.generators import Writer
from agents.kinds.refinement.follow_up.parent import parent_of
from agents.kinds.simulation.inputs import SimulationInputs
from agents.kinds.simulation.launch import KIND
from agents.kinds.simulation.report import generators_rated
from agents.kinds.simulation.texts import findings_of, sides_by_kpi, text_step, texts_by_claim
from agents.models import Run, SimulationText
from analysis.conventions import REFINED, VANILLA
from annotation.errors import InputError
from annotation.models import CounterNarrative, Pair, Study

# A vanilla text, and a refined one.
Match = tuple[SimulationText, SimulationText]


@transaction.atomic
def draft_comparison(
    run: Run, study: Study, approve: bool = False, user_id: int | None = None
) -> None:
    """Each refined text meets one vanilla text on its own KPI, and is the gold of that pair.

    `study` is unsaved, with its name, annotators, allocation and seed set.
    """
    if (run.kind, run.status) != (KIND, Run.Status.DONE):
        raise InputError(
            f"Run {run.pk} is a {run.kind} run that is {run.status}. "
            "This study needs a simulation that is done."
        )
    if run.parent_id is None:
        raise InputError(
            f"Run {run.pk} rated the topic's own texts. To let people compare those, use: "
            "cnstudy create_study --compare-conditions"
        )
    inputs = SimulationInputs.of(run)
    if approve and CheckedInputs.of(parent_of(run)).has_checks and not inputs.has_checks:
        raise InputError(
            "The refinement checked its texts, and this simulation's have not been checked. "
            "Draft the study without --approve, run check_texts on it, and then review them."
        )
    if not (generators := generators_rated(run)):
        raise InputError(f"Run {run.pk} has no vanilla and refined texts that passed the gate.")
    texts = texts_by_claim(run)
    by_claim = {each.claim_id: _matches(texts[each.claim_id]) for each in generators}
    save_study = plan_study(
        study, run, generators, sum(map(len, by_claim.values())), run.is_rehearsal
    )
    save_study()
    _pair(run, study, [match for matches in by_claim.values() for match in matches])
    study.status = Study.Status.DRAFT
    study.save(update_fields=["status"])
    Run.objects.filter(pk=run.pk).update(study=study)
    if approve:
        approve_and_open(study, user_id)


def _matches(texts: list[SimulationText]) -> list[Match]:
    """On one claim. Where the gate left one side fewer texts, the other's last ones go unused."""
    return [
        match
        for sides in sides_by_kpi(texts).values()
        for match in zip(sides.vanilla, sides.refined, strict=False)
    ]


def save_texts(
    run: Run, study: Study, texts: Collection[SimulationText]
) -> dict[SimulationText, CounterNarrative]:
    """As texts that were written for `study`, and await review."""
    inputs, generators = SimulationInputs.of(run), generators_rated(run)
    writers = {each.pk: Writer.of(each) for each in generators}
    firsts = {each.claim_id: each for each in reversed(generators)}

    def draft(text: SimulationText) -> Draft:
        step, found = text_step(inputs, text), findings_of(text)
        if text.generator_id is None:
            return Draft(text.text, VANILLA, step, findings=found)
        writer = writers[text.generator_id]
        return Draft(text.text, REFINED, step, writer.generator, writer.best, found)

    saved: dict[SimulationText, CounterNarrative] = {}
    for claim_id, first in sorted(firsts.items(), key=lambda pair: pair[1].number):
        own = sorted({t for t in texts if t.claim_id == claim_id}, key=lambda text: text.pk)
        if own:
            saved |= zip(own, save_drafts(run, study, first, list(map(draft, own))), strict=True)
    return saved


def _pair(run: Run, study: Study, matches: list[Match]) -> None:
    saved = save_texts(run, study, [text for match in matches for text in match])
    Pair.objects.bulk_create(
        Pair(
            study=study,
            claim_id=refined.claim_id,
            kpi_id=refined.generator.kpi_id,
            pair_type=Pair.Type.HIGH,
            first=saved[vanilla],
            second=saved[refined],
            gold=saved[refined],
        )
        for vanilla, refined in matches
        # Two prompts can write the same words, and between those there is nothing to choose.
        if refined.generator and refined.text.casefold() != vanilla.text.casefold()
    )
