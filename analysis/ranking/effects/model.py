"""Fitting the effects model to the choices of one KPI.

P(left chosen) = logistic(left strength - right strength + side term). Each term of a strength has
a zero-mean normal prior, whose scale is estimated.

The posterior is approximated by a normal distribution. Each choice's likelihood is averaged over
the uncertainty of its margin, which centres the fit on the posterior mean: the mode would
understate the effects and scales of a sparse study. The scales maximise the marginal likelihood
times their prior, by average-information steps on their logarithms. Their own uncertainty is then
carried into every interval by the delta method.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from analysis.inference.resampling import batch_sizes
from analysis.ranking.bradley_terry import ConvergenceError
from analysis.ranking.comparisons import Comparisons
from analysis.ranking.effects.gaussian import Gaussian
from analysis.ranking.effects.layout import Layout
from analysis.ranking.effects.own_terms import inverse_root
from analysis.threads import one_thread

# The means of the scales' exponential priors. Interactions tend to be smaller than main effects.
PRIOR_SCALES = {"technique": 0.5, "style": 0.5, "interaction": 0.2, "text": 0.5}
# The priors end here. Choices are by then all but certain, and cannot pin a larger scale down.
MAX_SCALE = 3.0

_TOLERANCE = 1e-3
_LARGE = 4
_MAX_STEPS = 500
_ACCELERATED_STEPS = 40
_RESTING_STEPS = 10
_REMEMBERED_STEPS = 4
_LONGEST_LEAP = 0.5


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

    @property
    def side(self) -> tuple[float, float]:
        """The log odds of choosing the left of two equal texts, and its SD."""
        return float(self.shared[-1]), float(np.linalg.norm(self.shared_root[-1]))

    @cached_property
    def variances(self) -> np.ndarray:
        """Of each strength, about the mean of its claim."""
        sizes = [span.stop - span.start for span in self.layout.claims.values()]
        return self.centred(np.repeat(np.arange(len(sizes)), sizes))[1]

    def centred(self, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Strengths less their group's mean, and their variances. No choice may cross groups."""
        root = centre(self.strength_root, group)
        # Choices say nothing of a group's mean own term, so that keeps its prior variance.
        own = self.gaussian.own_variances() - self.scales["text"] ** 2 / np.bincount(group)[group]
        return centre(self.strengths, group), np.einsum("ij,ij->i", root, root) + own.clip(0)

    def margins(self, choices: Comparisons) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of the log odds of choosing left."""
        left, right = choices.left, choices.right
        means = self.strengths[left] - self.strengths[right] + self.shared[-1]
        return means, self.gaussian.margin_variances(choices)

    def response(self, by_text: np.ndarray, by_side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How `shared` and `strengths` move under small extra scores, a column for each."""
        push = self.strength_root.T @ by_text + np.outer(self.shared_root[-1], by_side)
        own = self.gaussian.solve_own(by_text)
        return self.shared_root @ push, self.strength_root @ push + own

    def covariance(self, claim: str, among: np.ndarray) -> np.ndarray:
        """Of some of a claim's strengths. `among` counts from the claim's first text."""
        root = self.strength_root[self.layout.claims[claim]][among]
        return root @ root.T + self.gaussian.own[claim].covariance(among)

    def draws(self, claim: str, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Posterior draws of a claim's strengths, as texts x draws, in batches."""
        span = self.layout.claims[claim]
        root = self.strength_root[span]
        for batch in batch_sizes(size, len(root)):
            shared = root @ rng.standard_normal((root.shape[1], batch))
            yield self.strengths[span, None] + shared + self.gaussian.own[claim].draws(batch, rng)


def centre(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Rows less the mean of their group. Groups are numbered from 0, with no gaps."""
    sizes = np.bincount(group)
    sums = np.add.reduceat(values[np.argsort(group, kind="stable")], np.cumsum(sizes) - sizes)
    return values - (sums.T / sizes).T[group]


def flattening(variances: np.ndarray) -> np.ndarray:
    """The k for which logistic(k * mean) is close to the mean of logistic(a normal margin)."""
    return 1 / np.sqrt(1 + np.pi / 8 * variances)


@one_thread()
def fit_effects(layout: Layout, choices: Comparisons, start: Fit | None = None) -> Fit:
    """`start`, a fit of the same layout, only saves steps."""
    names = [*layout.terms, "text"]
    log_scales = np.log([(start.scales if start else PRIOR_SCALES)[name] for name in names])
    means, variances = start.margins(choices) if start else np.zeros((2, len(choices.signs)))
    state = np.concatenate([log_scales, means, variances])
    history: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=_REMEMBERED_STEPS)
    for step in range(_MAX_STEPS):
        log_scales, (means, variances) = state[: len(names)], state[len(names) :].reshape(2, -1)
        log_scales = log_scales.clip(max=np.log(MAX_SCALE))
        scales = dict(zip(names, map(float, np.exp(log_scales)), strict=True))
        fit, scale_step = _improved(layout, choices, scales, means, variances.clip(0))
        scale_step /= max(1, *np.abs(scale_step))
        log_scales = (log_scales + scale_step).clip(max=np.log(MAX_SCALE))
        change = np.concatenate([log_scales, *fit.margins(choices)]) - state
        # Very consistent choices give huge margins, which are measured against their own size.
        units = np.maximum(1, np.abs(state) / _LARGE)
        if np.abs(change / units).max() < _TOLERANCE:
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
    choices: Comparisons,
    scales: Mapping[str, float],
    means: np.ndarray,
    variances: np.ndarray,
) -> tuple[Fit, np.ndarray]:
    """One Newton step from the given margins, and the step that the log scales should take."""
    slope = flattening(variances)
    p_left = special.expit(slope * means)
    weights = slope * p_left * (1 - p_left)
    observed = weights * means + (choices.signs > 0) - p_left
    gaussian = Gaussian(layout, choices, weights, scales)
    shared, own = gaussian.solve(choices.net(observed), observed.sum())

    # A column for each scale: the coefficients under it, and their part of the strengths.
    shared_parts = np.zeros((len(shared), len(scales)))
    for column, span in enumerate(layout.terms.values()):
        shared_parts[span, column] = shared[span]
    parts = layout.design @ shared_parts
    parts[:, -1] = own
    side_coupling = gaussian.coupling[:, -1]
    echo_shared, echo_own = gaussian.solve(gaussian.laplacian @ parts, side_coupling @ parts)
    # Half the derivatives of the fit by the log scales.
    shared_slopes = shared_parts - echo_shared
    strength_slopes = parts - layout.design @ echo_shared - echo_own
    information = (
        2
        * parts.T
        @ (gaussian.laplacian @ strength_slopes + np.outer(side_coupling, shared_slopes[-1]))
    )

    own_root = layout.design @ gaussian.root - gaussian.strength_root
    squares = shared**2 + (gaussian.root**2).sum(axis=1)
    second_moments = [squares[span] for span in layout.terms.values()]
    second_moments.append(own**2 + (own_root**2).sum(axis=1) + gaussian.own_variances())
    sds = np.array(list(scales.values()))
    relative = sds / [PRIOR_SCALES[name] for name in scales]
    excess = [(m / sd**2 - 1).sum() for m, sd in zip(second_moments, sds, strict=True)]
    score = np.array(excess) + 1 - relative
    # A scale that is held at its limit must not drag the others.
    free = np.flatnonzero((sds < 0.999 * MAX_SCALE) | (score < 0))
    # The prior's share of the curvature, which is all there is while choices are few.
    curvature = information + np.diag(np.maximum(relative, 2 - relative))
    scale_root, step = inverse_root(curvature), np.zeros(len(sds))
    step[free] = np.linalg.solve(curvature[np.ix_(free, free)], score[free])
    fit = Fit(
        layout,
        choices,
        scales,
        shared,
        layout.design @ shared + own,
        np.hstack([gaussian.root, 2 * shared_slopes @ scale_root]),
        np.hstack([gaussian.strength_root, 2 * strength_slopes @ scale_root]),
        gaussian,
    )
    return fit, step
