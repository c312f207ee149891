"""Fitting the effects model to the choices of one KPI.

P(left chosen) = logistic(left strength - right strength + side term + the annotator's taste). Each
term has a zero-mean normal prior, whose scale is estimated. A strength is then that of a typical
annotator, and an effect that of a typical annotator and claim.

The posterior is approximated by a normal distribution. Each choice's likelihood is averaged over
the uncertainty of its margin, which centres the fit on the posterior mean: the mode would
understate the effects and scales of a sparse study. The scales' own uncertainty is carried into
every interval by the delta method.

A tie is half a win for each side. The likelihood is then divided by the dispersion: otherwise ties
would pass for a lack of differences, and shrink the scales until intervals missed.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from analysis.inference.resampling import batch_sizes
from analysis.inference.solving import ConvergenceError
from analysis.old_paths import keep_old_names
from analysis.ranking.comparisons import Comparisons
from analysis.ranking.effects import scales as scale_of
from analysis.ranking.effects.gaussian import Gaussian
from analysis.ranking.effects.layout import Layout
from analysis.ranking.effects.variation.blocks import squares
from analysis.ranking.effects.variation.favourites import Favourites
from analysis.ranking.effects.variation.tastes import TasteTerms
from analysis.threads import one_thread

FAVOURITES = "annotator_text"

_REFIT_TOLERANCE = 0.05
_TOLERANCE = 1e-3
_JITTER = 1e-9
_LARGE = 4
_MAX_STEPS = 500
_ACCELERATED_STEPS = 40
_RESTING_STEPS = 10
_REMEMBERED_STEPS = 4
_LONGEST_LEAP = 0.5


class Means(NamedTuple):
    shared: np.ndarray
    strengths: np.ndarray


@dataclass(frozen=True, eq=False)
class Fit:
    layout: Layout
    choices: Comparisons
    scales: Mapping[str, float]
    # The posterior means of the design's coefficients, and of each text's strength.
    shared: np.ndarray
    strengths: np.ndarray
    # Each is its mean + its root @ the same standard normal vector. Strengths add `gaussian.own`.
    shared_root: np.ndarray
    strength_root: np.ndarray
    gaussian: Gaussian
    # The posterior means of the annotators' tastes, and each choice's worth from 0 to 1.
    tastes: np.ndarray = field(default_factory=lambda: np.zeros(0))
    worth: np.ndarray | float = 1.0

    @property
    def side(self) -> tuple[float, float]:
        """The log odds of choosing the left of two equal texts, and its SD."""
        return float(self.shared[-1]), float(np.linalg.norm(self.shared_root[-1]))

    @cached_property
    def variances(self) -> np.ndarray:
        """Of each strength, about the mean of its claim."""
        return self.centred(self.layout.claim_numbers)[1]

    @property
    def taste_variance(self) -> float:
        """Of the margin of a typical pair, from one annotator to another."""
        scales = {name: self.scales[name] for name in self.gaussian.tastes.tastes.factors.spans}
        return sum((1 if name == "annotator_side" else 2) * sd**2 for name, sd in scales.items())

    def centred(self, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Strengths less their group's mean, and their variances. No choice may cross groups."""
        root = centre(np.hstack([self.strength_root, self.gaussian.claims.root]), group)
        # Choices say nothing of a group's mean own term, so that keeps its prior variance.
        own = self.gaussian.own_variances() - self.scales["text"] ** 2 / np.bincount(group)[group]
        return centre(self.strengths, group), squares(root) + own.clip(0)

    def margins(self, choices: Comparisons) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of the log odds that each choice's annotator chooses left."""
        posterior = self.gaussian.tastes
        tastes = posterior.tastes.on(choices)
        variances = self.gaussian.margin_variances(choices) + posterior.variances(tastes)
        return _mean_margins(self.shared, self.strengths, self.tastes, tastes), variances

    def response(self, by_text: np.ndarray, by_side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How `shared` and `strengths` move under small extra scores, a column for each."""
        push = self.strength_root.T @ by_text + np.outer(self.shared_root[-1], by_side)
        own = self.gaussian.solve_own(by_text)
        return self.shared_root @ push, self.strength_root @ push + own

    @cached_property
    def observations(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each choice's margin, its precision as an observation of that, and its residual."""
        means, variances = self.margins(self.choices)
        return means, *_linearised(self.choices, means, variances)

    def refitted(self, keep: np.ndarray) -> "Fit":
        """To some of the choices, with an error far below what they leave in doubt."""
        return fit_effects(self.layout, self.choices.among(keep), self, _REFIT_TOLERANCE)

    def stepped(self, keep: np.ndarray) -> Means:
        """Towards the fit to some of the choices, by one Newton step at the same scales."""
        means, weights, residuals = self.observations
        worth, tastes = self.worth * keep, self.gaussian.tastes.tastes
        gaussian = Gaussian(self.layout, self.choices, worth * weights, self.scales, tastes)
        shared, own, _ = gaussian.means((worth * (weights * means + residuals))[:, None])
        return Means(shared[:, 0], (self.layout.design @ shared + own)[:, 0])

    def covariance(self, claim: str, among: np.ndarray) -> np.ndarray:
        """Of some of a claim's strengths. `among` counts from the claim's first text."""
        root = self._root_of(claim)[among]
        return root @ root.T + self.gaussian.own[claim].covariance(among)

    def draws(self, claim: str, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Posterior draws of a claim's strengths, as texts x draws, in batches."""
        span = self.layout.claims[claim]
        root = narrowed(self._root_of(claim))
        for batch in batch_sizes(size, len(root)):
            shared = root @ rng.standard_normal((root.shape[1], batch))
            yield self.strengths[span, None] + shared + self.gaussian.own[claim].draws(batch, rng)

    def _root_of(self, claim: str) -> np.ndarray:
        span = self.layout.claims[claim]
        return np.hstack([self.strength_root[span], self.gaussian.claims.root[span]])


def narrowed(root: np.ndarray) -> np.ndarray:
    """A root of the same covariance that is at most square, and so quicker to draw from."""
    if root.shape[0] >= root.shape[1]:
        return root
    return np.linalg.cholesky(root @ root.T + _JITTER * np.eye(len(root)))


def centre(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Rows less the mean of their group. Groups are numbered from 0, with no gaps."""
    sizes = np.bincount(group)
    sums = np.add.reduceat(values[np.argsort(group, kind="stable")], np.cumsum(sizes) - sizes)
    return values - (sums.T / sizes).T[group]


def flattening(variances: np.ndarray) -> np.ndarray:
    """The k for which logistic(k * mean) is close to the mean of logistic(a normal margin)."""
    return 1 / np.sqrt(1 + np.pi / 8 * variances)


@one_thread()
def fit_effects(
    layout: Layout, choices: Comparisons, start: Fit | None = None, tolerance: float = _TOLERANCE
) -> Fit:
    """`start`, a fit of the same layout, only saves steps.

    One annotator's taste cannot be told from the texts' merits, so their fit describes them alone.
    """
    tastes = TasteTerms.of(layout, choices, differ=choices.n_annotators > 1)
    favourites = Favourites(choices)
    names = [*layout.terms, "text", *layout.claim_terms.spans, *tastes.factors.spans]
    names += [FAVOURITES] * (choices.n_annotators > 1 and favourites.met_again)
    first = {**scale_of.PRIOR_SCALES, **(start.scales if start else {})}
    log_scales, limit = np.log([first[name] for name in names]), np.log(scale_of.MAX_SCALE)
    means, variances = start.margins(choices) if start else np.zeros((2, len(choices.signs)))
    state = np.concatenate([log_scales, means, variances])
    history: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=_REMEMBERED_STEPS)
    for step in range(_MAX_STEPS):
        log_scales, (means, variances) = state[: len(names)], state[len(names) :].reshape(2, -1)
        log_scales = log_scales.clip(max=limit)
        scales = dict(zip(names, map(float, np.exp(log_scales)), strict=True))
        fit, margins, scale_step = _improved(
            layout, tastes, favourites, scales, means, variances.clip(0)
        )
        scale_step /= max(1, *np.abs(scale_step))
        log_scales = (log_scales + scale_step).clip(max=limit)
        change = np.concatenate([log_scales, *margins]) - state
        # Very consistent choices give huge margins, which are measured against their own size.
        units = np.maximum(1, np.abs(state) / _LARGE)
        if np.abs(change / units).max() < tolerance:
            return fit
        history.append((state, change))
        # A spell of half steps settles the rare fit that acceleration sends swinging.
        resting = step % (_ACCELERATED_STEPS + _RESTING_STEPS) >= _ACCELERATED_STEPS
        state = state + (change / 2 if resting else _accelerated(history, units))
    raise ConvergenceError(
        f"The effects model of {len(layout.texts)} texts did not converge in {_MAX_STEPS} steps."
    )


def _accelerated(history: Sequence[tuple[np.ndarray, np.ndarray]], units: np.ndarray) -> np.ndarray:
    """Anderson's step from recent states and their changes. Sparse studies creep without it."""
    states, changes = (
        np.column_stack(past) / units[:, None] for past in zip(*history, strict=True)
    )
    change = changes[:, -1]
    mix, *_ = np.linalg.lstsq(np.diff(changes), change, rcond=1e-6)
    leap = -(np.diff(states) + np.diff(changes)) @ mix
    return units * (change + leap / max(1, np.abs(leap).max() / _LONGEST_LEAP))


def _improved(
    layout: Layout,
    tastes: TasteTerms,
    favourites: Favourites,
    scales: Mapping[str, float],
    means: np.ndarray,
    variances: np.ndarray,
) -> tuple[Fit, tuple[np.ndarray, np.ndarray], np.ndarray]:
    """One Newton step from the given margins: the fit, its margins, and the log scales' step."""
    choices = tastes.choices
    weights, residuals = _linearised(choices, means, variances)
    worth = favourites.worth(weights, scales.get(FAVOURITES, 0))
    gaussian = Gaussian(layout, choices, worth * weights, scales, tastes)
    solved = gaussian.means((worth * (weights * means + residuals))[:, None])
    shared, own, liking = (column[:, 0] for column in solved)
    strengths = layout.design @ shared + own

    new_means = _mean_margins(shared, strengths, liking, tastes)
    dense = gaussian.margin_variances(choices)
    new_variances = (1 - gaussian.tastes.leverage) ** 2 * dense + gaussian.tastes.own_variances
    evidence = scale_of.scale_evidence(gaussian, choices, scales, solved, dense)
    if FAVOURITES in scales:
        residuals = residuals - weights * (new_means - means)
        of_texts = (new_variances - gaussian.tastes.side_variances()).clip(0)
        evidence.score[-1], evidence.information[-1, -1] = favourites.evidence(
            weights, residuals, of_texts, scales[FAVOURITES]
        )
    step, scale_root = scale_of.scale_step(scales, evidence.score, evidence.information)
    shared_root = np.hstack([gaussian.root, evidence.shared_slopes @ scale_root])
    strength_root = np.hstack([gaussian.strength_root, evidence.strength_slopes @ scale_root])
    roots = shared_root, strength_root
    fit = Fit(layout, choices, scales, shared, strengths, *roots, gaussian, liking, worth)
    return fit, (new_means, new_variances), step


def _linearised(
    choices: Comparisons, means: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    slope = flattening(variances)
    p_left = special.expit(slope * means)
    weights, residuals = slope * p_left * (1 - p_left), choices.left_shares - p_left
    return weights / choices.dispersion, residuals / choices.dispersion


def _mean_margins(
    shared: np.ndarray, strengths: np.ndarray, liking: np.ndarray, tastes: TasteTerms
) -> np.ndarray:
    gaps = strengths[tastes.choices.left] - strengths[tastes.choices.right]
    return gaps + shared[-1] + tastes.by_annotator @ liking


keep_old_names(__name__)
