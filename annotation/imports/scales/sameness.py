"""Whether an imported study already holds what a file says."""

from typing import Any

from django.db.models import QuerySet

from annotation.imports.closed_studies import what_file_adds
from annotation.imports.scales.columns.people import stored_people
from annotation.imports.scales.reading import Answer, AnswerReader
from annotation.models import Rating, Response, Scale, Study
from annotation.tables.table import quoted, some

_TIMING = ("seconds", "submitted_at")
_RESPONSE = ("claim__key", "text__key", "scale__slug", "before", "after", "covariates", *_TIMING)
_RATING = ("text__claim__key", "text__key", "scale__slug", "value", *_TIMING)


def stored_answers(study: Study) -> QuerySet[Any]:
    model = Response if study.is_experiment else Rating
    return model.objects.filter(participant__study=study)


def difference(study: Study, reader: AnswerReader) -> str:
    """The first that is found, or ""."""
    if set(study.covariates) != set(reader.covariates.names):
        return f"it is adjusted for {some(study.covariates) or 'no covariate'}"
    stored = {answer[:4]: answer for answer in _answers(study)}
    for number, answer in zip(reader.numbers, reader.answers, strict=True):
        if stored.get(answer[:4]) != answer:
            return f"it lacks the {reader.noun} in {reader.table.place(number)}"
    if len(stored) != len(reader.answers):
        return f"it has {len(stored):,} {reader.noun}s and the file has {len(reader.answers):,}"
    people = stored_people(study)
    for name in {**reader.people.found, **people}:
        if people.get(name) != reader.people.found.get(name):
            return f"it says something else of {reader.who} {quoted(name)}"
    for scale in study.scales.all():
        # What the file leaves open may have been said since.
        facts = zip(_facts(reader.scales.found[scale.slug]), _facts(scale), strict=True)
        if any(said not in (None, "", held) for said, held in facts):
            return f"its scale {quoted(scale.name)} has other ends, another aim or another question"
    return what_file_adds(study, reader.catalog, reader.rehearsal, reader.simulated)


def _answers(study: Study) -> list[Answer]:
    fields = _RESPONSE if study.is_experiment else _RATING
    rows = stored_answers(study).values_list("participant__pseudonym", *fields)
    if study.is_experiment:
        return [Answer(*row) for row in rows]
    return [Answer._make([*row[:4], None, row[4], {}, *row[5:]]) for row in rows]


def _facts(scale: Scale) -> tuple[object, ...]:
    return scale.wording, scale.lowest, scale.highest, scale.aim
