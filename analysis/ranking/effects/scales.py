"""The scales of the effects model's priors, and a step towards their best values.

The scales maximise the marginal likelihood times their own prior, by average-information steps on
their logarithms.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.ranking.comparisons import Comparisons
from analysis.ranking.effects.gaussian import Gaussian
from analysis.ranking.effects.own_terms import inverse_root
from analysis.ranking.effects.variation.blocks import squares

# The means of the scales' exponential priors. Interactions tend to be smaller than main effects.
PRIOR_SCALES = {
    "technique": 0.5,
    "style": 0.5,
    "interaction": 0.2,
    "source": 1.0,
    "text": 0.5,
    "claim_technique": 0.2,
    "claim_style": 0.2,
    "claim_source": 0.2,
    "annotator_technique": 0.3,
    "annotator_style": 0.3,
    "annotator_source": 0.3,
    "annotator_side": 0.3,
    "annotator_text": 0.3,
}
# The priors end here. Choices are by then all but certain, and cannot pin a larger scale down.
MAX_SCALE = 3.0


@dataclass(frozen=True, eq=False)
class ScaleEvidence:
    """What the choices say of the log scales."""

    score: np.ndarray
    information: np.ndarray
    # The derivatives of the shared coefficients and of the strengths, a column for each scale.
    shared_slopes: np.ndarray
    strength_slopes: np.ndarray


def scale_evidence(
    gaussian: Gaussian,
    choices: Comparisons,
    scales: Mapping[str, float],
    means: tuple[np.ndarray, np.ndarray, np.ndarray],
    margin_variances: np.ndarray,
) -> ScaleEvidence:
    """It says nothing of favourite texts. `means` are those of `Gaussian.means`."""
    layout, tastes, names = gaussian.layout, gaussian.tastes.tastes, list(scales)
    shared, own, liking = (column[:, 0] for column in means)
    liking = liking.reshape(len(tastes.places), tastes.factors.width)

    own_root = layout.shared.indicators @ gaussian.root[:-1]
    own_root -= gaussian.strength_root
    excess = gaussian.claims.excess(np.column_stack([own, own_root]), gaussian.own_variances())
    second_moments = shared**2 + squares(gaussian.root)
    for name, span in layout.terms.items():
        excess[name] = (second_moments[span] / scales[name] ** 2 - 1).sum()
    variances = gaussian.tastes.coefficient_variances(gaussian.taste_variances(), margin_variances)
    of_tastes = ((liking**2 + variances) / gaussian.tastes.prior - 1).sum(axis=0)
    excess |= {name: of_tastes[span].sum() for name, span in tastes.factors.spans.items()}

    # A column for each scale: the coefficients under it, and their part of strengths and margins.
    shared_parts = shared[:, None] * np.vstack([layout.shared.under(names), np.zeros(len(names))])
    parts = layout.design @ shared_parts
    for name, part in gaussian.claims.parts(own).items():
        parts[:, names.index(name)] = part
    taste_parts = (liking[:, :, None] * tastes.factors.under(names)).reshape(-1, len(names))
    margins = parts[choices.left] - parts[choices.right] + tastes.by_annotator @ taste_parts

    weighted = gaussian.weights[:, None] * margins
    echo_shared, echo_own, echo_tastes = gaussian.means(weighted)
    echo = layout.design @ echo_shared + echo_own
    echo_margins = echo[choices.left] - echo[choices.right] + echo_shared[-1]
    echo_margins += tastes.by_annotator @ echo_tastes
    return ScaleEvidence(
        np.array([excess.get(name, 0) for name in names]),
        2 * weighted.T @ (margins - echo_margins),
        2 * (shared_parts - echo_shared),
        2 * (parts - echo),
    )


def scale_step(
    scales: Mapping[str, float], score: np.ndarray, information: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The step that the log scales should take, and a root of their covariance."""
    sds = np.array(list(scales.values()))
    relative = sds / [PRIOR_SCALES[name] for name in scales]
    score = score + 1 - relative
    # A scale that is held at its limit must not drag the others.
    free = np.flatnonzero((sds < 0.999 * MAX_SCALE) | (score < 0))
    # The prior's share of the curvature, which is all there is while choices are few.
    curvature = information + np.diag(np.maximum(relative, 2 - relative))
    step = np.zeros(len(sds))
    step[free] = np.linalg.solve(curvature[np.ix_(free, free)], score[free])
    return step, inverse_root(curvature)
