"""Each persona says of held-out posts whether its author wrote them."""

from agents.kinds.fidelity.inputs import FidelityInputs
from agents.kinds.fidelity.roles import ATTRIBUTOR, attribution_question
from agents.kinds.refusals import persona_item, without_enough
from agents.models import Attribution, Run
from agents.roles.crew import Crew, scope_of
from agents.runs import stalls
from agents.runs.calls.saved import valid_calls
from agents.runs.lease import Lease

# It sets the calls' keys, so a stored run needs it unchanged.
PERSONAS_A_STEP = 20


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    inputs = FidelityInputs.of(run)
    readers, tests = inputs.readers, inputs.tests
    tested = set(run.attributions.values_list("persona", flat=True))
    if not (left := [seat for seat in seats_in(run) if seat + 1 not in tested]):
        return False
    first = left[0] - left[0] % PERSONAS_A_STEP
    name = f"from-persona-{first + 1}"
    batch = {
        seat: [
            Attribution(run=run, persona=seat + 1, number=number, own=item.own)
            for number, item in enumerate(tests[seat], start=1)
        ]
        for seat in left
        if seat < first + PERSONAS_A_STEP
    }

    def ask(answer: Attribution) -> None:
        seat = answer.persona - 1
        question = attribution_question(readers[seat], tests[seat][answer.number - 1].post)
        answer.said_own = crew.ask(question, name, f"persona-{answer.persona}/post-{answer.number}")

    _, too_long = stalls.try_each(crew, ask, [answer for own in batch.values() for answer in own])
    said = {seat: [answer.said_own for answer in own] for seat, own in batch.items()}
    short = without_enough(said, scope_of(name, ATTRIBUTOR.name), "posts got a valid answer")
    short |= {answer.persona - 1: stall for answer, stall in too_long}
    with lease.fenced():
        Attribution.objects.bulk_create(
            answer for seat, own in batch.items() if seat not in short for answer in own
        )
    items = {seat: persona_item(seat + 1, readers[seat].pseudonym) for seat in short}
    stalls.set_aside(run, lease, [(items[seat], stall) for seat, stall in short.items()])
    return len(batch) < len(left)


def progress(run: Run) -> tuple[int, int]:
    total = sum(map(len, FidelityInputs.of(run).tests))
    if run.status == Run.Status.DONE:
        return total, total
    return min(valid_calls(run, ATTRIBUTOR.name), total), total


def seats_in(run: Run) -> list[int]:
    """The places, from 0, of the personas that are not set aside."""
    aside, seats = stalls.aside(run), range(len(FidelityInputs.of(run).readers))
    return [seat for seat in seats if persona_item(seat + 1).key not in aside]


def inputs_in(run: Run) -> FidelityInputs:
    """Without the personas that are set aside, for sentences about those that were tested."""
    inputs, seats = FidelityInputs.of(run), seats_in(run)
    if seats:
        inputs.readers = [inputs.readers[seat] for seat in seats]
        inputs.tests = [inputs.tests[seat] for seat in seats]
        inputs.invented &= any(reader.invented is not False for reader in inputs.readers)
    return inputs
