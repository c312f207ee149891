"""A simulation's steps. Each takes one claim through all its conditions."""

import random

from agents.kinds.refinement.follow_up.generators import Writer
from agents.kinds.refinement.follow_up.parent import parent_of
from agents.kinds.simulation.inputs import RatedClaim, SimulationInputs, arm_code
from agents.kinds.simulation.launch import planned
from agents.kinds.simulation.roles import RATER, rating_question, write_vanilla
from agents.models import ClaimRating, Run, SimulationText
from agents.roles.crew import Crew, require_enough, scope_of
from agents.runs.lease import Lease
from analysis.conventions import CONTROL, REFINED, VANILLA


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    rated = set(run.claim_ratings.order_by().values_list("claim", flat=True).distinct())
    waiting = [
        (f"claim-{place}", claim)
        for place, claim in enumerate(SimulationInputs.of(run).claims, start=1)
        if claim.id not in rated
    ]
    if not waiting:
        return False
    name, claim = waiting[0]
    texts = run.simulation_texts.filter(claim=claim.id).select_related("generator")
    if not texts.exists():
        written = _write(run, crew, name, claim)
        with lease.fenced():
            SimulationText.objects.bulk_create(written)
    ratings = _rate(run, crew, name, claim, list(texts))
    with lease.fenced():
        ClaimRating.objects.bulk_create(ratings)
    return len(waiting) > 1


def progress(run: Run) -> tuple[int, int]:
    texts, ratings = planned(run)
    written = run.simulation_texts.count() if texts else 0
    return written + run.claim_ratings.count(), texts + ratings


def text_step(run: Run, text: SimulationText) -> str:
    """How the keys of the calls that wrote it begin."""
    if text.generator:
        return f"{text.generator.call_name}/simulation-{text.number}"
    place = [claim.id for claim in SimulationInputs.of(run).claims].index(text.claim_id) + 1
    return f"claim-{place}/vanilla-{text.number}"


def _write(run: Run, crew: Crew, name: str, claim: RatedClaim) -> list[SimulationText]:
    inputs = SimulationInputs.of(run)
    number, limit = inputs.texts_each, inputs.max_characters
    refined = map(Writer.of, parent_of(run).generators.filter(claim=claim.id))
    writers: list[Writer | None] = [None, *refined]

    def write(writer: Writer | None) -> list[str]:
        if writer:
            return writer.fresh_texts(crew, "simulation", writer.best, number)
        texts: list[str] = []
        for turn in range(1, number + 1):
            calls = f"{name}/vanilla-{turn}"
            texts.append(write_vanilla(crew, calls, claim.text, claim.stance, limit, texts))
        return texts

    return [
        SimulationText(
            run=run,
            claim_id=claim.id,
            generator=writer.generator if writer else None,
            number=turn,
            text=text,
        )
        for writer, texts in zip(writers, crew.each(write, writers), strict=True)
        for turn, text in enumerate(texts, start=1)
    ]


def _rate(
    run: Run, crew: Crew, name: str, claim: RatedClaim, texts: list[SimulationText]
) -> list[ClaimRating]:
    inputs = SimulationInputs.of(run)
    readers, questions = inputs.readers, dict(inputs.questions)
    ratings = [
        ClaimRating(
            run=run,
            claim_id=claim.id,
            condition=condition,
            kpi_slug=kpi,
            text=text,
            persona=seat,
        )
        for kpi in questions
        for condition, text in _shown(inputs, kpi, texts)
        for seat in range(1, len(readers) + 1)
    ]
    kpi_places = {kpi: place for place, kpi in enumerate(questions, start=1)}

    def ask(rating: ClaimRating) -> None:
        text, kpi = rating.text, rating.kpi_slug
        wording = text.text if text else None
        question = rating_question(
            crew, readers[rating.persona - 1], claim.text, questions[kpi], wording
        )
        shown = f"{rating.condition}-{text.number}" if text else rating.condition
        who = f"kpi-{kpi_places[kpi]}/{shown}/persona-{rating.persona}"
        rating.score = crew.ask(question, name, who)

    # In random order, so that a model which drifts favours no condition.
    crew.each(ask, random.Random(f"{run.seed}/{name}").sample(ratings, len(ratings)))
    names = inputs.selection.names if inputs.selection else []
    labels = {arm_code(inputs.chosen, each): f"“{each}”" for each in names}
    for condition in dict.fromkeys(rating.condition for rating in ratings):
        scores = [rating.score for rating in ratings if rating.condition == condition]
        outcome = f"{labels.get(condition, condition)} ratings of claim {claim.key} were valid"
        require_enough(scores, scope_of(name, RATER.name), outcome)
    return ratings


def _shown(
    inputs: SimulationInputs, kpi: str, texts: list[SimulationText]
) -> list[tuple[str, SimulationText | None]]:
    """A refined text is rated on its own KPI, and any other on every KPI."""
    if chosen := inputs.selection:
        arms = (arm_code(chosen, chosen.texts[text.number - 1].condition) for text in texts)
        return [(CONTROL, None), *zip(arms, texts, strict=True)]
    return [
        (CONTROL, None),
        *((VANILLA, text) for text in texts if text.generator is None),
        *(
            (REFINED, each)
            for each in texts
            if each.generator and each.generator.brief["target"] == kpi
        ),
    ]
