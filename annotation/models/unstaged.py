"""The manager that passes over rows on their way in or out. See `annotation.batches`."""

from functools import cache
from typing import TypeVar

from django.db.models import BooleanField, Manager, Model, Q, QuerySet
from django.db.models.expressions import RawSQL

Row = TypeVar("Row", bound=Model)

# Plain SQL costs a query nothing to build. CROSS JOIN makes SQLite start from the topics.
_TOPICS = "SELECT id FROM annotation_topic WHERE staging"
_CLAIMS = """SELECT c.id FROM annotation_topic t CROSS JOIN annotation_claim c
    WHERE t.staging AND c.topic_id = t.id"""
_STUDIES = """SELECT s.id FROM annotation_topic t CROSS JOIN annotation_study s
    WHERE t.staging AND s.topic_id = t.id"""
_PARTICIPANTS = """SELECT p.id
    FROM annotation_topic t CROSS JOIN annotation_study s CROSS JOIN annotation_participant p
    WHERE t.staging AND s.topic_id = t.id AND p.study_id = s.id"""
# As is usual. The database asks this once, and then looks up no row.
_NONE_STAGED = Q(RawSQL(f"NOT EXISTS ({_TOPICS})", (), BooleanField()))

# By model: the way to what its rows hang on, and the ids of those that are staged.
_STAGED = {
    "Claim": ("topic", _TOPICS),
    "CounterNarrative": ("claim", _CLAIMS),
    "Study": ("topic", _TOPICS),
    "Pair": ("study", _STUDIES),
    "Participant": ("study", _STUDIES),
    "Assignment": ("participant", _PARTICIPANTS),
    "Stimulus": ("study", _STUDIES),
    "Allotment": ("study", _STUDIES),
    "Item": ("participant", _PARTICIPANTS),
    "Response": ("participant", _PARTICIPANTS),
    "Rating": ("participant", _PARTICIPANTS),
    "Judgment": ("assignment__participant", _PARTICIPANTS),
}


class Unstaged(Manager[Row]):
    """A parent's own rows, as in `study.pairs`, are as visible as it is, and need no filter."""

    def get_queryset(self) -> QuerySet[Row]:
        path, _ = _STAGED[self.model.__name__]
        rows, related_by = super().get_queryset(), getattr(self, "field", None)
        if not (related_by and related_by.name == path.partition("__")[0]):
            rows.query = _filtered(self.model).all().query
        return rows


@cache
def _filtered(model: type[Model]) -> QuerySet[Model]:
    """Never run, only copied: building this filter costs more than many a query that has it."""
    path, staged = _STAGED[model.__name__]
    return QuerySet(model).filter(_NONE_STAGED | ~Q(**{f"{path}__in": RawSQL(staged, ())}))
