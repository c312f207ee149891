"""An experiment's responses as rows. The importer reads them back unchanged."""

from collections.abc import Generator
from datetime import UTC

from annotation.exports.rows import CHUNK_SIZE, Row
from annotation.exports.scales.ratings import as_typed
from annotation.models import Response, Study
from annotation.studies.life_cycle import is_rehearsal

# Before a covariate's name. It keeps that apart from the other columns, and tells the importer.
COVARIATE = "covariate: "
RESPONSE_COLUMNS = [
    "participant",
    "claim",
    "condition",
    "text",
    "measure",
    "before",
    "after",
    "excluded",
    "withdrawn",
    "seconds",
    "submitted_at",
    "scale_min",
    "scale_max",
    "aim",
    "measure_name",
    "question",
    "claim_text",
    "wording",
    "origin",
    "rehearsal",
    "simulated",
]
_FIELDS = {
    "participant": "participant__pseudonym",
    "claim": "claim__key",
    "condition": "participant__allotment__arm__name",
    "text": "text__key",
    "measure": "scale__slug",
    "before": "before",
    "after": "after",
    "excluded": "participant__excluded",
    "seconds": "seconds",
    "submitted_at": "submitted_at",
    "scale_min": "scale__lowest",
    "scale_max": "scale__highest",
    "aim": "scale__aim",
    "measure_name": "scale__name",
    "question": "scale__wording",
    "claim_text": "claim__text",
    "wording": "text__text",
    "origin": "text__origin",
}


def response_columns(study: Study) -> list[str]:
    return [*RESPONSE_COLUMNS, *(COVARIATE + name for name in study.covariates)]


def response_rows(study: Study) -> Generator[Row]:
    """Everyone who was assigned. Whoever withdrew has one row, with nothing but their arm."""
    blank: Row = dict.fromkeys(response_columns(study))
    blank |= {
        "withdrawn": 0,
        "rehearsal": int(is_rehearsal(study)),
        "simulated": int(study.simulated),
    }
    stored = Response.objects.filter(participant__study=study).order_by("participant", "pk")
    # Whoever withdraws while this is read has their rows or that one, and never both.
    listed = set()
    for *cells, covariates in stored.values_list(*_FIELDS.values(), "covariates").iterator(
        CHUNK_SIZE
    ):
        row = blank | dict(zip(_FIELDS, cells, strict=True))
        row |= {COVARIATE + name: value for name, value in covariates.items()}
        listed.add(row["participant"])
        when = row["submitted_at"] and row["submitted_at"].astimezone(UTC).isoformat()
        ratings = {name: as_typed(row[name]) for name in ("before", "after")}
        yield row | ratings | {"excluded": int(row["excluded"]), "submitted_at": when}
    gone = study.allotments.exclude(participant__withdrawn_at=None).order_by("participant")
    for name, arm in gone.values_list("participant__pseudonym", "arm__name"):
        if name not in listed:
            yield blank | {"participant": name, "condition": arm, "excluded": 0, "withdrawn": 1}
