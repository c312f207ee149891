"""One turn of Algorithm 1: write, rate and check, summarise, mediate, rewrite."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from agents.loop import panel
from agents.loop.gate import Gate
from agents.loop.history import FinishedIteration, memory_of, recent_rewrites, remember
from agents.loop.plan import Plan
from agents.roles import generator
from agents.roles.crew import Crew
from agents.roles.materials import Brief, Memory, Reader
from agents.roles.refining.human_feedback import HumanFeedback
from agents.roles.refining.manager import rewrite_question
from agents.roles.refining.mediator import mediation_question
from agents.roles.refining.summariser import summary_question


def iterate(
    crew: Crew,
    plan: Plan,
    name: str,
    brief: Brief,
    guidance: str,
    history: Sequence[FinishedIteration],
    gate: Gate | None = None,
    human_feedback: HumanFeedback | None = None,
) -> FinishedIteration:
    """The next iteration of the generator `name`. The same journal gives the same result."""
    number = len(history) + 1
    step = f"{name}/iteration-{number}"
    overlong: list[str] = []
    earlier = [past.text for past in history]
    text = generator.write(crew, step, brief, guidance, earlier, on_overlong=overlong.append)
    memories = {reader.pseudonym: memory_of(reader.pseudonym, history) for reader in plan.readers}

    with ThreadPoolExecutor(1, "cnstudy-aside") as aside:
        inspecting = aside.submit(gate.inspect, crew, step, text) if gate else None
        ratings = panel.rate(crew, plan, step, brief.claim, text, memories)
        scores = panel.scores(plan, ratings.values())
        findings = inspecting.result() if inspecting else None
        summarising = None
        if number % plan.rules.summary_every == 0:
            for pseudonym, verdicts in ratings.items():
                memories[pseudonym] = remember(memories[pseudonym], text, verdicts)
            # Only the next iteration reads them, so they overlap the mediator and the manager.
            summarising = aside.submit(_summarise, crew, plan, step, brief.claim, memories)
        rated = FinishedIteration(guidance, text, ratings, scores, None, {}, None, findings)
        faults = [*rated.failures, *(f"A draft had to be shortened. {each}" for each in overlong)]
        coached = _coach(crew, plan, step, brief, history, rated, faults, human_feedback)
        return replace(coached, summaries=summarising.result() if summarising else {})


def _coach(
    crew: Crew,
    plan: Plan,
    step: str,
    brief: Brief,
    history: Sequence[FinishedIteration],
    rated: FinishedIteration,
    faults: Sequence[str],
    human_feedback: HumanFeedback | None,
) -> FinishedIteration:
    """Adds the mediator's feedback and the manager's rewrite."""
    text, scores = rated.text, rated.scores
    mediation = mediation_question(plan.qualities, brief.claim, text, list(rated.ratings.values()))
    feedback = crew.ask(mediation, step)

    rounds = [*history, rated]
    means = [each.scores[brief.target].mean for each in rounds]
    blocked = {index for index, each in enumerate(rounds) if each.failures}
    question = rewrite_question(
        target=plan.quality(brief.target),
        fixed_part=generator.fixed_part(crew, brief),
        guidance=rated.guidance,
        text=text,
        scores=scores,
        feedback=feedback,
        rewrites=recent_rewrites(history, means, plan.rules.manager_memory, blocked),
        faults=faults,
        human_feedback=human_feedback,
    )
    return replace(rated, feedback=feedback, rewrite=crew.ask(question, step))


def _summarise(
    crew: Crew, plan: Plan, step: str, claim: str, memories: Mapping[str, Memory]
) -> dict[str, str]:
    """Where a summary fails, the evaluator keeps its ratings as they are until the next."""

    def ask(reader: Reader) -> str | None:
        question = summary_question(claim, memories[reader.pseudonym])
        return crew.ask(question, step, panel.seat(plan, reader))

    readers = [reader for reader in plan.readers if memories[reader.pseudonym].recent]
    answers = zip(readers, crew.each(ask, readers), strict=True)
    return {reader.pseudonym: summary for reader, summary in answers if summary is not None}
