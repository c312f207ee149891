"""Background answers as a frame. Written answers never reach it."""

from typing import TYPE_CHECKING

from django.db.models import QuerySet

from annotation.background import read_questions
from annotation.models import Participant, Response, Study

if TYPE_CHECKING:
    import pandas as pd

# A file does not say which questions had choices. More values than this are no list of them.
MAX_IMPORTED_ANSWERS = 12


def background_frame(study: Study) -> "pd.DataFrame":
    """A row for each person who took part, by pseudonym, and a column for each question.

    Columns are categorical, in the order of the choices. With no answers it is empty.
    """
    import pandas as pd

    imported = study.kind == Study.Kind.IMPORTED
    if not (study.background_questions or imported):
        return pd.DataFrame()
    given = dict(took_part(study).values_list("pseudonym", "background"))
    answers = pd.DataFrame(list(given.values()), index=list(given), dtype=object)
    asked = {one.wording: one.choices for one in read_questions(study.background_questions)}
    if imported:
        covariates = _constant_covariates(study).reindex(answers.index)
        answers = answers.join(covariates.drop(columns=answers.columns, errors="ignore"))
        answers = answers.map(_label, na_action="ignore")
        asked |= {name: _few_values(answers[name]) for name in answers.columns if name not in asked}
    # What is not among today's choices may have been written, before the question had any.
    columns = {
        name: pd.Categorical(answers[name].where(listed), categories=choices)
        for name, choices in asked.items()
        if name in answers and (listed := answers[name].isin(choices)).any()
    }
    return pd.DataFrame(columns, index=answers.index) if columns else pd.DataFrame()


def took_part(study: Study) -> QuerySet[Participant]:
    people = study.participants.filter(ineligible=False, withdrawn_at=None)
    return people if study.kind == Study.Kind.IMPORTED else people.exclude(consented_at=None)


def _constant_covariates(study: Study) -> "pd.DataFrame":
    """Those that describe a person: nobody has two values of one."""
    import pandas as pd

    if not study.covariates:
        return pd.DataFrame()
    stored = Response.objects.filter(participant__study=study)
    rows = list(stored.values_list("participant__pseudonym", "covariates"))
    values = pd.DataFrame(
        [own for _, own in rows], index=[name for name, _ in rows], columns=study.covariates
    )
    people = values.groupby(level=0)
    return people.first().loc[:, people.nunique().max() <= 1]


def _label(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _few_values(column: "pd.Series") -> tuple[str, ...]:
    """Numbers in their order, and then words."""
    import pandas as pd

    values = pd.Series(sorted(set(column.dropna()) - {""}), dtype=object)
    if len(values) > MAX_IMPORTED_ANSWERS:
        return ()
    numbers = pd.to_numeric(values, errors="coerce")
    return tuple(values[numbers.sort_values(kind="stable").index])
