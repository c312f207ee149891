"""The combinations of technique and style in a fit, and which of them can be compared."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from analysis.judgments import FACTORS
from analysis.ranking.comparisons import Comparisons
from analysis.ranking.effects.layout import Layout
from analysis.ranking.effects.model import Fit, centre

# The share of studies in which some combination is an exception by chance.
_FALSE_EXCEPTIONS = 0.025
_LEAST_VARIANCE = 1e-12


@dataclass(frozen=True, eq=False)
class Contrasts:
    """Effects, each measured from the average of its component."""

    # Columns technique and style (or level), component, n_texts and n_pairs.
    labels: pd.DataFrame
    # A row for each label: its effect is this @ the fit's shared coefficients.
    matrix: np.ndarray

    @classmethod
    def of_combinations(cls, fit: Fit) -> Self:
        factors = factors_in_use(fit)
        cell, first = _cells(fit, factors)
        labels = fit.layout.texts.loc[first, list(FACTORS)]
        return cls._centred(fit, labels, cell, fit.layout.design[first], factors)

    @classmethod
    def of_factor(cls, fit: Fit, factor: str) -> Self:
        """Each level's own coefficient, with the mean of its interactions."""
        cell, first = _cells(fit, [factor])
        rows = (np.unique(fit.layout.design[cell == own], axis=0) for own in range(len(first)))
        matrix = np.array([combinations.mean(axis=0) for combinations in rows])
        for other in set(factors_in_use(fit)) - {factor}:
            matrix[:, fit.layout.terms[other]] = 0
        labels = pd.DataFrame({"level": fit.layout.texts.loc[first, factor]})
        return cls._centred(fit, labels, cell, matrix, [factor])

    @classmethod
    def _centred(
        cls, fit: Fit, labels: pd.DataFrame, cell: np.ndarray, matrix: np.ndarray, by: list[str]
    ) -> Self:
        known = cell >= 0
        left, right = cell[fit.choices.left], cell[fit.choices.right]
        held = np.concatenate([left, right[right != left]])
        component = _components(fit, labels.index.to_numpy(), by)
        labels = labels.reset_index(drop=True).assign(
            component=component,
            n_texts=np.bincount(cell[known]),
            n_pairs=np.bincount(held[held >= 0], minlength=len(labels)),
        )
        return cls(labels, centre(matrix, component - 1))


def factors_in_use(fit: Fit) -> list[str]:
    return [name for name in FACTORS if name in fit.layout.terms]


def has_combinations(fit: Fit) -> bool:
    factors = factors_in_use(fit)
    return bool(factors) and len(_cells(fit, factors)[1]) > 1


def exceptions(fit: Fit) -> pd.DataFrame:
    """The combinations that did far better than their technique and style suggest.

    One scale serves all interactions, so a lone large one is shrunk like the rest.
    """
    if "interaction" not in fit.layout.terms:
        return pd.DataFrame(columns=FACTORS)
    first = _cells(fit, list(FACTORS))[1]
    own = fit.layout.terms["interaction"].start + fit.layout.levels["interaction"][first]
    # Under the model, a posterior mean varies by the prior's variance less the posterior's.
    variances = fit.scales["interaction"] ** 2 - (fit.gaussian.root[own] ** 2).sum(axis=1)
    bar = -special.ndtri(_FALSE_EXCEPTIONS / len(first)) * np.sqrt(variances.clip(_LEAST_VARIANCE))
    return fit.layout.texts.loc[first[fit.shared[own] > bar], list(FACTORS)]


def linked_texts(layout: Layout, factor: str, choices: Comparisons) -> np.ndarray:
    """The component of each text's level. Texts without a label share none, so link nothing."""
    codes, blank = layout.levels[factor], layout.texts[factor].to_numpy() == ""
    codes = np.where(blank, codes.max() + np.cumsum(blank), codes)
    return linked_levels(codes, choices)[codes]


def linked_levels(codes: np.ndarray, choices: Comparisons) -> np.ndarray:
    """Each level's component, from 1. `codes` holds each text's level."""
    levels = np.arange(codes.max() + 1)
    linked = Comparisons(levels, codes[choices.left], codes[choices.right], choices.signs)
    return linked.components()


def _cells(fit: Fit, factors: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each text's cell, or -1 if it lacks one of the labels; and each cell's first text."""
    texts, levels = fit.layout.texts, fit.layout.levels
    named = np.flatnonzero((texts[factors] != "").all(axis=1))
    codes = levels["interaction" if len(factors) == 2 else factors[0]]
    _, first, inverse = np.unique(codes[named], return_index=True, return_inverse=True)
    cell = np.full(len(texts), -1)
    cell[named] = inverse
    return cell, named[first]


def _components(fit: Fit, texts: np.ndarray, factors: list[str]) -> np.ndarray:
    """From 1, the largest first. Cells compare if chains of choices link their levels."""
    groups = [linked_texts(fit.layout, factor, fit.choices)[texts] for factor in factors]
    _, group, sizes = np.unique(groups, axis=1, return_inverse=True, return_counts=True)
    return np.argsort(-sizes, kind="stable").argsort()[group.ravel()] + 1
