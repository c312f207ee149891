"""Each text's mean rating, with annotators' offsets removed."""

import numpy as np
import pandas as pd

from analysis.ratings.offsets import Layout, Model
from analysis.ratings.rows import by_kpi
from analysis.ratings.spread import on_scale, with_interval
from analysis.results import Result, Warnings, stacked

COLUMNS = ("kpi", "claim", "text", "condition", "n", "mean", "low", "high", "raw_mean")

RATED_ONCE = "Single texts have no interval, since none was rated twice."
NO_VARIATION = "Single texts have no interval, since each text's ratings were all the same."


def text_means(rows: pd.DataFrame) -> Result:
    """The table `text_ratings`, from prepared ratings."""
    warnings, parts = Warnings(), []
    for kpi, own in by_kpi(rows):
        model = Model.fitted(Layout.of(own))
        texts = own.assign(adjusted=model.adjusted).groupby(["claim", "text"], sort=False)
        table = texts.agg(
            condition=("condition", "first"),
            n=("rating", "size"),
            mean=("adjusted", "mean"),
            raw_mean=("rating", "mean"),
        ).reset_index()
        if texts["rating"].nunique().max() > 1:
            se, df = _errors(model)
        else:
            se = df = np.full(len(table), np.nan)
            warnings.add(NO_VARIATION if len(table) < len(own) else RATED_ONCE, kpi=kpi)
        parts.append(on_scale(with_interval(table.assign(kpi=kpi), "mean", se, df), own))
    return Result({"text_ratings": stacked(parts, COLUMNS)}, warnings.lines())


def _errors(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """A text has too few ratings for a spread of its own, so all share the model's noise."""
    layout, noise, people = model.layout, model.noise_variance, len(model.offsets)
    sizes, (annotators, _, texts) = np.bincount(layout.text), model.ratios
    # What each rating tells of its annotator's offset. A text's own cannot help its mean.
    tells = 1 - 1 / (sizes[layout.text] + 1 / texts)
    known = np.bincount(layout.annotator, tells)[layout.annotator] - tells + 1 / annotators
    own = (sizes + np.bincount(layout.text, (1 - 1 / people) / known)) / sizes**2
    # Other annotators would be more or less generous on average.
    common = annotators / people
    # Of the ratings beyond each text's first, up to half go to the offsets.
    own_df = max((sizes - 1).sum() / 2, 1)
    return np.sqrt(noise * (own + common)), (own + common) / (own / own_df + common / (people - 1))
