"""A calibration's steps. Each puts a few pairs to every persona, in both orders."""

import random
from itertools import product

from django.db.models import Max

from agents.kinds.calibration.judge import JUDGE, Comparison, pair_question
from agents.kinds.calibration.launch import PAIRS_A_STEP, calls_planned, wordings
from agents.kinds.readers import readers_in
from agents.models import PairRating, Run
from agents.roles.crew import Crew, Stalled, scope_of
from agents.roles.materials import Quality
from agents.runs.lease import Lease

# A pair, a persona, and whether the texts are swapped.
Showing = tuple[int, int, bool]


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    pairs, readers = run.inputs["pairs"], readers_in(run.inputs)
    qualities = [Quality(**quality) for quality in run.inputs["qualities"]]
    done = _pairs_done(run)
    # The last step takes the remainder too: alone, one refused pair would stall the run for good.
    last = len(pairs) if len(pairs) - done < 2 * PAIRS_A_STEP else done + PAIRS_A_STEP
    name = f"from-pair-{done + 1}"
    showings = list(product(range(done + 1, last + 1), range(1, len(readers) + 1), (False, True)))

    def ask(showing: Showing) -> dict[str, Comparison] | None:
        pair, persona, swapped = showing
        claim, first, second = wordings(pairs[pair - 1])
        sides = (second, first) if swapped else (first, second)
        question = pair_question(readers[persona - 1], qualities, claim, *sides)
        return crew.ask(question, name, f"pair-{pair}/persona-{persona}/order-{1 + swapped}")

    # In random order, so that a model which drifts favours neither of a pair's orders.
    turns = random.Random(f"{run.seed}/{name}").sample(showings, len(showings))
    answers = dict(zip(turns, crew.each(ask, turns), strict=True))
    valid = sum(answer is not None for answer in answers.values())
    if 3 * valid < 2 * len(answers):
        raise Stalled(
            scope_of(name, JUDGE.name),
            f"Only {valid} of {len(answers)} judgments of pairs {done + 1} to {last} were valid, "
            "and two thirds are needed.",
        )
    ratings = [
        _rating(run, showing, quality.slug, answers[showing])
        for showing in showings
        for quality in qualities
    ]
    with lease.fenced():
        PairRating.objects.bulk_create(ratings)
    return last < len(pairs)


def progress(run: Run) -> tuple[int, int]:
    total, saved = calls_planned(run), 2 * _pairs_done(run) * len(run.inputs["readers"])
    return max(saved, min(run.calls.filter(problem="").count(), total)), total


def _pairs_done(run: Run) -> int:
    return run.pair_ratings.aggregate(last=Max("pair", default=0))["last"]


def _rating(
    run: Run, showing: Showing, slug: str, answer: dict[str, Comparison] | None
) -> PairRating:
    pair, persona, swapped = showing
    found = answer[slug]._asdict() if answer else {}
    return PairRating(run=run, pair=pair, persona=persona, swapped=swapped, kpi_slug=slug, **found)
