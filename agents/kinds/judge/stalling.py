"""The claims, pairs and personas that a judge sets aside. None of them has a stored rating."""

from collections import defaultdict

from agents.kinds.judge.inputs import JudgeInputs, SampledPair
from agents.kinds.judge.roles import Comparison
from agents.kinds.refusals import persona_item, without_enough
from agents.models import Run
from agents.roles.crew import Stalled
from agents.roles.materials import Reader
from agents.runs import stalls
from agents.runs.stalls import Item

# A pair, a persona (1 for a rubric), and whether the texts are swapped.
Showing = tuple[int, int, bool]
Answers = dict[Showing, dict[str, Comparison] | None]


def claim_item(pair: SampledPair) -> Item:
    return Item(_claim_key(pair), stalls.claim_subject(pair.claim.key, pair.claim.text))


def pairs_in(run: Run, inputs: JudgeInputs) -> list[int]:
    """The places, from 1, of those that are not set aside."""
    aside = stalls.aside(run)
    return [
        place
        for place, pair in enumerate(inputs.pairs, start=1)
        if f"pair-{place}" not in aside and _claim_key(pair) not in aside
    ]


def personas_in(run: Run, inputs: JudgeInputs) -> list[int]:
    aside, places = stalls.aside(run), range(1, len(inputs.voices) + 1)
    return [place for place in places if persona_item(place).key not in aside]


def readers_in(run: Run, inputs: JudgeInputs) -> list[Reader]:
    return [inputs.readers[place - 1] for place in personas_in(run, inputs) if inputs.readers]


def pairs_rated(run: Run) -> set[int]:
    return set(run.pair_ratings.order_by().values_list("pair", flat=True).distinct())


def sift(
    run: Run, inputs: JudgeInputs, answers: Answers, begun: set[int], scope: str
) -> tuple[Answers, list[tuple[Item, Stalled]]]:
    """A batch's answers to save, and its stalls. Other personas have rated the `begun` pairs."""
    heard = {persona for (_, persona, _), answer in answers.items() if answer}
    # Where nobody answers, the fault lies with the pairs.
    silent = {persona for _, persona, _ in answers} - heard if heard or begun else set()
    rated = run.pair_ratings.filter(persona__in=silent).order_by()
    silent -= set(rated.values_list("persona", flat=True).distinct())
    stalled = [
        (
            persona_item(persona, inputs.readers[persona - 1].pseudonym),
            Stalled(scope, "None of this persona's judgments was valid."),
        )
        for persona in sorted(silent)
    ]
    kept = {showing: answers[showing] for showing in sorted(answers) if showing[1] not in silent}
    by_pair = defaultdict(list)
    for (pair, _, _), answer in kept.items():
        if pair not in begun:
            by_pair[pair].append(answer)
    short = without_enough(by_pair, scope, "judgments of the pair were valid")
    stalled += [(pair_item(pair, inputs.pairs[pair - 1]), short[pair]) for pair in short]
    return {showing: kept[showing] for showing in kept if showing[0] not in short}, stalled


def _claim_key(pair: SampledPair) -> str:
    return f"claim-{pair.claim.id}"


def pair_item(place: int, pair: SampledPair) -> Item:
    part = f"the pair of texts {pair.first.key} and {pair.second.key}"
    return Item(f"pair-{place}", claim_item(pair).subject, part)
