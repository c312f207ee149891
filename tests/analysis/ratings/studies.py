import numpy as np
import pandas as pd

from analysis.ratings.rows import prepare
from analysis.ratings.simulated import World, simulated


def raw(seed=0, **world):
    return simulated(World(**world), np.random.default_rng(seed))[0]


def rated(seed=0, **world):
    return prepare(raw(seed, **world))[0]


def grid(by_text, **columns):
    """A row of ratings for each text, by annotator. Each text has a claim of its own."""
    rows = [
        {"annotator": who, "claim": text, "text": text, "kpi": "quality", "rating": rating}
        for text, ratings in enumerate(by_text)
        for who, rating in enumerate(ratings)
        if rating is not None
    ]
    return prepare(pd.DataFrame(rows).assign(**columns))[0]
