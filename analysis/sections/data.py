"""What a section is given: judgments to compute from, and then a report's tables to write from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from analysis.ranking.effects.model import Fit
from analysis.ranking.lasso import BOOTSTRAPS
from analysis.sections.extent import Extent

# What a study can set out to compare. Its report takes its words and its first screen from that.
REPLIES, TECHNIQUES, SYSTEMS = COMPARES = ("replies", "techniques", "systems")
# The questions of an experiment and of a rating study, whose reports have sections of their own.
BELIEF, RATINGS = ON_SCALES = ("belief", "ratings")


@dataclass(frozen=True)
class Settings:
    sections: tuple[str, ...]
    seed: int
    consistency_permutations: int
    concordance_permutations: int
    bootstraps: int = BOOTSTRAPS


@dataclass(frozen=True, eq=False)
class StudyData:
    # Prepared, and only of the pairs that the section asked for. On scales, see `rows`.
    judgments: pd.DataFrame
    settings: Settings
    # Of the whole study.
    extent: Extent
    # The effects model of each KPI, fitted once for all the sections that call this.
    fits: Callable[[], dict[str, Fit]]
    # One of `COMPARES` or `ON_SCALES`, or "" where nobody said and the data do not tell.
    compares: str = ""
    # Answers to background questions: a row for each person, by their id, and a column for each.
    background: pd.DataFrame | None = None
    # What led to an experiment's arms: condition, kind, source, kpi, kpi_name, value, low, high
    # and rehearsal.
    earlier: pd.DataFrame | None = None

    @property
    def rows(self) -> pd.DataFrame:
        """An experiment's prepared responses, or a rating study's ratings."""
        return self.judgments

    @property
    def about_techniques(self) -> bool:
        return self.compares in ("", TECHNIQUES)


@dataclass(frozen=True, eq=False)
class ReportData:
    settings: Settings
    warnings: tuple[str, ...]
    # What was analysed, after exclusions.
    n_judgments: int
    n_annotators: int
    n_claims: int
    # Users' scripts may pass these by position, so the list is closed.
    consistency: pd.DataFrame | None = None
    concordance: pd.DataFrame | None = None
    split_half: pd.DataFrame | None = None
    rankings: pd.DataFrame | None = None
    validation: pd.DataFrame | None = None
    validation_by_annotator: pd.DataFrame | None = None
    validation_low_pairs: pd.DataFrame | None = None
    agreement: pd.DataFrame | None = None
    agreement_by_annotators: pd.DataFrame | None = None
    position: pd.DataFrame | None = None
    position_by_annotator: pd.DataFrame | None = None
    strengths: pd.DataFrame | None = None
    effects: pd.DataFrame | None = None
    main_effects: pd.DataFrame | None = None
    effect_scales: pd.DataFrame | None = None
    prediction: pd.DataFrame | None = None
    influence: pd.DataFrame | None = None
    influence_on_effects: pd.DataFrame | None = None
    lasso: pd.DataFrame | None = None
    lasso_model: pd.DataFrame | None = None
    extent: Extent = field(default_factory=Extent)
    # Those of every other section. A plain default, which a pickle that lacks the field gets too.
    further_tables: Mapping[str, pd.DataFrame] | None = field(default=None, kw_only=True)
    # As in `StudyData`.
    compares: str = field(default="", kw_only=True)

    @property
    def about_techniques(self) -> bool:
        """Whether it may speak of techniques and styles, and of refinement, which they start."""
        return self.compares in ("", TECHNIQUES)

    @property
    def nouns(self) -> tuple[str, str]:
        """What it calls one answer, and one person."""
        if self.compares == BELIEF:
            return "response", "participant"
        return "rating" if self.compares == RATINGS else "judgment", "annotator"

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """All that were built, by their JSON key."""
        named = {key: t for key, t in vars(self).items() if isinstance(t, pd.DataFrame)}
        return {**named, **(self.further_tables or {})}
