"""A rating study's ratings as rows. The importer reads them back unchanged."""

from collections.abc import Generator
from datetime import UTC

from annotation.exports.rows import CHUNK_SIZE, Row
from annotation.models import Rating, Study
from annotation.studies.life_cycle import is_rehearsal

_FIELDS = {
    "annotator": "participant__pseudonym",
    "claim": "text__claim__key",
    "text": "text__key",
    "kpi": "scale__slug",
    "rating": "value",
    "condition": "text__condition",
    "excluded": "participant__excluded",
    "seconds": "seconds",
    "submitted_at": "submitted_at",
    "scale_min": "scale__lowest",
    "scale_max": "scale__highest",
    "aim": "scale__aim",
    "kpi_name": "scale__name",
    "question": "scale__wording",
    "claim_text": "text__claim__text",
    "wording": "text__text",
    "origin": "text__origin",
}
RATING_COLUMNS = [*_FIELDS, "rehearsal", "simulated"]


def as_typed(rating: float | None) -> float | None:
    """4, since a spreadsheet with decimal commas would take 4.0 for text."""
    return int(rating) if rating is not None and rating.is_integer() else rating


def rating_rows(study: Study) -> Generator[Row]:
    labels = {"rehearsal": int(is_rehearsal(study)), "simulated": int(study.simulated)}
    stored = Rating.objects.filter(participant__study=study).order_by("participant", "pk")
    for cells in stored.values_list(*_FIELDS.values()).iterator(CHUNK_SIZE):
        row = dict(zip(_FIELDS, cells, strict=True))
        when = row["submitted_at"] and row["submitted_at"].astimezone(UTC).isoformat()
        row["rating"] = as_typed(row["rating"])
        yield row | {"excluded": int(row["excluded"]), "submitted_at": when} | labels
