"""Whether a claim's leading text is settled, so that judging it further would change little."""

from dataclasses import dataclass

import numpy as np

from analysis.design.adaptive.evidence import Evidence
from analysis.inference.resampling import random_stream
from analysis.old_paths import keep_old_names
from analysis.phrases import chance, count
from analysis.ranking.effects.leaders import MIN_JUDGMENTS, NEGLIGIBLE, SURE, chances_by_group
from analysis.threads import one_thread

_DRAWS = 4000


@dataclass(frozen=True)
class LeaderVerdict:
    claim: str
    kpi: str
    # The text with the highest strength. None until it and its rivals can be compared.
    leader: str | None
    p_best: float | None
    # That no other text would be chosen over it more than 55 times in 100.
    p_near_best: float | None
    settled: bool
    sentence: str


@one_thread()
def leader_verdict(
    evidence: Evidence, claim: str, kpi: str, seed: int = 0, *, annotators: int = 1
) -> LeaderVerdict:
    """Settled means 95% sure that a typical annotator would prefer no offered text by much.

    `annotators` is how many the study has. With several, one person's choices settle nothing.
    """
    if kpi not in evidence.fits:
        raise ValueError(f"The evidence has no KPI {kpi!r}; it has {', '.join(evidence.fits)}.")
    fit = evidence.fits[kpi]
    places, ids = evidence.candidates(claim)
    span = evidence.layout.claims[claim]
    judgments = fit.choices.appearances()[span][places]
    if len(ids) < 2 or not judgments.any():
        reason = "fewer than two texts are on offer" if len(ids) < 2 else "nothing has been judged"
        return LeaderVerdict(claim, kpi, None, None, None, False, f"No leader yet: {reason}.")
    if not fit.choices.among(fit.choices.signs != 0).appearances()[span].any():
        sentence = "No leader yet: every judgment was a tie."
        return LeaderVerdict(claim, kpi, None, None, None, False, sentence)

    rng = random_stream(seed, "verdict", claim, kpi)
    draws = (batch[places] for batch in fit.draws(claim, _DRAWS, rng))
    best, near_best = chances_by_group(draws, np.zeros(len(ids), dtype=int), (0, NEGLIGIBLE))
    first = fit.strengths[span][places].argmax()
    second = next(text for text in np.argsort(-best, kind="stable") if text != first)
    component = fit.choices.components()[span][places]
    if component[first] != component[second]:
        sentence = "No leader yet: no chain of comparisons links the two leading texts."
        return LeaderVerdict(claim, kpi, None, None, None, False, sentence)

    leader, p_best, p_near = str(ids[first]), float(best[first]), float(near_best[first])
    scope = evidence.scopes[kpi][claim]
    one_person = scope.decides or scope.n_annotators == 1 < annotators
    settled = bool(p_near >= SURE and judgments[first] >= MIN_JUDGMENTS and not one_person)
    lead = (
        f"text {leader} is best with probability {chance(p_best)}, against "
        f"{chance(1 / len(ids))} by chance"
    )
    if settled and p_best >= SURE:
        sentence = f"Settled: {lead}."
    elif settled:
        sentence = (
            f"Settled as best or nearly: {lead}, and with probability {chance(p_near)} no text "
            "would beat it more than 55 times in 100."
        )
    elif one_person:
        sentence = f"Not settled: text {leader} leads, but only through one annotator's choices."
    elif p_near >= SURE:
        sentence = f"Not settled: {lead}, but it has only {count(judgments[first], 'judgment')}."
    else:
        sentence = f"Not settled: {lead}. Text {ids[second]} has {chance(best[second])}."
    if settled and scope.n_annotators == 1:
        sentence += " This describes one annotator only."
    return LeaderVerdict(claim, kpi, leader, p_best, p_near, settled, sentence)


keep_old_names(__name__)
