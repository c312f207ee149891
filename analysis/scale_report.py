"""The report of an experiment or a rating study. It is a `Report`, with sections of its own."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from analysis.experiments import responses as response_rows
from analysis.ratings import rows as rating_rows
from analysis.report import Report, SectionBuilder
from analysis.sections.data import BELIEF, RATINGS, Settings, StudyData
from analysis.sections.extent import Extent
from analysis.sections.spec import SectionSpec


def build_experiment_report(
    responses: pd.DataFrame,
    sections: Sequence[str] | None = None,
    *,
    covariates: Sequence[str] = (),
    background: pd.DataFrame | None = None,
    seed: int = 0,
) -> Report:
    """From `participant, claim, condition, after`, and perhaps `text, before, measure`.

    `background` has a row for each participant, by their id, and a column for each question.
    """
    return ExperimentBuilder(
        responses, sections, covariates=covariates, background=background, seed=seed
    ).complete()


def build_ratings_report(
    ratings: pd.DataFrame,
    sections: Sequence[str] | None = None,
    *,
    background: pd.DataFrame | None = None,
    seed: int = 0,
) -> Report:
    """From `annotator, claim, text, kpi, rating`, and perhaps `condition`."""
    return RatingsBuilder(ratings, sections, background=background, seed=seed).complete()


class _ScaleBuilder(SectionBuilder):
    def __init__(
        self, data: StudyData, warnings: list[str], sections: Sequence[str] | None
    ) -> None:
        super().__init__(data.compares, sections, data.settings)
        self._data, self._warnings = data, warnings
        self._choose(sections)

    def _data_for(self, spec: SectionSpec) -> StudyData:
        return replace(self._data, settings=self.settings)

    def _suits(self, spec: SectionSpec) -> bool:
        return spec.essential if self._data.rows.empty else spec.suits(self._data_for(spec))


class ExperimentBuilder(_ScaleBuilder):
    def __init__(
        self,
        responses: pd.DataFrame,
        sections: Sequence[str] | None = None,
        *,
        covariates: Sequence[str] = (),
        background: pd.DataFrame | None = None,
        earlier: pd.DataFrame | None = None,
        seed: int = 0,
    ) -> None:
        rows, warnings = response_rows.prepare(responses, covariates)
        data = replace(_data(rows, BELIEF, background, seed), earlier=earlier)
        super().__init__(data, warnings, sections)

    def _counts(self) -> tuple[int, int, int]:
        answered = self._data.rows.dropna(subset="after")
        return len(answered), answered["participant"].nunique(), answered["claim"].nunique()


class RatingsBuilder(_ScaleBuilder):
    def __init__(
        self,
        ratings: pd.DataFrame,
        sections: Sequence[str] | None = None,
        *,
        background: pd.DataFrame | None = None,
        seed: int = 0,
    ) -> None:
        rows, warnings = rating_rows.prepare(ratings)
        super().__init__(_data(rows, RATINGS, background, seed), warnings, sections)

    def _counts(self) -> tuple[int, int, int]:
        rows = self._data.rows
        return len(rows), rows["annotator"].nunique(), rows["claim"].nunique()


def _data(
    rows: pd.DataFrame, compares: str, background: pd.DataFrame | None, seed: int
) -> StudyData:
    """Nothing here is shuffled or bootstrapped, and there is no effects model to fit."""
    return StudyData(rows, Settings((), int(seed), 0, 0, 0), Extent(), dict, compares, background)
