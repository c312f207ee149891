"""Fresh evidence on a prompt, since the best of many noisy scores is biased upward."""

from dataclasses import dataclass, replace
from zlib import crc32

from agents.loop import panel
from agents.loop.gate import Gate
from agents.loop.plan import Plan
from agents.roles import generator
from agents.roles.crew import Crew
from agents.roles.materials import Brief, Score


@dataclass(frozen=True)
class FreshScore(Score):
    # Its text failed the gate. It still counts, since leaving it out would flatter the prompt.
    blocked: bool = False
    # Equal where two draws gave the same text.
    fingerprint: int = 0


def fresh_score(
    crew: Crew, plan: Plan, step: str, brief: Brief, guidance: str, gate: Gate | None = None
) -> FreshScore:
    """The target score of one new text.

    The generator sees no other text, so that draws are independent. The evaluators have no
    memory, and are not told which prompt wrote it.
    """
    text = generator.write(crew, step, brief, guidance)
    ratings = panel.rate(crew, replace(plan, readers=plan.confirmers), step, brief.claim, text, {})
    score = panel.score(ratings.values(), brief.target)
    blocked = bool(gate and gate.inspect(crew, step, text).failures())
    return FreshScore(score.mean, score.sd, score.n, blocked, crc32(generator.gist(text).encode()))
