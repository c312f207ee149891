"""The ratings frame: checked, typed and put in an order that does not depend on the input's."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.document import Caution
from analysis.judgments import (
    JudgmentsError,
    cells_in,
    flags_in,
    names_in,
    natural_key,
    refuse_rows,
)
from analysis.phrases import count

IDS = ("kpi", "claim", "text", "annotator")
REQUIRED_COLUMNS = ("annotator", "claim", "text", "kpi", "rating")
LOWER, HIGHER = AIMS = ("lower", "higher")
_WORDS = (*IDS, "condition", "aim")
_NUMBERS = ("rating", "scale_min", "scale_max")


def prepare(ratings: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The ratings that count, one for each KPI, text and annotator, and what to warn of.

    Ids are text. A text is known by its claim and its id together, and its `condition` is ""
    if it has none. `scale_min`, `scale_max` and `aim` stay, and other columns are left out.
    """
    frame = _checked(ratings)
    warnings: list[str] = []
    excluded, blank = frame.pop("excluded"), frame["rating"].isna()
    if n := int(excluded.sum()):
        warnings.append(f"Left out of every figure: {count(n, 'rating')} of excluded annotators.")
    if n := int((blank & ~excluded).sum()):
        warnings.append(f"Left out of every figure: {count(n, 'row')} with no rating.")
    frame = frame[~excluded & ~blank]
    ranks = [_ranks(frame[name]) for name in IDS[::-1]]
    frame = frame.iloc[np.lexsort([frame["rating"].to_numpy(), *ranks])]
    if n := int((again := frame.duplicated(list(IDS))).sum()):
        frame = frame.assign(rating=frame.groupby(list(IDS))["rating"].transform("mean"))[~again]
        line = (
            f"In {count(n, 'row')} an annotator rated the same text on the same scale again. "
            "The mean of their ratings counts as one."
        )
        warnings.append(Caution(line))
    return frame.reset_index(drop=True), warnings


def by_kpi(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for kpi, own in rows.groupby("kpi", sort=False):
        yield str(kpi), own


def text_numbers(rows: pd.DataFrame) -> np.ndarray:
    """Each row's text, numbered from 0 in the order of the rows."""
    return rows.groupby(["claim", "text"], sort=False).ngroup().to_numpy()


def ends_of(rows: pd.DataFrame) -> tuple[float, float]:
    """Of one KPI's scale. NaN where it is not known."""
    return rows["scale_min"].min(), rows["scale_max"].max()


def _checked(ratings: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(ratings, pd.DataFrame):
        raise JudgmentsError("The ratings must be a DataFrame. Read a file with pandas.read_csv.")
    if ratings.shape == (0, 0):
        ratings = pd.DataFrame(columns=list(REQUIRED_COLUMNS))
    if missing := [name for name in REQUIRED_COLUMNS if name not in ratings]:
        raise JudgmentsError(
            f"The ratings have no column {', '.join(missing)}; "
            f"they need {', '.join(REQUIRED_COLUMNS)}."
        )
    if len(doubled := ratings.columns[ratings.columns.duplicated()]):
        raise JudgmentsError(f"The ratings have the column {doubled[0]} more than once.")
    words = {name: names_in(ratings, name) for name in _WORDS}
    for name in IDS:
        refuse_rows(words[name] == "", words[name], f"{name} is empty")
    unknown = ~np.isin(words["aim"], ("", *AIMS))
    refuse_rows(unknown, words["aim"], f"aim is {{!r}}; use {LOWER} or {HIGHER}, or leave it empty")
    frame = pd.DataFrame(words, dtype=object).assign(
        **{name: _numbers(ratings, name) for name in _NUMBERS},
        excluded=flags_in(ratings, "excluded", default=False),
    )
    outside = (frame["rating"] < frame["scale_min"]) | (frame["rating"] > frame["scale_max"])
    refuse_rows(
        outside.to_numpy(),
        frame["rating"].to_numpy(),
        "rating is {:g}, which is not between scale_min and scale_max; leave it empty if it is a "
        "code for no answer",
    )
    return frame.assign(condition=_conditions(frame))


def _numbers(ratings: pd.DataFrame, name: str) -> np.ndarray:
    cells = cells_in(ratings, name, default="")
    given, numbers = cells != "", np.full(len(cells), np.nan)
    numbers[given] = pd.to_numeric(cells[given], errors="coerce")
    wrong = given & ~np.isfinite(numbers)
    refuse_rows(wrong, cells, name + " is {!r}; use a number, or leave it empty")
    return numbers


def _conditions(frame: pd.DataFrame) -> pd.Series:
    """A text's one condition, also in rows that leave it out."""
    texts, given = text_numbers(frame), frame["condition"].to_numpy()
    named = given != ""
    of_text = np.full(len(frame), "", dtype=object)
    of_text[texts[named][::-1]] = given[named][::-1]
    refuse_rows(
        named & (of_text[texts] != given),
        frame["text"].to_numpy(),
        "the text {!r} has another condition in an earlier row; give each text of a claim an id "
        "of its own",
    )
    return pd.Series(of_text[texts], dtype=object)


def _ranks(labels: pd.Series) -> np.ndarray:
    order = {label: rank for rank, label in enumerate(sorted(labels.unique(), key=natural_key))}
    return labels.map(order).to_numpy(dtype=int)
