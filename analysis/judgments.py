"""The judgments frame: checked, typed and put in an order that does not depend on the input's."""

import re
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from analysis.conventions import UNCHANGED_PROMPT
from analysis.phrases import count

ID_COLUMNS = ("annotator", "claim", "kpi", "left", "right")
REQUIRED_COLUMNS = (*ID_COLUMNS, "left_chosen")
FACTORS = ("technique", "style")
LABEL_COLUMNS = tuple(f"{side}_{factor}" for factor in FACTORS for side in ("left", "right"))
PAIR_TYPES = ("ordinary", "high", "low", "check", "repeat", "adaptive")
VALIDATION_PAIR_TYPES = ("high", "low")
_QUALITY_PAIR_TYPES = ("check", "repeat")


class JudgmentsError(ValueError):
    """The frame cannot be analysed as it is."""


def natural_key(label: str) -> tuple[tuple[str | int, ...], str]:
    """Sorts "2" before "10"; the label itself separates "01" from "1"."""
    parts = re.split(r"([0-9]+)", label)
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts)), label


def prepare(judgments: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows that count, in canonical order, and warnings about those left out.

    Ids become categoricals in natural order. `left` and `right` share their categories, as do
    their techniques and their styles, which are "" where a text has none.
    """
    frame = _checked(judgments)
    warnings = []
    if n_excluded := int(frame["excluded"].sum()):
        warnings.append(f"Left out of every figure: {count(n_excluded, 'excluded judgment')}.")
    frame = frame[~frame["excluded"]].drop(columns="excluded")
    for_quality = frame["pair_type"].isin(_QUALITY_PAIR_TYPES)
    if n_quality := int(for_quality.sum()):
        warnings.append(
            f"Left out of every figure: {count(n_quality, 'judgment')} "
            "of attention checks and repeated pairs."
        )
    frame = frame[~for_quality].copy()
    _share_labels(frame)

    sided = [[f"left_{factor}", f"right_{factor}"] for factor in FACTORS]
    for columns in (["annotator"], ["claim"], ["kpi"], ["left", "right"], *sided):
        labels = sorted({label for c in columns for label in frame[c].unique()}, key=natural_key)
        for column in columns:
            frame[column] = pd.Categorical(frame[column], categories=labels, ordered=True)
    frame = frame.sort_values(list(frame.columns), ignore_index=True)

    first, second = unordered_pairs(frame)
    asked = frame[["annotator", "claim", "kpi"]].assign(first=first, second=second)
    if n_again := int(asked.duplicated().sum()):
        warnings.append(
            f"In {count(n_again, 'judgment')} an annotator answered the same question about the "
            "same pair again. Each counts as new evidence, which can overstate consistency "
            "and precision."
        )
    return frame, warnings


def unordered_pairs(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The lower and the higher text code of each prepared row, whatever the sides."""
    left, right = frame["left"].cat.codes.to_numpy(), frame["right"].cat.codes.to_numpy()
    return np.minimum(left, right), np.maximum(left, right)


def pair_numbers(frame: pd.DataFrame) -> np.ndarray:
    """Each prepared row's claim and pair of texts, numbered from 0 whatever the sides."""
    n, (first, second) = len(frame["left"].cat.categories), unordered_pairs(frame)
    codes = (frame["claim"].cat.codes.to_numpy(dtype=np.int64) * n + first) * n + second
    return np.unique(codes, return_inverse=True)[1]


def annotator_numbers(frame: pd.DataFrame) -> np.ndarray:
    """From 0 within these prepared rows, so that other rows' annotators change no random draw."""
    return np.unique(frame["annotator"].cat.codes, return_inverse=True)[1]


def texts_of(frame: pd.DataFrame) -> pd.DataFrame:
    """The claim, text, technique and style of each text in prepared rows, in natural order."""
    names = ["claim", "text", *FACTORS]
    sides = (
        frame[["claim", side, *(f"{side}_{factor}" for factor in FACTORS)]].set_axis(names, axis=1)
        for side in ("left", "right")
    )
    texts = pd.concat(sides).drop_duplicates(["claim", "text"])
    return texts.sort_values(["claim", "text"], ignore_index=True).astype(str)


def for_ranking(frame: pd.DataFrame) -> pd.DataFrame:
    """All but the validation pairs, unless the study has no others."""
    others = frame[~frame["pair_type"].isin(VALIDATION_PAIR_TYPES)]
    return frame if others.empty else others


def groups(frame: pd.DataFrame, by: Sequence[str]) -> Iterator[tuple[Any, pd.DataFrame]]:
    """The labels, as a tuple, and the rows of each group present, in natural order."""
    return iter(frame.groupby(list(by), observed=True, sort=True))


def _checked(judgments: pd.DataFrame) -> pd.DataFrame:
    if judgments.shape == (0, 0):
        judgments = pd.DataFrame(columns=list(REQUIRED_COLUMNS))
    if missing := [name for name in REQUIRED_COLUMNS if name not in judgments.columns]:
        raise JudgmentsError(
            f"The judgments have no column {', '.join(missing)}; "
            f"they need {', '.join(REQUIRED_COLUMNS)}."
        )
    if len(doubled := judgments.columns[judgments.columns.duplicated()]):
        raise JudgmentsError(f"The judgments have the column {doubled[0]} more than once.")

    frame = {name: _labels(judgments, name) for name in ID_COLUMNS}
    frame["left_chosen"] = _flags(judgments, "left_chosen")
    frame["pair_type"] = _labels(judgments, "pair_type", default="ordinary")
    frame["gold"] = _labels(judgments, "gold", default="")
    notes = _filled(judgments, "note", default="")
    unchanged = [note for note in notes.unique() if str(note).strip().lower() == UNCHANGED_PROMPT]
    frame["unchanged_prompt"] = notes.isin(unchanged)
    frame["excluded"] = _flags(judgments, "excluded", default=False)
    for name in LABEL_COLUMNS:
        frame[name] = _labels(judgments, name, default="")

    left, right, gold, pair_type = (frame[c] for c in ("left", "right", "gold", "pair_type"))
    _refuse(left == right, left, "the text {!r} is on both sides")
    _refuse(
        ~pair_type.isin(PAIR_TYPES),
        pair_type,
        "pair_type is {!r}; use one of " + ", ".join(PAIR_TYPES),
    )
    _refuse(
        (gold != "") & (gold != left) & (gold != right),
        gold,
        "gold is {!r}, which is neither the left nor the right text",
    )
    return pd.DataFrame(frame)


def _share_labels(frame: pd.DataFrame) -> None:
    """Give each text its one technique and style in every row, in place."""
    texts = pd.DataFrame(
        {
            "claim": pd.concat([frame["claim"]] * 2),
            "text": pd.concat([frame["left"], frame["right"]]),
        }
    ).reset_index(drop=True)
    number = texts.groupby(["claim", "text"], sort=False).ngroup().to_numpy()
    for factor in FACTORS:
        given = pd.concat([frame[f"left_{factor}"], frame[f"right_{factor}"]]).to_numpy()
        known = given != ""
        of_text = np.full(len(given), "", dtype=object)
        of_text[number[known]] = given[known]
        shared = of_text[number]
        for row in np.flatnonzero(known & (shared != given))[:1]:
            claim, text = texts.iloc[row]
            one, other = sorted([given[row], shared[row]])
            raise JudgmentsError(
                f"Text {text!r} of claim {claim!r} has the {factor} {one!r} in one row and "
                f"{other!r} in another."
            )
        frame[f"left_{factor}"], frame[f"right_{factor}"] = np.split(shared, 2)


def _labels(judgments: pd.DataFrame, name: str, default: str | None = None) -> pd.Series:
    values = _filled(judgments, name, default)
    if name in LABEL_COLUMNS and name in judgments and judgments[name].dtype.kind == "f":
        # One blank cell makes pandas read a column of whole numbers as floats.
        whole = [int(v) if isinstance(v, float) and v.is_integer() else v for v in values]
        values = pd.Series(whole, dtype=object)
    if pd.api.types.infer_dtype(values) not in ("string", "integer"):
        _refuse(
            values.map(lambda v: isinstance(v, bool) or not isinstance(v, str | Integral)),
            values,
            name + " is {!r}; use text or a whole number (read files with dtype=str)",
        )
    codes, distinct = pd.factorize(values.to_numpy())
    return pd.Series(
        np.array([str(value) for value in distinct], dtype=object)[codes], dtype=object
    )


def _flags(judgments: pd.DataFrame, name: str, default: bool | None = None) -> pd.Series:
    values = _filled(judgments, name, default)
    # astype(bool) alone would read the text "False" as true.
    true, false = values.isin([True, 1, "1"]), values.isin([False, 0, "0"])
    _refuse(~true & ~false, values, name + " is {!r}; use True/False or 1/0")
    return true


def _filled(judgments: pd.DataFrame, name: str, default: str | bool | None) -> pd.Series:
    """The column with its blanks set to the default. With no default, a blank is an error."""
    if name not in judgments.columns:
        return pd.Series([default] * len(judgments), dtype=object)
    values = judgments[name].to_numpy(dtype=object, copy=True)
    blank = pd.isna(values)
    blank[~blank] = values[~blank] == ""
    values[blank] = default
    if default is None:
        _refuse(pd.Series(blank), pd.Series(values), f"{name} is empty")
    return pd.Series(values, dtype=object)


def _refuse(wrong: pd.Series, values: pd.Series, cause: str) -> None:
    rows = np.flatnonzero(wrong.to_numpy(dtype=bool))
    if len(rows):
        others = f" (and {count(len(rows) - 1, 'more row')})" if len(rows) > 1 else ""
        raise JudgmentsError(f"Row {rows[0] + 1}{others}: {cause.format(values.iloc[rows[0]])}.")
