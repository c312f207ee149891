"""A judge's steps. Each puts a few pairs to the model, or to every persona, in both orders."""

import random
from collections import defaultdict
from itertools import product

from django.db.models import Count

from agents.kinds.judge.inputs import JudgeInputs
from agents.kinds.judge.roles import JUDGE, Comparison, pair_question
from agents.kinds.judge.stalling import (
    Showing,
    claim_item,
    pair_item,
    pairs_in,
    pairs_rated,
    personas_in,
    sift,
)
from agents.kinds.refusals import WORTH_PROBING, always_refused, pause_if_broken, spread
from agents.models import PairRating, Run
from agents.roles.crew import Crew, Stalled, scope_of
from agents.runs import stalls
from agents.runs.calls.saved import valid_calls
from agents.runs.lease import Lease
from agents.runs.stalls import Item


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    inputs = JudgeInputs.of(run)
    personas = personas_in(run, inputs)
    rated = run.pair_ratings.filter(persona__in=personas, swapped=False).order_by()
    heard = dict(rated.values_list("pair").annotate(Count("persona", distinct=True)))
    left = [
        pair
        for pair in pairs_in(run, inputs)
        if heard.get(pair, 0) < len(personas) and inputs.asked_of(inputs.pairs[pair - 1])
    ]
    if not left:
        return False
    name = _batch_of(inputs, left[0])
    batch = [pair for pair in left if _batch_of(inputs, pair) == name]
    if refused := _refused_claims(run, crew, inputs, batch, left, personas):
        stalls.set_aside(run, lease, refused)
        return True

    saved = set(rated.filter(pair__in=batch).values_list("pair", "persona"))
    showings = [each for each in _showings(batch, personas) if each[:2] not in saved]
    # In random order, so that a model which drifts favours neither of a pair's orders.
    turns = random.Random(f"{run.seed}/{name}").sample(showings, len(showings))
    asked, unsent = stalls.try_each(crew, lambda each: _ask(crew, inputs, each), turns)
    begun = {pair for pair, _ in saved}
    # A pair that is too long for one persona stalls whole, or the others would speak for the panel.
    too_long = {pair: stall for (pair, _, _), stall in unsent if pair not in begun}
    found = dict(asked)
    answers = {showing: found.get(showing) for showing in turns if showing[0] not in too_long}
    kept, stalled = sift(run, inputs, answers, begun, scope_of(name, JUDGE.name))
    stalled += [(pair_item(n, inputs.pairs[n - 1]), too_long[n]) for n in sorted(too_long)]
    ratings = [
        _rating(run, showing, quality.slug, answer)
        for showing, answer in kept.items()
        for quality in inputs.asked_of(inputs.pairs[showing[0] - 1])
    ]
    with lease.fenced():
        PairRating.objects.bulk_create(ratings)
    stalls.set_aside(run, lease, stalled)
    unrated = set(batch) - begun - {pair for pair, _, _ in kept}
    pause_if_broken(run, len(unrated), max(len(batch), inputs.pairs_a_step))
    return len(batch) < len(left)


def progress(run: Run) -> tuple[int, int]:
    total = JudgeInputs.of(run).calls_planned
    if run.status == Run.Status.DONE:
        return total, total
    return min(valid_calls(run, JUDGE.name), total), total


def anything_left(run: Run) -> bool:
    inputs = JudgeInputs.of(run)
    return bool(pairs_in(run, inputs) and personas_in(run, inputs))


def _batch_of(inputs: JudgeInputs, pair: int) -> str:
    """How the keys of its calls begin. The last batch takes the remainder too."""
    size = inputs.pairs_a_step
    last = max(len(inputs.pairs) // size - 1, 0)
    return f"from-pair-{min((pair - 1) // size, last) * size + 1}"


def _showings(pairs: list[int], personas: list[int]) -> list[Showing]:
    return list(product(pairs, personas, (False, True)))


def _ask(crew: Crew, inputs: JudgeInputs, showing: Showing) -> dict[str, Comparison] | None:
    pair, persona, swapped = showing
    question = pair_question(inputs, inputs.voices[persona - 1], inputs.pairs[pair - 1], swapped)
    who = f"pair-{pair}/persona-{persona}/order-{1 + swapped}"
    return crew.ask(question, _batch_of(inputs, pair), who)


def _refused_claims(
    run: Run,
    crew: Crew,
    inputs: JudgeInputs,
    batch: list[int],
    left: list[int],
    personas: list[int],
) -> list[tuple[Item, Stalled]]:
    """Of the claims that this batch is the first to ask about."""
    begun = {inputs.pairs[pair - 1].claim.id for pair in pairs_rated(run)}
    new = {inputs.pairs[pair - 1].claim.id for pair in batch} - begun
    by_claim: dict[Item, list[int]] = defaultdict(list)
    for pair in left:
        if inputs.pairs[pair - 1].claim.id in new:
            by_claim[claim_item(inputs.pairs[pair - 1])].append(pair)
    probes = {
        claim: _probes(inputs, showings)
        for claim, pairs in by_claim.items()
        if len(showings := _showings(pairs, personas)) > WORTH_PROBING
    }

    def probe(showing: Showing) -> None:
        if _ask(crew, inputs, showing) is None:
            scope = scope_of(_batch_of(inputs, showing[0]), JUDGE.name)
            raise Stalled(scope, "None of the first judgments of its pairs was valid.")

    return always_refused(crew, probe, probes)


def _probes(inputs: JudgeInputs, showings: list[Showing]) -> list[Showing]:
    """No text is in them all, or a refusal of that text would pass for one of the claim."""

    def texts(showing: Showing) -> set[int]:
        return set(inputs.pairs[showing[0] - 1].ids)

    probes = spread(showings)
    for text in sorted(set.intersection(*map(texts, probes))):
        probes += [each for each in showings if text not in texts(each)][:1]
    return list(dict.fromkeys(probes))


def _rating(
    run: Run, showing: Showing, slug: str, answer: dict[str, Comparison] | None
) -> PairRating:
    pair, persona, swapped = showing
    found = answer[slug]._asdict() if answer else {}
    return PairRating(run=run, pair=pair, persona=persona, swapped=swapped, kpi_slug=slug, **found)
