"""A study's report: judgments in, labelled tables out, as JSON or as a document."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from analysis.document import Document
from analysis.evaluation.validation import validation
from analysis.extent import Extent
from analysis.judgments import VALIDATION_PAIR_TYPES, for_ranking, prepare
from analysis.phrases import count
from analysis.ranking.bradley_terry import ConvergenceError
from analysis.ranking.effects.model import Fit
from analysis.ranking.effects.tables import effects, fit_each_kpi, strengths
from analysis.ranking.influence import influence
from analysis.ranking.lasso import BOOTSTRAPS, lasso
from analysis.ranking.rankings import JSON_COLUMNS, rankings
from analysis.reliability.agreement import agreement, shared_rows
from analysis.reliability.concordance import concordance
from analysis.reliability.consistency import consistency
from analysis.reliability.position import position
from analysis.reliability.split_half import split_half
from analysis.results import Result, records
from analysis.threads import one_thread

# In the order of computing, the slowest last.
SECTIONS: tuple[str, ...] = (
    *("consistency", "concordance", "rankings", "validation", "split_half", "agreement"),
    *("position", "strengths", "effects", "influence", "lasso"),
)
SLOW_SECTIONS = SECTIONS[SECTIONS.index("effects") :]
# Adaptive pairs depend on earlier answers, and are picked to be close.
_ON_FIXED_PAIRS = ("consistency", "concordance", "split_half", "agreement")


@dataclass(frozen=True)
class Settings:
    sections: tuple[str, ...]
    seed: int
    consistency_permutations: int
    concordance_permutations: int
    bootstraps: int = BOOTSTRAPS


@dataclass(frozen=True, eq=False)
class Report:
    """A table is None when its section was not built. NaN in a table is explained in `warnings`."""

    settings: Settings
    warnings: tuple[str, ...]
    # What was analysed, after exclusions.
    n_judgments: int
    n_annotators: int
    n_claims: int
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

    def to_dict(self) -> dict[str, Any]:
        """Plain values that are valid in strict JSON: None, never NaN."""
        tables = {key: t for key, t in vars(self).items() if isinstance(t, pd.DataFrame)}
        if self.rankings is not None:
            tables["rankings"] = self.rankings[list(JSON_COLUMNS)]
        return {
            **{key: records(table) for key, table in tables.items()},
            "warnings": list(self.warnings),
            "settings": {**asdict(self.settings), "sections": list(self.settings.sections)},
        }

    def to_document(
        self,
        kpi_names: Mapping[str, str] | None = None,
        wording: Mapping[tuple[str, str], str] | None = None,
        technique_names: Mapping[str, str] | None = None,
        style_names: Mapping[str, str] | None = None,
    ) -> Document:
        """`kpi_names` gives KPIs their names and order; `wording` is by (claim, text id)."""
        # Drawing loads matplotlib, which a JSON report has no use for.
        from analysis.presentation.assemble import report_document

        return report_document(self, kpi_names or {}, wording or {}, technique_names, style_names)


def build_report(
    judgments: pd.DataFrame,
    sections: Sequence[str] | None = None,
    *,
    seed: int = 0,
    consistency_permutations: int = 1000,
    concordance_permutations: int = 500,
    bootstraps: int = BOOTSTRAPS,
) -> Report:
    """Compute the named sections, or those that fit the data. Row order changes nothing."""
    builder = ReportBuilder(
        judgments,
        sections,
        seed=seed,
        consistency_permutations=consistency_permutations,
        concordance_permutations=concordance_permutations,
        bootstraps=bootstraps,
    )
    for section in builder.settings.sections:
        builder.compute(section)
    return builder.report()


class ReportBuilder:
    """`build_report` a section at a time, for a caller that shows progress."""

    def __init__(
        self,
        judgments: pd.DataFrame,
        sections: Sequence[str] | None = None,
        *,
        seed: int = 0,
        consistency_permutations: int = 1000,
        concordance_permutations: int = 500,
        bootstraps: int = BOOTSTRAPS,
    ) -> None:
        if isinstance(sections, str):
            raise ValueError(f"sections must be a list of names, such as [{sections!r}].")
        if unknown := [repr(name) for name in sections or () if name not in SECTIONS]:
            raise ValueError(f"Unknown section {', '.join(unknown)}; use {', '.join(SECTIONS)}.")
        repeats = consistency_permutations, concordance_permutations, bootstraps
        if min(repeats) < 1:
            raise ValueError("The number of permutations or bootstrap samples must be at least 1.")

        self._frame, self._warnings = prepare(judgments)
        self._ranked = for_ranking(self._frame)
        self._fixed = self._ranked[self._ranked["pair_type"] != "adaptive"]
        self._extent = Extent.of(self._frame)
        wanted = self._fitting_sections() if sections is None else sections
        chosen = tuple(name for name in SECTIONS if name in wanted)
        self.settings = Settings(chosen, int(seed), *map(int, repeats))
        self._warnings += self._left_out()
        self._results: dict[str, Result] = {}

    @one_thread()
    def compute(self, section: str) -> None:
        settings, seed = self.settings, self.settings.seed
        rows = self._fixed if section in _ON_FIXED_PAIRS else self._ranked
        statistics = {
            "consistency": lambda: consistency(
                rows, seed=seed, permutations=settings.consistency_permutations
            ),
            "concordance": lambda: concordance(
                rows, seed=seed, permutations=settings.concordance_permutations
            ),
            "rankings": lambda: rankings(rows),
            "validation": lambda: validation(self._frame),
            "split_half": lambda: split_half(rows, seed=seed),
            "agreement": lambda: agreement(rows, seed=seed),
            "position": lambda: position(rows, self._fits),
            "strengths": lambda: strengths(self._fits, seed=seed),
            "effects": lambda: effects(self._fits, seed=seed),
            "influence": lambda: influence(rows, self._fits, seed=seed),
            "lasso": lambda: lasso(rows, seed=seed, bootstraps=settings.bootstraps),
        }
        try:
            self._results[section] = statistics[section]()
        except ConvergenceError as error:
            if section in ("concordance", "rankings"):
                raise
            self._results[section] = Result({}, (f"The section {section} is not given. {error}",))

    def report(self) -> Report:
        """Of the sections computed so far."""
        results = [self._results[name] for name in SECTIONS if name in self._results]
        lines = [*self._warnings, *(line for result in results for line in result.warnings)]
        tables: dict[str, Any] = {k: t for result in results for k, t in result.tables.items()}
        return Report(
            settings=self.settings,
            warnings=tuple(dict.fromkeys(lines)),
            n_judgments=len(self._frame),
            n_annotators=self._frame["annotator"].nunique(),
            n_claims=self._frame["claim"].nunique(),
            extent=self._extent,
            **tables,
        )

    @cached_property
    def _fits(self) -> dict[str, Fit]:
        return fit_each_kpi(self._ranked)

    def _fitting_sections(self) -> list[str]:
        if self._frame.empty:
            return ["consistency", "concordance", "rankings"]
        validating = self._frame["pair_type"].isin(VALIDATION_PAIR_TYPES)
        if validating.all():
            return ["validation"]
        levels = self._extent.techniques, self._extent.styles
        fits = {
            "validation": validating.any(),
            "split_half": self._fixed["annotator"].nunique() > 1,
            "agreement": not shared_rows(self._fixed).empty,
            "effects": max(levels) > 1,
            "influence": self._ranked["annotator"].nunique() > 1,
            "lasso": min(levels) > 1,
        }
        return [name for name in SECTIONS if fits.get(name, True)]

    def _left_out(self) -> list[str]:
        chosen, warnings = set(self.settings.sections), []
        if self._frame.empty:
            warnings.append("There are no judgments to analyse.")
        if (validating := len(self._frame) - len(self._ranked)) and chosen - {"validation"}:
            warnings.append(
                f"Counted in validation only: {count(validating, 'judgment')} of high- "
                "and low-difference pairs, which were picked to be easy or hard."
            )
        if (adaptive := len(self._ranked) - len(self._fixed)) and chosen & set(_ON_FIXED_PAIRS):
            warnings.append(
                "Left out of consistency, concordance, split halves and agreement: "
                f"{count(adaptive, 'judgment')} of adaptive pairs. They depend on earlier "
                "answers, so shuffling gives no baseline."
            )
        return warnings
