"""Simulated responses, and least squares done the long way to check ours against."""

import numpy as np
import pandas as pd

from analysis.experiments.effects import condition_effects
from analysis.experiments.responses import prepare
from analysis.experiments.simulated import World, simulated


def responses(seed=0, **world):
    return simulated(World(**world), np.random.default_rng(seed))[0]


def effects_of(frame, covariates=()):
    return condition_effects(prepare(frame, covariates)[0]).set_index("condition")


def long_way(frame, term, slopes):
    """Effect, CR2 error and Bell and McCaffrey's degrees of freedom, from the whole hat matrix."""
    frame = frame.dropna(subset="after")
    terms = pd.get_dummies(frame[term], dtype=float).drop(columns=["control", ""], errors="ignore")
    own = pd.get_dummies(frame[slopes], drop_first=True, dtype=float).assign(one=1.0).to_numpy()
    claims = pd.get_dummies(frame["claim"], dtype=float).to_numpy()
    design = np.column_stack([terms, *(own * claim[:, None] for claim in claims.T)])
    weights = np.linalg.pinv(design)
    left, after = np.eye(len(frame)) - design @ weights, frame["after"].to_numpy()
    rows = {}
    for name, weight in zip(terms, weights, strict=False):
        columns = []
        for mine in frame.groupby("participant").indices.values():
            sizes, axes = np.linalg.eigh(left[np.ix_(mine, mine)])
            root = axes * np.where(sizes > 1e-9, np.abs(sizes) ** -0.5, 0) @ axes.T
            columns.append(left[:, mine] @ root @ weight[mine])
        columns = np.array(columns)
        sizes = np.linalg.eigvalsh(columns @ columns.T)
        df = sizes.sum() ** 2 / (sizes**2).sum()
        rows[name] = weight @ after, np.linalg.norm(columns @ after), df
    return pd.DataFrame(rows, index=["effect", "se", "df"]).T
