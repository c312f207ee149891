"""The groups that each background question makes. None is small enough to expose anyone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.judgments import natural_key

FEWEST_PEOPLE = 5
OTHERS = "Other or no answer"
WITH_OTHERS = "{} (and a few others)"
COLUMNS = ("question", "answer", "n_people", "share")


@dataclass(frozen=True, eq=False)
class Grouping:
    question: str
    # In the order of the choices.
    answers: tuple[str, ...]
    # For each person, their answer's place in `answers`. It is -1 for the others.
    numbers: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.numbers[self.numbers >= 0], minlength=len(self.answers))


def groupings(background: pd.DataFrame | None, people: pd.Index) -> list[Grouping]:
    """One for each question that any of these people answered."""
    if background is None or background.empty:
        return []
    background = background.set_axis(background.index.astype(str))
    if background.index.has_duplicates or background.columns.has_duplicates:
        raise ValueError("The background needs one row for each person, and one column a question.")
    columns = ((str(name), _answers(column)) for name, column in background.reindex(people).items())
    return [_grouping(name, given) for name, given in columns if (given.codes >= 0).any()]


def composition(found: list[Grouping]) -> pd.DataFrame:
    """Each question's rows add up to everyone. One with no group to show has none."""
    rows = []
    for one in found:
        counts = list(zip(one.answers, one.sizes, strict=True))
        if counts and (others := (one.numbers < 0).sum()):
            counts.append((OTHERS, others))
        rows += [(one.question, answer, int(n), n / len(one.numbers)) for answer, n in counts]
    return pd.DataFrame(rows, columns=COLUMNS)


def _answers(column: pd.Series) -> pd.Categorical:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return pd.Categorical(column.cat.rename_categories(str))
    # One blank cell makes pandas read whole numbers as floats.
    given = column.convert_dtypes().astype("string").replace("", None)
    return pd.Categorical(given, categories=sorted(given.dropna().unique(), key=natural_key))


def _grouping(question: str, given: pd.Categorical) -> Grouping:
    sizes = np.bincount(given.codes[given.codes >= 0], minlength=len(given.categories))
    large = np.flatnonzero(sizes >= FEWEST_PEOPLE)
    answers = list(given.categories[large])
    # The last place is for the code -1.
    places = np.full(len(sizes) + 1, -1)
    places[large] = np.arange(len(large))
    numbers = places[given.codes]
    if answers and 0 < (numbers < 0).sum() < FEWEST_PEOPLE:
        # Left out, they would be the total less the groups. They change the largest group least.
        largest = int(sizes[large].argmax())
        numbers[numbers < 0] = largest
        answers[largest] = WITH_OTHERS.format(answers[largest])
    return Grouping(question, tuple(answers), numbers)
