"""The people whose answers a report analyses, and the groups that they fall into."""

import pandas as pd

from analysis.audiences.groups import Grouping, groupings
from analysis.sections.data import BELIEF, StudyData


def numbered(study: StudyData) -> tuple[pd.DataFrame, list[Grouping]]:
    """The rows, each with its `person` as a number, and each question's groups of those people.

    Both sections take the same people, or the gap between their counts could expose someone.
    """
    rows, column = study.rows, "annotator"
    if study.compares == BELIEF:
        rows, column = rows[rows["after"].notna()], "participant"
    numbers, people = pd.factorize(rows[column].astype(str), sort=True)
    return rows.assign(person=numbers), groupings(study.background, pd.Index(people))


def have_answers(study: StudyData) -> bool:
    given = study.background
    return given is not None and not given.empty and bool(numbered(study)[1])
