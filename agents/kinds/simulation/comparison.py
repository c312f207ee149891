"""A simulation's texts as a study, in which people compare vanilla with refined."""

from collections import defaultdict

from django.db import transaction

from agents.checks.gates import CheckedInputs
from agents.kinds.refinement.follow_up.drafts import (
    Draft,
    approve_and_open,
    save_drafts,
    start_study,
)
from agents.kinds.refinement.follow_up.generators import Writer
from agents.kinds.refinement.follow_up.parent import parent_of
from agents.kinds.simulation.inputs import SimulationInputs
from agents.kinds.simulation.launch import KIND, generators_in
from agents.kinds.simulation.steps import text_step
from agents.models import Generator, Run, SimulationText
from analysis.conventions import REFINED, VANILLA
from annotation.errors import InputError
from annotation.models import Pair, Study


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
    if approve and CheckedInputs.of(parent_of(run)).has_checks:
        raise InputError(
            "The refinement checked its texts, and a simulation's have not been checked. Draft the "
            "study without --approve, run check_texts on it, and then review its texts."
        )
    generators = generators_in(run)
    pairs = SimulationInputs.of(run).texts_each * len(generators)
    start_study(study, run, generators, pairs, run.is_rehearsal)
    by_claim: dict[int, dict[int, Generator]] = defaultdict(dict)
    for generator in generators:
        by_claim[generator.claim_id][generator.pk] = generator
    for claim_id, own in by_claim.items():
        texts = list(run.simulation_texts.filter(claim=claim_id).select_related("generator"))
        _pair(run, study, own, texts)
    study.status = Study.Status.DRAFT
    study.save(update_fields=["status"])
    Run.objects.filter(pk=run.pk).update(study=study)
    if approve:
        approve_and_open(study, user_id)


def _pair(
    run: Run, study: Study, generators: dict[int, Generator], texts: list[SimulationText]
) -> None:
    def draft(text: SimulationText) -> Draft:
        if text.generator_id is None:
            return Draft(text.text, VANILLA, text_step(run, text))
        writer = Writer.of(generators[text.generator_id])
        return Draft(text.text, REFINED, text_step(run, text), writer.generator, writer.best)

    saved = save_drafts(run, study, next(iter(generators.values())), list(map(draft, texts)))
    rows = list(zip(texts, saved, strict=True))
    vanilla = {text.number: row for text, row in rows if text.generator is None}
    Pair.objects.bulk_create(
        Pair(
            study=study,
            claim_id=text.claim_id,
            kpi_id=text.generator.kpi_id,
            pair_type=Pair.Type.HIGH,
            first=vanilla[text.number],
            second=row,
            gold=row,
        )
        for text, row in rows
        # Two prompts can write the same words, and between those there is nothing to choose.
        if text.generator and row.text.casefold() != vanilla[text.number].text.casefold()
    )
