"""The next pairs of a claim, chosen one by one for the variance that each should remove.

Every text has a weight: how far an error in its strength would move its rank, or how much its
place among the best few is in doubt. A pair's gain is the fall in the weighted variance of the
strengths, summed over KPIs. A pair that is chosen, or already out, counts as answered, so a batch
spreads its questions.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.design.adaptive.evidence import Evidence
from analysis.design.adaptive.fixed_share import AIMS, TOP
from analysis.inference.resampling import random_stream
from analysis.old_paths import keep_old_names
from analysis.ranking.effects.leaders import chances_of_top
from analysis.ranking.effects.model import Fit, flattening
from analysis.threads import one_thread

TextPair = tuple[str, str]

# Pairs are sought among this many texts at a time, however many the claim has.
SHORTLIST = 150
_PAIRS_PER_SHORTLIST = 50
_DRAWS = 1000
# The share of the weight that all texts keep, so that none is ruled out for good.
_FLOOR = 0.02


@dataclass(frozen=True, eq=False)
class _Target:
    """One KPI's view of the offered texts."""

    fit: Fit
    means: np.ndarray
    variances: np.ndarray
    weights: np.ndarray


@one_thread()
def propose_pairs(
    evidence: Evidence,
    claim: str,
    size: int,
    *,
    aim: str = "ranking",
    top: int = TOP,
    pending: Iterable[TextPair] = (),
    avoid: Iterable[TextPair] = (),
    seed: int = 0,
) -> list[TextPair]:
    """`size` different pairs as (left id, right id), or all that are left to ask.

    `pending` are pairs handed out and not yet judged, once for each annotator who holds them.
    `avoid` are never proposed, in either order. Any other pair may be one that was judged before.
    """
    if aim not in AIMS:
        raise ValueError(f"Unknown aim {aim!r}; use {' or '.join(AIMS)}.")
    if top < 1 or size < 0:
        raise ValueError("top must be at least 1, and size at least 0.")
    places, ids = evidence.candidates(claim)
    if len(ids) < 2:
        return []
    number = {text: index for index, text in enumerate(ids)}
    out = _numbered(pending, number)
    barred = {frozenset(pair) for pair in _numbered(avoid, number)}
    judged = sum(len(fit.choices.signs) for fit in evidence.fits.values())
    rng = random_stream(seed, "adaptive", claim, str(judged), str(len(out)))
    targets = [_target(fit, claim, places, aim, top, rng) for fit in evidence.fits.values()]

    n_pending = len(out)
    while (wanted := size - (len(out) - n_pending)) > 0:
        short = _shortlist(targets, out, barred, rng)
        if not len(short):
            break
        beliefs = [_Belief(target, claim, places, short, out) for target in targets]
        for pair in _best_pairs(beliefs, short, barred, min(wanted, _PAIRS_PER_SHORTLIST), rng):
            out.append(pair)
            barred.add(frozenset(pair))
    lefts = _left_surplus(evidence, claim, places, out[:n_pending])
    return [(ids[a], ids[b]) for a, b in _sided(out[n_pending:], lefts, rng)]


def _numbered(pairs: Iterable[TextPair], number: dict[str, int]) -> list[tuple[int, int]]:
    """Pairs that hold a text no longer on offer have no bearing on the choice."""
    named = ((str(a), str(b)) for a, b in pairs)
    return [(number[a], number[b]) for a, b in named if a != b and a in number and b in number]


def _target(
    fit: Fit, claim: str, places: np.ndarray, aim: str, top: int, rng: np.random.Generator
) -> _Target:
    span = fit.layout.claims[claim]
    means, variances = fit.strengths[span][places], fit.variances[span][places]
    if aim == "ranking":
        # An error costs the most places where strengths lie densest: their density, squared.
        spread = means.var() + variances.mean() + 2 * variances
        doubts = [np.exp(-((means - means.mean()) ** 2) / spread) / np.sqrt(spread)]
    else:
        draws = (batch[places] for batch in fit.draws(claim, _DRAWS, rng))
        # A text counts by its chance of a place, for as long as that place is in doubt.
        doubts = [p * np.sqrt(1 - p) for p in chances_of_top(draws, (1, top))]
    weights = np.full(len(places), _FLOOR / len(places))
    weights += sum(doubt / doubt.sum() for doubt in doubts if doubt.any())
    return _Target(fit, means, variances, weights / weights.sum())


def _shortlist(
    targets: list[_Target],
    out: list[tuple[int, int]],
    barred: set[frozenset[int]],
    rng: np.random.Generator,
) -> np.ndarray:
    """The texts most worth asking about, which hold at least one allowed pair; or none."""
    n = len(targets[0].means)
    waiting = np.bincount(np.array(out, dtype=int).ravel(), minlength=n)
    # A comparison adds up to a quarter to a text's precision.
    worth = sum(t.weights / (1 / t.variances + waiting / 4) ** 2 for t in targets)
    blocked = np.bincount([text for pair in barred for text in pair], minlength=n)
    order = np.argsort(-worth * rng.uniform(0.9, 1.1, n))
    order = order[blocked[order] < n - 1]
    if not len(order):
        return order
    first = int(order[0])
    partner = next(text for text in order[1:] if frozenset((first, int(text))) not in barred)
    return np.union1d(order[:SHORTLIST], [partner])


class _Belief:
    """One KPI's posterior over a shortlist, as it will be once the pairs out are answered."""

    def __init__(
        self,
        target: _Target,
        claim: str,
        places: np.ndarray,
        short: np.ndarray,
        out: list[tuple[int, int]],
    ) -> None:
        weights = target.weights[short] / target.weights[short].sum()
        self._roots = np.sqrt(target.weights[short])
        covariance = target.fit.covariance(claim, places[short])
        # Only differences matter, so measure from the weighted mean.
        covariance -= covariance @ weights[:, None]
        covariance -= weights @ covariance
        self._covariance = covariance
        # Whoever gets the pair brings a taste, which blurs their answer.
        slope = flattening(_gap_variances(covariance) + target.fit.taste_variance)
        p = special.expit(slope * np.subtract.outer(*[target.means[short]] * 2))
        weights = slope * p * (1 - p) / target.fit.choices.dispersion
        self._information = weights / (1 + weights * target.fit.taste_variance)
        self._expect_all(short, out)

    def gains(self) -> np.ndarray:
        weighted = self._covariance * self._roots
        spread = 1 + self._information * _gap_variances(self._covariance)
        return self._information * _gap_variances(weighted @ weighted.T) / spread

    def expect(self, a: int, b: int) -> None:
        shift = self._covariance[a] - self._covariance[b]
        information = self._information[a, b]
        self._covariance -= np.outer(
            shift, shift * information / (1 + information * (shift[a] - shift[b]))
        )

    def _expect_all(self, short: np.ndarray, out: list[tuple[int, int]]) -> None:
        if not out:
            return
        ends = np.array(out)
        inside, index = np.isin(ends, short), np.searchsorted(short, ends)
        a, b = index[inside.all(axis=1)].T
        precision = np.zeros_like(self._covariance)
        np.subtract.at(precision, (a, b), self._information[a, b])
        precision += precision.T
        # Against a text off the shortlist, a comparison is taken as a typical one.
        alone = index[inside & ~inside.all(axis=1, keepdims=True)]
        typical = np.bincount(alone, minlength=len(short)) * self._information.mean()
        np.fill_diagonal(precision, typical - precision.sum(axis=1))
        self._covariance = np.linalg.solve(
            np.eye(len(short)) + self._covariance @ precision, self._covariance
        )


def _gap_variances(covariance: np.ndarray) -> np.ndarray:
    variances = np.diag(covariance)
    return variances[:, None] + variances - 2 * covariance


def _best_pairs(
    beliefs: list[_Belief],
    short: np.ndarray,
    barred: set[frozenset[int]],
    size: int,
    rng: np.random.Generator,
) -> Iterator[tuple[int, int]]:
    place = {int(text): index for index, text in enumerate(short)}
    allowed = np.triu(np.ones((len(short),) * 2, dtype=bool), 1)
    for pair in barred:
        if pair <= place.keys():
            allowed[tuple(sorted(place[text] for text in pair))] = False
    # Equal gains are common at the start, and must not favour low ids.
    jitter = rng.uniform(1, 1.001, allowed.shape)
    for _ in range(min(size, int(allowed.sum()))):
        gains = jitter * sum(belief.gains() for belief in beliefs)
        a, b = divmod(int(np.where(allowed, gains, -np.inf).argmax()), len(short))
        allowed[a, b] = False
        for belief in beliefs:
            belief.expect(a, b)
        yield int(short[a]), int(short[b])


def _left_surplus(
    evidence: Evidence, claim: str, places: np.ndarray, pending: list[tuple[int, int]]
) -> np.ndarray:
    """How much more often each offered text has stood on the left than on the right."""
    shown = [fit.choices.net(np.ones(len(fit.choices.signs))) for fit in evidence.fits.values()]
    surplus = np.mean(shown, axis=0)[evidence.layout.claims[claim]][places]
    for left, right in pending:
        surplus[[left, right]] += 1, -1
    return surplus


def _sided(
    pairs: list[tuple[int, int]], surplus: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[int, int]]:
    """The text that has been on the left less goes there, and a coin settles a tie."""
    for a, b in pairs:
        left, right = (b, a) if (surplus[a], rng.random()) > (surplus[b], 0.5) else (a, b)
        surplus[[left, right]] += 1, -1
        yield left, right


keep_old_names(__name__)
