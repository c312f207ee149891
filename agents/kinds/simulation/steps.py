"""A simulation's steps. Each takes one claim through all its conditions."""

import random
from functools import partial
from itertools import groupby
from operator import attrgetter

from agents.kinds.refinement.follow_up.paid_texts import paid_texts
from agents.kinds.simulation.inputs import RatedClaim, SimulationInputs, arm_code
from agents.kinds.simulation.launch import planned_by_claim
from agents.kinds.simulation.roles import RATER, rating_question
from agents.kinds.simulation.texts import ClaimTexts, sides_by_kpi
from agents.models import ClaimRating, Run, SimulationText
from agents.roles.crew import Crew, Stalled, require_enough, scope_of
from agents.runs import stalls
from agents.runs.calls.saved import valid_calls
from agents.runs.lease import Lease
from analysis.conventions import CONTROL, REFINED, VANILLA

# If so many of a claim's ratings in random order all fail, the rest are not paid for.
FIRST_RATINGS = 12
KEPT = (
    "Every text that is paid for stays in its table of texts, and the claims that are fully rated "
    "stay in its report."
)


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    """A claim that stalls is set aside whole, so that every condition loses it alike."""
    inputs = SimulationInputs.ready(run, lease)
    settled = _finished(run) | inputs.claims_among(stalls.aside(run))
    if not (waiting := [claim for claim in inputs.claims if claim.id not in settled]):
        return False
    claim = waiting[0]
    texts = run.simulation_texts.filter(claim=claim.id).select_related("generator")
    try:
        if not texts.exists():
            written = ClaimTexts(run, inputs, claim).checked(crew)
            with lease.fenced():
                SimulationText.objects.bulk_create(written)
        ratings = _rate(run, crew, inputs, claim, list(texts))
    except Stalled as stall:
        item = stalls.Item(inputs.call_name(claim.id), stalls.claim_subject(claim.key, claim.text))
        stalls.set_aside(run, lease, [(item, stall)])
    else:
        with lease.fenced():
            ClaimRating.objects.bulk_create(ratings)
    return len(waiting) > 1


def progress(run: Run) -> tuple[int, int]:
    """The work that the gate has saved, or that is left out, counts as done."""
    plans, over = planned_by_claim(run), _finished(run) | claims_left_out(run)
    total = sum(map(sum, plans.values()))
    under_way = run.simulation_texts.exclude(claim__in=over).count() if run.parent_id else 0
    saved = sum(sum(plans[pk]) for pk in over) + under_way
    written = run.simulation_texts.count() if run.parent_id else 0
    return min(total, max(saved, written + valid_calls(run, RATER.name))), total


def claims_left_out(run: Run) -> set[int]:
    return SimulationInputs.of(run).claims_among({each.item for each in stalls.left_out(run)})


def anything_left(run: Run) -> bool:
    inputs = SimulationInputs.of(run)
    return len(inputs.claims_among(stalls.aside(run))) < len(inputs.claims)


def keep_paid(run: Run, crew: Crew, lease: Lease) -> None:
    """They are saved unchecked, and no persona sees them."""
    if run.parent_id is None:
        return
    inputs, finished = SimulationInputs.of(run), _finished(run)
    saved = set(run.simulation_texts.values_list("claim", "generator", "number"))
    unfinished = (ClaimTexts(run, inputs, c) for c in inputs.claims if c.id not in finished)
    rows = [
        row
        for own in unfinished
        for writer in own.writers()
        for row in own.rows(writer, paid_texts(partial(own.write, crew, writer), inputs.texts_each))
        if (row.claim_id, row.generator_id, row.number) not in saved
    ]
    with lease.fenced():
        SimulationText.objects.bulk_create(rows)


def _finished(run: Run) -> set[int]:
    """The claims that are rated, or on which the gate has left nothing to rate."""
    rated = set(run.claim_ratings.order_by().values_list("claim", flat=True).distinct())
    checked = run.simulation_texts.filter(findings__isnull=False).exclude(claim__in=rated)
    texts = sorted(checked.select_related("generator"), key=attrgetter("claim_id"))
    by_claim = groupby(texts, attrgetter("claim_id"))
    return rated | {pk for pk, own in by_claim if not sides_by_kpi(own)}


def _rate(
    run: Run, crew: Crew, inputs: SimulationInputs, claim: RatedClaim, texts: list[SimulationText]
) -> list[ClaimRating]:
    name = inputs.call_name(claim.id)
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
    order = random.Random(f"{run.seed}/{name}").sample(ratings, len(ratings))
    scope, first = scope_of(name, RATER.name), max(FIRST_RATINGS, crew.concurrency)
    crew.each(ask, order[:first])
    if order[first:] and all(rating.score is None for rating in order[:first]):
        raise Stalled(scope, f"None of the first {first} ratings of claim {claim.key} was valid.")
    crew.each(ask, order[first:])
    names = inputs.selection.names if inputs.selection else []
    labels = {arm_code(inputs.chosen, each): f"“{each}”" for each in names}
    for condition in dict.fromkeys(rating.condition for rating in ratings):
        scores = [rating.score for rating in ratings if rating.condition == condition]
        outcome = f"{labels.get(condition, condition)} ratings of claim {claim.key} were valid"
        require_enough(scores, scope, outcome)
    return ratings


def _shown(
    inputs: SimulationInputs, kpi: str, texts: list[SimulationText]
) -> list[tuple[str, SimulationText | None]]:
    """A refined text is rated on its own KPI, and any other on every KPI."""
    if chosen := inputs.selection:
        arms = (arm_code(chosen, chosen.texts[text.number - 1].condition) for text in texts)
        return [(CONTROL, None), *zip(arms, texts, strict=True)]
    if (sides := sides_by_kpi(texts).get(kpi)) is None:
        return []
    vanilla, refined = ((VANILLA, t) for t in sides.vanilla), ((REFINED, t) for t in sides.refined)
    return [(CONTROL, None), *vanilla, *refined]
