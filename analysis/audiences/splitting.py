"""A report's main table for each group of people, and the tests of whether the groups differ."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.audiences.groups import FEWEST_PEOPLE, Grouping
from analysis.audiences.shuffling import Leanings, difference_p
from analysis.inference.multiple_tests import holm
from analysis.inference.resampling import random_stream
from analysis.inference.solving import ConvergenceError
from analysis.results import Result, Warnings

MAX_GROUPS = 12
SHUFFLES = 999
# With these, a test can still pass however many others it is adjusted for.
SHUFFLES_A_TEST = 40
# What a test is of: the main table's figures, or in a rating study how high all ratings are.
RESULT, LEVEL = "result", "level"
GROUP_COLUMNS = ("question", "answer", "n_people")
# By outcome, and RESULT or LEVEL.
Tests = dict[tuple[str, str], Leanings]

_ONE_GROUP = f"A question is not split where it has under two groups of {FEWEST_PEOPLE} people."
_MANY_GROUPS = f"Only the {MAX_GROUPS} largest groups of a question are compared."
_THIN = f"A group's figure is left out where it would rest on under {FEWEST_PEOPLE} of its people."
_NO_FIT = "A group has no figures where its model did not converge."
_GAPS = (
    "Some of a group's figures or intervals are not given: for the main analysis's reasons, or "
    "since the group has too few answers."
)
_UNLINKED = (
    "Within a group, some items were never compared, even indirectly. Figures from different "
    "components cannot be set side by side."
)
_NO_TEST = "Groups cannot be tested where they answered nothing in common, or all answered alike."


@dataclass(frozen=True, eq=False)
class Split:
    """How one kind of main result is split. Its rows have each `person` as a number from 0."""

    # The key of the main table, and its column for the KPI or the measure.
    table: str
    outcome: str
    rows: pd.DataFrame
    # The main table from some rows.
    figures: Callable[[pd.DataFrame], pd.DataFrame]
    # For each row of that table, the fewest people whom it rests on.
    resting_on: Callable[[pd.DataFrame, pd.DataFrame], np.ndarray]
    # From each person's group, what to test.
    leanings: Callable[[np.ndarray], Tests]


def audiences(split: Split, found: Iterable[Grouping], seed: int) -> Result:
    warnings = Warnings()
    compared = [one for one in (_largest(one, warnings) for one in found) if one]
    parts = [part for one in compared for part in _figures(split, one, warnings)]
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=GROUP_COLUMNS)
    tests = audience_tests(split, compared, seed)
    for question in tests.loc[tests["p"].isna(), "question"].unique():
        warnings.add(_NO_TEST, question=question)
    return Result({"audiences": table, "audience_tests": tests}, warnings.lines())


def audience_tests(split: Split, compared: list[Grouping], seed: int) -> pd.DataFrame:
    """Holm's adjustment runs over every question and outcome."""
    rows = []
    for one in compared:
        tests = split.leanings(one.numbers)
        shuffles = max(SHUFFLES, SHUFFLES_A_TEST * len(tests) * len(compared))
        for (outcome, of), leanings in tests.items():
            rng = random_stream(seed, "audiences", one.question, outcome, of)
            p = difference_p(leanings, one.numbers, shuffles, rng)
            rows.append((one.question, outcome, split.table, of, len(one.answers), p))
    table = pd.DataFrame(rows, columns=["question", split.outcome, "table", "of", "n_groups", "p"])
    return table.assign(p_adjusted=holm(table["p"]))


def people_behind(table: pd.DataFrame, rows: pd.DataFrame, keys: list[str]) -> np.ndarray:
    """For each row of a table, how many people have `rows` with its keys."""
    counts = rows.groupby(keys, observed=True)["person"].nunique().reset_index()
    names = dict.fromkeys(keys, str)
    found = table[keys].astype(names).merge(counts.astype(names), how="left")
    return found["person"].fillna(0).to_numpy()


def _largest(one: Grouping, warnings: Warnings) -> Grouping | None:
    if len(one.answers) < 2:
        warnings.add(_ONE_GROUP, question=one.question)
        return None
    if len(one.answers) > MAX_GROUPS:
        warnings.add(_MANY_GROUPS, question=one.question)
    kept = np.sort(np.argsort(-one.sizes, kind="stable")[:MAX_GROUPS])
    numbers = pd.Index(kept).get_indexer(pd.Index(one.numbers))
    return Grouping(one.question, tuple(one.answers[place] for place in kept), numbers)


def _figures(split: Split, one: Grouping, warnings: Warnings) -> Iterator[pd.DataFrame]:
    """A warning names the question alone, and none of the main analysis is passed on."""
    group_of_row, notes = one.numbers[split.rows["person"].to_numpy()], []
    for number, (answer, size) in enumerate(zip(one.answers, one.sizes, strict=True)):
        rows = split.rows[group_of_row == number]
        if rows["person"].nunique() < FEWEST_PEOPLE:
            notes.append(_THIN)
            continue
        try:
            table = split.figures(rows)
        except ConvergenceError:
            notes.append(_NO_FIT)
            continue
        enough = split.resting_on(table, rows) >= FEWEST_PEOPLE
        notes += [_THIN] * (table.empty or not enough.all())
        if (table := table[enough]).empty:
            continue
        notes += [_GAPS] * bool(table.isna().any(axis=None))
        notes += [_UNLINKED] * bool("component" in table and table["component"].max() > 1)
        named = table.assign(question=one.question, answer=answer, n_people=int(size))
        yield named[[*GROUP_COLUMNS, *table.columns]]
    for note in dict.fromkeys(notes):
        warnings.add(note, question=one.question)
