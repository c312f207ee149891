"""A judge's steps. Each puts a few pairs to the model, or to every persona, in both orders."""

import random
from itertools import product

from django.db.models import Max

from agents.kinds.judge.inputs import JudgeInputs
from agents.kinds.judge.roles import JUDGE, Comparison, pair_question
from agents.models import PairRating, Run
from agents.roles.crew import Crew, require_enough, scope_of
from agents.runs.lease import Lease

# A pair, a persona (1 for a rubric), and whether the texts are swapped.
Showing = tuple[int, int, bool]


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    inputs = JudgeInputs.of(run)
    pairs, readers, batch = inputs.pairs, inputs.voices, inputs.pairs_a_step
    done = pairs_done(run)
    # The last step takes the remainder too: alone, one refused pair would stall the run for good.
    last = len(pairs) if len(pairs) - done < 2 * batch else done + batch
    name = f"from-pair-{done + 1}"
    showings = list(product(range(done + 1, last + 1), range(1, len(readers) + 1), (False, True)))

    def ask(showing: Showing) -> dict[str, Comparison] | None:
        pair, persona, swapped = showing
        question = pair_question(inputs, readers[persona - 1], pairs[pair - 1], swapped)
        return crew.ask(question, name, f"pair-{pair}/persona-{persona}/order-{1 + swapped}")

    # In random order, so that a model which drifts favours neither of a pair's orders.
    turns = random.Random(f"{run.seed}/{name}").sample(showings, len(showings))
    answers = dict(zip(turns, crew.each(ask, turns), strict=True))
    outcome = f"judgments of pairs {done + 1} to {last} were valid"
    require_enough(list(answers.values()), scope_of(name, JUDGE.name), outcome)
    ratings = [
        _rating(run, showing, quality.slug, answers[showing])
        for showing in showings
        for quality in inputs.asked_of(pairs[showing[0] - 1])
    ]
    with lease.fenced():
        PairRating.objects.bulk_create(ratings)
    return last < len(pairs)


def progress(run: Run) -> tuple[int, int]:
    inputs = JudgeInputs.of(run)
    total, saved = inputs.calls_planned, 2 * pairs_done(run) * len(inputs.voices)
    return max(saved, min(run.calls.filter(problem="").count(), total)), total


def pairs_done(run: Run) -> int:
    return run.pair_ratings.aggregate(last=Max("pair", default=0))["last"]


def _rating(
    run: Run, showing: Showing, slug: str, answer: dict[str, Comparison] | None
) -> PairRating:
    pair, persona, swapped = showing
    found = answer[slug]._asdict() if answer else {}
    return PairRating(run=run, pair=pair, persona=persona, swapped=swapped, kpi_slug=slug, **found)
