"""The demo's simulated annotators. They choose by a text's labels, and never read it."""

import math
import random
from collections import defaultdict

from annotation.models import CounterNarrative, Kpi, Participant

# What a typical annotator prefers, in log odds. On emotional engagement no technique is better.
PLANTED = {
    "persuasiveness": {"Citing evidence": 1.2, "Rational": 0.9, "Empathic": 0.2},
    "emotional_engagement": {"Empathic": 0.8},
    "shareability": {"Analogy": 1.1, "Repetition": 0.3, "Amusing": 1.2},
}
# Standard deviations of each annotator's own taste, near the paper's, and of each text's merit.
TECHNIQUE_TASTE, STYLE_TASTE, MERIT = 0.37, 0.28, 0.2

PLANTED_SYSTEMS = {"Explainer": 1.5, "Joker": 0.0, "Denier": -0.5}
# The standard deviation of a system's quality from claim to claim.
CLAIM_FIT = 0.4
# Where two replies seem closer than this, an annotator has no preference.
TOO_CLOSE = 0.5


class Judges:
    def __init__(self, seed: int) -> None:
        self._rng = random.Random(seed)
        self._drawn: dict[tuple[object, ...], float] = defaultdict(self._rng.gauss)

    def side(
        self, judge: Participant, kpi: Kpi, left: CounterNarrative, right: CounterNarrative
    ) -> str:
        gap = self._strength(judge, kpi, left) - self._strength(judge, kpi, right)
        return "A" if self._rng.random() < 1 / (1 + math.exp(-gap)) else "B"

    def _strength(self, judge: Participant, kpi: Kpi, text: CounterNarrative) -> float:
        strength = MERIT * self._drawn[kpi.slug, text.key]
        for name, taste in (str(text.technique), TECHNIQUE_TASTE), (str(text.style), STYLE_TASTE):
            strength += (
                PLANTED[kpi.slug].get(name, 0) + taste * self._drawn[judge.pk, kpi.slug, name]
            )
        return strength


class SystemJudges(Judges):
    def side(
        self, judge: Participant, kpi: Kpi, left: CounterNarrative, right: CounterNarrative
    ) -> str:
        luck = self._rng.random()
        gap = self._strength(judge, kpi, left) - self._strength(judge, kpi, right)
        seen = gap + math.log(luck / (1 - luck))
        return "tie" if abs(seen) < TOO_CLOSE else "A" if seen > 0 else "B"

    def _strength(self, judge: Participant, kpi: Kpi, text: CounterNarrative) -> float:
        fit = CLAIM_FIT * self._drawn[text.claim_id, text.condition]
        taste = STYLE_TASTE * self._drawn[judge.pseudonym, text.condition]
        return PLANTED_SYSTEMS[text.condition] + fit + taste
