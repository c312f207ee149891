"""Several rewrites of a race's leader at once, from the feedback on its latest texts."""

from collections.abc import Sequence

from agents.loop import panel
from agents.loop.history import FinishedIteration, History, Prompt
from agents.loop.race.contenders import leader, records_of
from agents.loop.race.posterior import posterior_of
from agents.loop.race.schedule import TEXTS_SHOWN
from agents.loop.strategy import Search
from agents.roles import generator
from agents.roles.crew import Crew
from agents.roles.materials import Rewrite
from agents.roles.prompts import bullets
from agents.roles.refining.manager import rewrite_question
from agents.roles.refining.mediator import mediation_question


def rewrites(crew: Crew, search: Search, history: History, number: int) -> list[Prompt]:
    """Up to `number` new prompts. A rewrite that repeats an earlier prompt is none."""
    plan, brief = search.plan, search.brief
    posterior, records = posterior_of(history, brief.target), records_of(history)
    parent = history.prompts[leader(history, posterior) - 1]
    shown = history.texts_of(parent.number)[-TEXTS_SHOWN:]
    step = f"{search.name}/prompt-{parent.number}/heat-{len(history.heats) + 1}"
    ratings = [by_kpi for each in shown for by_kpi in each.ratings.values()]
    feedback = crew.ask(
        mediation_question(plan.qualities, brief.claim, _texts(shown), ratings), step
    )
    earlier = [
        Rewrite(each.guidance, posterior.value(each.number).mean, bool(records[each.number].failed))
        for each in history.prompts[1:][-plan.rules.manager_memory :]
    ]
    faults = list(dict.fromkeys(fault for each in shown for fault in each.failures))
    if any(parent.number in heat.overlong for heat in history.heats):
        faults.append(f"A draft had to be shortened. The limit is {brief.max_words} words.")

    def ask(place: int) -> str | None:
        question = rewrite_question(
            target=plan.quality(brief.target),
            fixed_part=generator.fixed_part(crew, brief),
            guidance=parent.guidance,
            # In another order for each, or a model with no temperature would write one rewrite.
            text=_texts([*shown[place:], *shown[:place]]),
            scores=panel.scores(plan, ratings),
            feedback=feedback,
            rewrites=earlier,
            faults=faults,
            human_feedback=search.human_feedback,
        )
        return crew.ask(question, step, f"rewrite-{place + 1}")

    known = {each.guidance for each in history.prompts}
    new = dict.fromkeys(
        each for each in crew.each(ask, range(number)) if each and each not in known
    )
    return [Prompt(n, parent.number, each) for n, each in enumerate(new, len(history.prompts) + 1)]


def _texts(shown: Sequence[FinishedIteration]) -> str:
    return f"\n{bullets(each.text for each in shown)}" if len(shown) > 1 else shown[0].text
