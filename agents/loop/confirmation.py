"""Fresh evidence on a prompt, since the best of many noisy scores is biased upward."""

from agents.loop import panel
from agents.loop.plan import Plan
from agents.roles import generator
from agents.roles.crew import Crew
from agents.roles.materials import Brief, Score


def fresh_score(crew: Crew, plan: Plan, step: str, brief: Brief, guidance: str) -> Score:
    """The target score of one new text.

    The generator sees no other text, so that draws are independent. The evaluators have no
    memory, and are not told which prompt wrote it.
    """
    text = generator.write(crew, step, brief, guidance)
    return panel.score(panel.rate(crew, plan, step, brief.claim, text, {}), brief.target)
