"""The demo's simulated annotators. They choose by technique and style, and never read a text."""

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
