"""Exported rows, handed to `analysis`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from django.db.models import F

from annotation.exports.rows import Row
from annotation.exports.scales.ratings import rating_rows
from annotation.exports.scales.responses import COVARIATE, response_rows
from annotation.models import EarlierResult, Study

if TYPE_CHECKING:
    import pandas as pd

    from analysis.report import SectionBuilder

_OF_SCALE = ["scale_min", "scale_max", "aim"]
ANALYSED_RESPONSES = [
    "participant",
    "claim",
    "condition",
    "text",
    "measure",
    "before",
    "after",
    "excluded",
    "withdrawn",
    *_OF_SCALE,
]
ANALYSED_RATINGS = [
    "annotator",
    "claim",
    "text",
    "kpi",
    "rating",
    "condition",
    "excluded",
    *_OF_SCALE,
]
_EARLIER = ["kind", "source", "kpi", "kpi_name", "value", "low", "high", "rehearsal"]


def scale_builder(
    study: Study, sections: Sequence[str] | None, background: "pd.DataFrame | None", seed: int
) -> "SectionBuilder":
    import pandas as pd

    from analysis.scale_report import ExperimentBuilder, RatingsBuilder

    if study.is_rating_study:
        ratings = _frame(rating_rows(study), ANALYSED_RATINGS)
        return RatingsBuilder(ratings, sections, background=background, seed=seed)
    earlier, covariates = earlier_results(study), [COVARIATE + name for name in study.covariates]
    return ExperimentBuilder(
        _frame(response_rows(study), [*ANALYSED_RESPONSES, *covariates]),
        sections,
        covariates=study.covariates,
        background=background,
        earlier=pd.DataFrame(earlier) if earlier else None,
        seed=seed,
    )


def earlier_results(study: Study) -> list[Row]:
    results = EarlierResult.objects.filter(arm__study=study)
    return [dict(row) for row in results.values(*_EARLIER, condition=F("arm__name"))]


def _frame(rows: Iterable[Row], columns: list[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(([row[column] for column in columns] for row in rows), columns=columns)
