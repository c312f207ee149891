"""The responses frame: checked, typed and put in an order that does not depend on the input's."""

from collections.abc import Iterator, Sequence
from numbers import Real

import numpy as np
import pandas as pd

from analysis.conventions import CONTROL
from analysis.document import Caution
from analysis.judgments import JudgmentsError, natural_key
from analysis.phrases import count, listed, some_of

# A prepared frame names each covariate so, which keeps it apart from the other columns.
COVARIATE = "covariate: "
REQUIRED_COLUMNS = ("participant", "claim", "condition", "after")
DEFAULT_MEASURE = "belief"
LOWER, HIGHER = AIMS = ("lower", "higher")
# A covariate of words with more categories is free text or an id.
MAX_CATEGORIES = 60
# Where so many answers of an arm all lack a value, that is no accident.
_FEWEST_UNASKED = 10

_WORDS = ("measure", "claim", "condition", "text", "participant", "aim")
_NUMBERS = ("before", "after", "scale_min", "scale_max")
_FLAGS = ("excluded", "withdrawn")
_YES, _NO = ("1", "true", "yes"), ("", "0", "false", "no")


class ResponsesError(JudgmentsError):
    """The frame cannot be analysed as it is."""


def prepare(
    responses: pd.DataFrame, covariates: Sequence[str] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """Everyone who was assigned, drop-outs and the excluded too, and what to warn of.

    Ids are text, and "" where there is none. Whoever withdrew may have no claim and no measure.
    A covariate is a float, or else text. A column named as one, as in an export, need not be
    listed. Other columns are left out.
    """
    given = _with_columns(responses, covariates)
    frame = pd.DataFrame(
        {name: as_text(given[name]) for name in _WORDS}
        | {name: _numbers(given[name], name) for name in _NUMBERS}
        | {name: _flags(given[name], name) for name in _FLAGS}
    )
    if CONTROL not in set(frame["condition"]):
        frame.loc[frame["condition"].str.lower() == CONTROL, "condition"] = CONTROL
    frame.loc[frame["withdrawn"], ["before", "after"]] = np.nan
    frame.loc[(frame["measure"] == "") & (frame["claim"] != ""), "measure"] = DEFAULT_MEASURE
    _check(frame)
    frame["excluded"] = frame.groupby("participant")["excluded"].transform("any")

    warnings: list[str] = []
    for column in sorted(covariates_of(given)):
        name, values = column.removeprefix(COVARIATE), _covariate(given[column])
        if values.dtype != float and values.nunique() > MAX_CATEGORIES:
            line = (
                f"The effects are not adjusted for the covariate {name}. Not all of its values are "
                f"numbers, and it has {values.nunique():,} of them, where {MAX_CATEGORIES} "
                "categories is the most."
            )
            warnings.append(Caution(line))
        else:
            frame[column] = values
    ranks = [_ranks(frame[name]) for name in ("participant", "condition", "claim", "measure")]
    frame = frame.iloc[np.lexsort(ranks)].reset_index(drop=True)
    return frame, [*warnings, *_on_adjustments(answered(frame)), *_unasked(answered(frame))]


def answered(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["after"].notna()]


def by_measure(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each measure's rows, whether answered or not."""
    for measure, own in rows[rows["measure"] != ""].groupby("measure", sort=False):
        yield str(measure), own


def conditions_of(rows: pd.DataFrame) -> list[str]:
    """All but the control, in natural order."""
    return sorted(set(rows["condition"].unique()) - {CONTROL}, key=natural_key)


def aim_of(rows: pd.DataFrame) -> str:
    """Of one measure's rows. "" unless those that name one agree."""
    named = set(rows["aim"].unique()) - {""}
    return str(named.pop()) if len(named) == 1 else ""


def covariates_of(rows: pd.DataFrame) -> list[str]:
    """Their columns in a prepared frame."""
    return [name for name in rows.columns if str(name).startswith(COVARIATE)]


def as_text(values: pd.Series) -> pd.Series:
    """A gap is "". 7.0 is "7", since pandas reads a column of numbers with gaps as floats."""
    codes, distinct = pd.factorize(values)
    words = [
        str(int(float(value))) if _is_whole_float(value) else str(value).strip()
        for value in distinct
    ]
    return pd.Series(np.array([*words, ""], dtype=object)[codes], values.index, dtype=object)


def _is_whole_float(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, int | np.integer) and value % 1 == 0


def _with_columns(responses: pd.DataFrame, covariates: Sequence[str]) -> pd.DataFrame:
    if not isinstance(responses, pd.DataFrame):
        raise ResponsesError("The responses must be a DataFrame. Read a file with pandas.read_csv.")
    if isinstance(covariates, str):
        raise ResponsesError(f"covariates must be a list of names, such as [{covariates!r}].")
    known = (*_WORDS, *_NUMBERS, *_FLAGS)
    listed_only = [name for name in covariates if f"{COVARIATE}{name}" not in responses]
    if taken := [name for name in listed_only if name in known]:
        raise ResponsesError(
            f"{taken[0]!r} has a meaning of its own, so leave it out of the covariates."
        )
    sources = {name: name for name in known} | {
        COVARIATE + str(name).removeprefix(COVARIATE): name
        for name in (*listed_only, *covariates_of(responses))
    }
    if twice := [name for name in sources.values() if list(responses.columns).count(name) > 1]:
        raise ResponsesError(f"Two columns are called {twice[0]!r}. Rename or drop one.")
    missing = [name for name in (*REQUIRED_COLUMNS, *listed_only) if name not in responses]
    if missing and len(responses.columns):
        raise ResponsesError(
            f"The responses have no column {listed([repr(name) for name in missing])}. "
            f"Their columns are {', '.join(map(str, responses.columns))}."
        )
    return pd.DataFrame(
        {
            key: responses[name].to_numpy() if name in responses else np.nan
            for key, name in sources.items()
        },
        index=range(len(responses)),
    )


def _parsed(values: pd.Series) -> tuple[pd.Series, pd.Series]:
    """As floats, and which cells hold something else than a number or a gap."""
    if values.dtype.kind in "biuf":
        return values.astype(float), pd.Series(np.isinf(values.to_numpy(dtype=float)))
    words = as_text(values)
    numbers = pd.to_numeric(values.where(words != ""), errors="coerce").astype(float)
    return numbers, (words != "") & ~np.isfinite(numbers)


def _numbers(values: pd.Series, name: str) -> pd.Series:
    numbers, wrong = _parsed(values)
    _refuse(wrong, f"{name} is not a number", "Leave it empty where there is none.", values)
    return numbers


def _flags(values: pd.Series, name: str) -> pd.Series:
    words = as_text(values).str.lower()
    _refuse(~words.isin(_YES + _NO), f"{name} is neither 1 nor 0", "Use one of those.", values)
    return words.isin(_YES)


def _covariate(values: pd.Series) -> pd.Series:
    numbers, wrong = _parsed(values)
    return as_text(values) if wrong.any() else numbers


def _check(frame: pd.DataFrame) -> None:
    person, condition, text = frame["participant"], frame["condition"], frame["text"]
    for name in ("participant", "condition"):
        _refuse(frame[name] == "", f"{name} is empty", "Fill it in, or drop the row.")
    _refuse((frame["claim"] == "") & frame["after"].notna(), "claim is empty", "Fill it in.")
    _refuse(
        ~frame["aim"].isin(("", *AIMS)),
        "aim is not known",
        f"Use {LOWER} or {HIGHER} for what a good reply does, or leave it empty.",
        frame["aim"],
    )
    _refuse(
        (condition == CONTROL) & (text != ""),
        f"the condition {CONTROL} has a text",
        "Leave it empty, or give that condition another name.",
        text,
    )
    _refuse(
        condition != frame.groupby("participant")["condition"].transform("first"),
        "a participant is in a second condition",
        "Each is assigned to one, so give different people different ids.",
        person,
    )
    _refuse(
        (text != "")
        & (condition != frame.groupby(["claim", "text"])["condition"].transform("first")),
        "a text is in a second condition",
        "Give each text of a claim an id of its own.",
        text,
    )
    _refuse(
        frame.duplicated(["participant", "claim", "measure"]) & (frame["claim"] != ""),
        "a participant answers the same measure of a claim again",
        "Keep one of the rows, or name each row's measure.",
        person,
    )
    for name in ("before", "after"):
        outside = (frame[name] < frame["scale_min"]) | (frame[name] > frame["scale_max"])
        way_out = "Leave it empty if it is a code for no answer."
        _refuse(outside, f"{name} is not between scale_min and scale_max", way_out, frame[name])


def _refuse(wrong: pd.Series, fault: str, way_out: str, values: pd.Series | None = None) -> None:
    if len(places := np.flatnonzero(wrong)):
        held = "" if values is None else f" ({str(values.iloc[places[0]])!r})"
        others = f" and {len(places) - 1:,} more" * (len(places) > 1)
        raise ResponsesError(f"In row {places[0] + 1:,}{held}{others}, {fault}. {way_out}")


def _ranks(labels: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(labels.to_numpy())
    order = sorted(range(len(distinct)), key=lambda code: natural_key(distinct[code]))
    return np.argsort(order)[codes]


def _on_adjustments(rows: pd.DataFrame) -> Iterator[str]:
    asked = rows.groupby("measure")["before"].transform("count") > 0
    if n := int((asked & rows["before"].isna()).sum()):
        yield (
            f"The rating before is missing beside {count(n, 'answer')}. "
            "They still count, with their claim's mean in its place."
        )
    for column in covariates_of(rows):
        name, values = column.removeprefix(COVARIATE), rows[column]
        if values.dtype != float:
            gaps = " A missing value is a category too." * bool((values == "").any())
            yield f"Not every value of {name} is a number, so it was taken as categories.{gaps}"
        elif n := int(values.isna().sum()):
            yield (
                f"The covariate {name} is missing beside {count(n, 'answer')}. "
                "They still count, with their claim's mean in its place."
            )


def _unasked(rows: pd.DataFrame) -> Iterator[str]:
    """Being missing then stands for the arm, and its term takes up the effect."""
    arms = [rows["measure"], rows["condition"]]
    for column in ("before", *covariates_of(rows)):
        given = rows[column].notna() & (rows[column] != "")
        by_arm, asked = given.groupby(arms), given.groupby(rows["measure"]).transform("any")
        lacking = asked & ~by_arm.transform("any") & (by_arm.transform("size") >= _FEWEST_UNASKED)
        if names := [f"“{name}”" for name in rows["condition"][lacking].unique()]:
            yield Caution(
                f"Nobody in {some_of(names)} has a value of {column.removeprefix(COVARIATE)}, and "
                "people in other arms do. Adjusting for it can then hide an effect. Analyse the "
                "answers without that column."
            )
