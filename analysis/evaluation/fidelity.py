"""Whether personas can tell their authors' held-out posts from other people's."""

import numpy as np
import pandas as pd

from analysis.evaluation.frames import checked
from analysis.inference.shares import against_half, clustered_interval
from analysis.phrases import count
from analysis.results import Result, Warnings

_FIGURES = ("n", "accuracy", "low", "high", "p", "f1", "said_own", "chance")
PERSONA_COLUMNS = ("persona", *_FIGURES)
OVERALL_COLUMNS = (*_FIGURES, "n_personas", "clustered_low", "clustered_high")


def fidelity(answers: pd.DataFrame) -> Result:
    """From rows of `persona, own, said_own`. The last is missing where no valid answer came."""
    frame = checked(answers, ["persona"], ["own", "said_own"])
    if not frame["own"].isin([0, 1]).all() or not frame["said_own"].dropna().isin([0, 1]).all():
        raise ValueError("own and said_own must be true or false.")
    warnings = Warnings()
    if missing := int(frame["said_own"].isna().sum()):
        warnings.add(f"Left out: {count(missing, 'post')} with no valid answer.")
    each = [
        (persona, *_figures(rows.dropna(), warnings, persona=str(persona)))
        for persona, rows in frame.groupby("persona", sort=False)
    ]
    frame = frame.dropna()
    n_personas = frame["persona"].nunique()
    interval = np.nan, np.nan
    if n_personas > 1:
        hits = (frame["own"] == frame["said_own"]).to_numpy()
        interval = clustered_interval(hits, frame["persona"].to_numpy())
    else:
        warnings.add("An interval clustered by persona needs answers from at least two.")
    overall = (*_figures(frame, warnings), n_personas, *interval)
    tables = {
        "fidelity": pd.DataFrame([overall], columns=OVERALL_COLUMNS),
        "fidelity_by_persona": pd.DataFrame(each, columns=PERSONA_COLUMNS),
    }
    return Result(tables, warnings.lines())


def _figures(answers: pd.DataFrame, warnings: Warnings, **place: str) -> tuple[float, ...]:
    if answers.empty:
        warnings.add("There are no figures where there is no valid answer.", **place)
        return 0, *[np.nan] * (len(_FIGURES) - 1)
    own, said = (answers[name].to_numpy(dtype=bool) for name in ("own", "said_own"))
    f1 = np.nan
    if own.any() or said.any():
        f1 = 2 * (own & said).sum() / (own.sum() + said.sum())
    else:
        warnings.add("F1 is not given where no post was, or was called, an own post.", **place)
    # One half, unless missing answers leave more posts of one kind.
    chance = own.mean() * said.mean() + (1 - own.mean()) * (1 - said.mean())
    return len(own), *against_half(own == said), f1, said.mean(), chance
