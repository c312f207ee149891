"""Each persona says of held-out posts whether its author wrote them."""

from agents.kinds.fidelity.inputs import FidelityInputs
from agents.kinds.fidelity.roles import ATTRIBUTOR, attribution_question
from agents.models import Attribution, Run
from agents.roles.crew import Crew, require_enough, scope_of
from agents.runs.lease import Lease

PERSONAS_A_STEP = 20


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    inputs = FidelityInputs.of(run)
    readers, tests = inputs.readers, inputs.tests
    first = run.attributions.values("persona").distinct().count()
    seats = range(first, min(first + PERSONAS_A_STEP, len(readers)))
    answers = [
        Attribution(run=run, persona=seat + 1, number=number, own=item.own)
        for seat in seats
        for number, item in enumerate(tests[seat], start=1)
    ]
    name = f"from-persona-{first + 1}"

    def ask(answer: Attribution) -> bool | None:
        seat = answer.persona - 1
        question = attribution_question(readers[seat], tests[seat][answer.number - 1].post)
        return crew.ask(question, name, f"persona-{answer.persona}/post-{answer.number}")

    said = crew.each(ask, answers)
    require_enough(said, scope_of(name, ATTRIBUTOR.name), "posts got a valid answer")
    for answer, said_own in zip(answers, said, strict=True):
        answer.said_own = said_own
    with lease.fenced():
        Attribution.objects.bulk_create(answers)
    return seats.stop < len(readers)


def progress(run: Run) -> tuple[int, int]:
    total = sum(map(len, FidelityInputs.of(run).tests))
    return max(run.attributions.count(), min(run.calls.filter(problem="").count(), total)), total
