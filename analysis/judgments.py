"""The judgments frame: checked, typed and put in an order that does not depend on the input's."""

import re
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any, cast

import numpy as np
import pandas as pd

from analysis.conventions import UNCHANGED_PROMPT
from analysis.document import Caution
from analysis.phrases import count

ID_COLUMNS = ("annotator", "claim", "kpi", "left", "right")
REQUIRED_COLUMNS = (*ID_COLUMNS, "left_chosen")
FACTORS = ("technique", "style")
LABEL_COLUMNS = tuple(f"{side}_{factor}" for factor in FACTORS for side in ("left", "right"))
CONDITION_COLUMNS = ("left_condition", "right_condition")
# `left_chosen` of a tie: half a win for each side.
TIE = 0.5
PAIR_TYPES = ("ordinary", "high", "low", "check", "repeat", "adaptive")
VALIDATION_PAIR_TYPES = ("high", "low")
_QUALITY_PAIR_TYPES = ("check", "repeat")

# Arrays by column name. On a small study, each step on a frame costs more than its arithmetic.
_Columns = dict[str, np.ndarray]


class JudgmentsError(ValueError):
    """The frame cannot be analysed as it is."""


def natural_key(label: str) -> tuple[tuple[str | int, ...], str]:
    """Sorts "2" before "10"; the label itself separates "01" from "1"."""
    parts = re.split(r"([0-9]+)", label)
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts)), label


def prepare(judgments: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows that count, in canonical order, and warnings about those left out.

    Ids become categoricals in natural order. `left` and `right` share their categories, as do
    their techniques, styles and conditions, which are "" where a text has none. `left_chosen` is
    boolean, unless there are ties: read it with `left_shares`, `signs_of` or `tied`. Lengths are
    in characters, and 0 where the wording is not given.
    """
    columns = _checked(judgments)
    warnings: list[str] = []
    excluded = columns.pop("excluded")
    if n_excluded := int(excluded.sum()):
        warnings.append(f"Left out of every figure: {count(n_excluded, 'excluded judgment')}.")
    for_quality = np.isin(columns["pair_type"], _QUALITY_PAIR_TYPES) & ~excluded
    if n_quality := int(for_quality.sum()):
        warnings.append(
            f"Left out of every figure: {count(n_quality, 'judgment')} "
            "of attention checks and repeated pairs."
        )
    counted = ~excluded & ~for_quality
    columns = {name: values[counted] for name, values in columns.items()}
    if not (columns["left_chosen"] == TIE).any():
        columns["left_chosen"] = columns["left_chosen"].astype(bool)
    _share_labels(columns)
    frame = _in_order(columns)

    first, second = unordered_pairs(frame)
    asked = {name: codes_of(frame, name) for name in ("annotator", "claim", "kpi")}
    if n_again := int(pd.DataFrame(asked | {"first": first, "second": second}).duplicated().sum()):
        warnings.append(
            Caution(
                f"In {count(n_again, 'judgment')} an annotator answered the same question about "
                "the same pair again. That can overstate consistency and precision, although the "
                "effects model counts repeats for less where there are several annotators."
            )
        )
    return frame, warnings


def left_shares(frame: pd.DataFrame) -> np.ndarray:
    """Of each row's one win: 1 where the left text was chosen, 0 where the right, 0.5 in a tie."""
    return frame["left_chosen"].to_numpy(dtype=float)


def signs_of(frame: pd.DataFrame) -> np.ndarray:
    """1 where the left text was chosen, -1 where the right, 0 in a tie."""
    return (2 * left_shares(frame) - 1).astype(np.int64)


def tied(frame: pd.DataFrame) -> np.ndarray:
    return left_shares(frame) == TIE


def codes_of(frame: pd.DataFrame, column: str) -> np.ndarray:
    """Each prepared row's place among the column's categories."""
    return _categorical(frame, column).codes


def unordered_pairs(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The lower and the higher text code of each prepared row, whatever the sides."""
    left, right = codes_of(frame, "left"), codes_of(frame, "right")
    return np.minimum(left, right), np.maximum(left, right)


def pair_numbers(frame: pd.DataFrame) -> np.ndarray:
    """Each prepared row's claim and pair of texts, numbered from 0 whatever the sides."""
    n, (first, second) = len(frame["left"].cat.categories), unordered_pairs(frame)
    codes = (codes_of(frame, "claim").astype(np.int64) * n + first) * n + second
    return np.unique(codes, return_inverse=True)[1]


def annotator_numbers(frame: pd.DataFrame) -> np.ndarray:
    """From 0 within these prepared rows, so that other rows' annotators change no random draw."""
    return np.unique(codes_of(frame, "annotator"), return_inverse=True)[1]


def texts_of(frame: pd.DataFrame) -> pd.DataFrame:
    """The claim, text, technique and style of each text in prepared rows, in natural order."""
    sides = {
        "claim": ("claim", "claim"),
        "text": ("left", "right"),
        **{factor: (f"left_{factor}", f"right_{factor}") for factor in FACTORS},
    }
    codes = {name: np.concatenate([codes_of(frame, c) for c in sides[name]]) for name in sides}
    labels = {name: _categorical(frame, left).categories for name, (left, _) in sides.items()}
    numbers = codes["claim"].astype(np.int64) * len(labels["text"]) + codes["text"]
    _, first = np.unique(numbers, return_index=True)
    return pd.DataFrame({name: labels[name][codes[name][first]] for name in sides}, dtype=str)


def for_ranking(frame: pd.DataFrame) -> pd.DataFrame:
    """All but the validation pairs, unless the study has no others."""
    others = frame[~frame["pair_type"].isin(VALIDATION_PAIR_TYPES)]
    return frame if others.empty else others


def groups(frame: pd.DataFrame, by: Sequence[str]) -> Iterator[tuple[Any, pd.DataFrame]]:
    """The labels, as a tuple, and the rows of each group present, in natural order."""
    return iter(frame.groupby(list(by), observed=True, sort=True))


def _categorical(frame: pd.DataFrame, column: str) -> pd.Categorical:
    return cast("pd.Categorical", frame[column].array)


def _checked(judgments: pd.DataFrame) -> _Columns:
    if judgments.shape == (0, 0):
        judgments = pd.DataFrame(columns=list(REQUIRED_COLUMNS))
    if missing := [name for name in REQUIRED_COLUMNS if name not in judgments.columns]:
        raise JudgmentsError(
            f"The judgments have no column {', '.join(missing)}; "
            f"they need {', '.join(REQUIRED_COLUMNS)}."
        )
    if len(doubled := judgments.columns[judgments.columns.duplicated()]):
        raise JudgmentsError(f"The judgments have the column {doubled[0]} more than once.")

    columns = {name: _labels(judgments, name) for name in ID_COLUMNS}
    columns["left_chosen"] = _shares(judgments)
    columns["pair_type"] = _labels(judgments, "pair_type", default="ordinary")
    columns["gold"] = _labels(judgments, "gold", default="")
    codes, notes = pd.factorize(cells_in(judgments, "note", default=""))
    unchanged = [str(note).strip().lower() == UNCHANGED_PROMPT for note in notes]
    columns["unchanged_prompt"] = np.array(unchanged, dtype=bool)[codes]
    columns["excluded"] = flags_in(judgments, "excluded", default=False)
    for name in LABEL_COLUMNS:
        columns[name] = _labels(judgments, name, default="")
    for name in (*CONDITION_COLUMNS, "theme"):
        columns[name] = names_in(judgments, name)
    for side in ("left", "right"):
        codes, texts = pd.factorize(cells_in(judgments, f"{side}_text", default=""))
        columns[f"{side}_length"] = np.array([len(str(text)) for text in texts], dtype=int)[codes]

    left, right, gold, pair_type = (columns[c] for c in ("left", "right", "gold", "pair_type"))
    refuse_rows(left == right, left, "the text {!r} is on both sides")
    refuse_rows(
        ~np.isin(pair_type, PAIR_TYPES),
        pair_type,
        "pair_type is {!r}; use one of " + ", ".join(PAIR_TYPES),
    )
    refuse_rows(
        (gold != "") & (gold != left) & (gold != right),
        gold,
        "gold is {!r}, which is neither the left nor the right text",
    )
    return columns


def _share_labels(columns: _Columns) -> None:
    """Give each text its one technique and style in every row, in place."""
    claim, claims = pd.factorize(columns["claim"])
    claim = np.tile(claim, 2)
    text, texts = pd.factorize(np.concatenate([columns["left"], columns["right"]]))
    number, _ = pd.factorize(claim * len(texts) + text)
    for factor in FACTORS:
        given = np.concatenate([columns[f"left_{factor}"], columns[f"right_{factor}"]])
        known = given != ""
        of_text = np.full(len(given), "", dtype=object)
        of_text[number[known]] = given[known]
        shared = of_text[number]
        for row in np.flatnonzero(known & (shared != given))[:1]:
            one, other = sorted([given[row], shared[row]])
            raise JudgmentsError(
                f"Text {texts[text[row]]!r} of claim {claims[claim[row]]!r} has the {factor} "
                f"{one!r} in one row and {other!r} in another."
            )
        columns[f"left_{factor}"], columns[f"right_{factor}"] = np.split(shared, 2)


def _in_order(columns: _Columns) -> pd.DataFrame:
    """The frame, with its ids as categoricals, sorted by each column in turn."""
    keys = dict(columns)
    dtypes: dict[str, pd.CategoricalDtype] = {}
    sided = [[f"left_{label}", f"right_{label}"] for label in (*FACTORS, "condition")]
    for names in (["annotator"], ["claim"], ["kpi"], ["left", "right"], *sided, ["theme"]):
        codes, labels = pd.factorize(np.concatenate([columns[name] for name in names]))
        natural = sorted(range(len(labels)), key=lambda code: natural_key(labels[code]))
        keys.update(zip(names, np.split(np.argsort(natural)[codes], len(names)), strict=True))
        dtypes |= dict.fromkeys(names, pd.CategoricalDtype(list(labels[natural]), ordered=True))
    for name in ("pair_type", "gold"):
        keys[name], _ = pd.factorize(columns[name], sort=True)
    order = np.lexsort(list(keys.values())[::-1])
    return pd.DataFrame(
        {
            name: pd.Categorical.from_codes(keys[name][order], dtype=dtypes[name])
            if name in dtypes
            else pd.Series(values[order], dtype=values.dtype)
            for name, values in columns.items()
        }
    )


def _labels(judgments: pd.DataFrame, name: str, default: str | None = None) -> np.ndarray:
    values = cells_in(judgments, name, default)
    if name in LABEL_COLUMNS and name in judgments and judgments[name].dtype.kind == "f":
        # One blank cell makes pandas read a column of whole numbers as floats.
        whole = [int(v) if isinstance(v, float) and v.is_integer() else v for v in values]
        values = np.array(whole, dtype=object)
    if pd.api.types.infer_dtype(values) not in ("string", "integer"):
        refuse_rows(
            np.array([isinstance(v, bool) or not isinstance(v, str | Integral) for v in values]),
            values,
            name + " is {!r}; use text or a whole number (read files with dtype=str)",
        )
    codes, distinct = pd.factorize(values)
    return np.array([str(value) for value in distinct], dtype=object)[codes]


def names_in(judgments: pd.DataFrame, name: str) -> np.ndarray:
    """Any value names a group: a condition can be a temperature, such as 0.7."""
    codes, distinct = pd.factorize(cells_in(judgments, name, default=""))
    whole = (int(v) if isinstance(v, float) and v.is_integer() else v for v in distinct)
    return np.array([str(value) for value in whole], dtype=object)[codes]


def _shares(judgments: pd.DataFrame) -> np.ndarray:
    values = cells_in(judgments, "left_chosen", None)
    cells = pd.Index(values, dtype=object)
    left, right = cells.isin([True, 1, "1", "1.0"]), cells.isin([False, 0, "0", "0.0"])
    tie = cells.isin([TIE, str(TIE)])
    refuse_rows(
        ~(left | right | tie),
        values,
        "left_chosen is {!r}; use True/False or 1/0, or 0.5 for a tie",
    )
    return left + TIE * tie


def flags_in(judgments: pd.DataFrame, name: str, default: bool | None = None) -> np.ndarray:
    values = cells_in(judgments, name, default)
    # astype(bool) alone would read the text "False" as true.
    cells = pd.Index(values, dtype=object)
    true, false = cells.isin([True, 1, "1"]), cells.isin([False, 0, "0"])
    refuse_rows(~true & ~false, values, name + " is {!r}; use True/False or 1/0")
    return true


def cells_in(judgments: pd.DataFrame, name: str, default: str | bool | None) -> np.ndarray:
    """The column with its blanks set to the default. With no default, a blank is an error."""
    if name not in judgments.columns:
        return np.full(len(judgments), default, dtype=object)
    values = judgments[name].to_numpy(dtype=object, copy=True)
    blank = pd.isna(values)
    blank[~blank] = values[~blank] == ""
    values[blank] = default
    if default is None:
        refuse_rows(blank, values, f"{name} is empty")
    return values


def refuse_rows(wrong: np.ndarray, values: np.ndarray, cause: str) -> None:
    rows = np.flatnonzero(wrong)
    if len(rows):
        others = f" (and {count(len(rows) - 1, 'more row')})" if len(rows) > 1 else ""
        raise JudgmentsError(f"Row {rows[0] + 1}{others}: {cause.format(values[rows[0]])}.")
