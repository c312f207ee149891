"""A study's report: judgments in, labelled tables out, as JSON or as a document."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from analysis.document import Caution, Document
from analysis.judgments import CONDITION_COLUMNS, JudgmentsError, for_ranking, prepare
from analysis.phrases import count, listed
from analysis.presentation.assemble import report_document
from analysis.ranking.bradley_terry import ConvergenceError
from analysis.ranking.effects.model import Fit
from analysis.ranking.effects.tables import fit_each_kpi
from analysis.ranking.lasso import BOOTSTRAPS
from analysis.ranking.systems.votes import named
from analysis.reliability.copies import copy_warnings
from analysis.results import Result, records
from analysis.sections.data import COMPARES, SYSTEMS, ReportData, Settings, StudyData
from analysis.sections.extent import Extent
from analysis.sections.registry import every_spec, section_specs
from analysis.sections.spec import SectionSpec
from analysis.threads import one_thread

# In the order of computing, the slowest last.
SECTIONS: tuple[str, ...] = tuple(section_specs())
SLOW_SECTIONS = tuple(key for key, spec in section_specs().items() if spec.slow)


@dataclass(frozen=True, eq=False)
class Report(ReportData):
    """Each table is an attribute, None if it was not built. `warnings` explains any NaN in one."""

    # Hidden from mypy, which would then accept any misspelt attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> pd.DataFrame | None:
            if any(name in spec.table_keys for spec in every_spec()):
                return self.tables.get(name)
            raise AttributeError(f"A report has no table or attribute {name!r}.")

    def to_dict(self) -> dict[str, Any]:
        """Plain values that are valid in strict JSON: None, never NaN."""
        tables = self.tables
        for key, spec in section_specs(self.compares).items():
            if spec.json_columns and key in tables:
                tables[key] = tables[key][list(spec.json_columns)]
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
        return report_document(self, kpi_names or {}, wording or {}, technique_names, style_names)


def build_report(
    judgments: pd.DataFrame,
    sections: Sequence[str] | None = None,
    *,
    seed: int = 0,
    consistency_permutations: int = 1000,
    concordance_permutations: int = 500,
    bootstraps: int = BOOTSTRAPS,
    compares: str = "",
    background: pd.DataFrame | None = None,
) -> Report:
    """Compute the named sections, or those that fit the data. Row order changes nothing.

    `compares` is the study's question: "replies", "techniques" or "systems". It changes no figure.
    `background` has a row for each annotator, by their id, and a column for each question.
    """
    return ReportBuilder(
        judgments,
        sections,
        seed=seed,
        consistency_permutations=consistency_permutations,
        concordance_permutations=concordance_permutations,
        bootstraps=bootstraps,
        compares=compares,
        background=background,
    ).complete()


def build_leaderboard(judgments: pd.DataFrame) -> Report:
    """The leaderboard and the head-to-head table alone.

    With no `left` and `right`, each claim and condition is one text; with no `kpi`, there is one.
    """
    given = judgments.columns
    if missing := [name for name in CONDITION_COLUMNS if name not in given]:
        raise JudgmentsError(
            f"The judgments have no column {', '.join(missing)}. A leaderboard needs the "
            "condition of each side, such as the system that wrote its text."
        )
    if "left" not in given and "right" not in given:
        left, right = (judgments[name].fillna("").astype(str) for name in CONDITION_COLUMNS)
        # Where a condition meets itself, the row is then left out with a warning, and not refused.
        judgments = judgments.assign(
            left="1 " + left, right=("1 " + right).mask(left == right, "2")
        )
    if "kpi" not in given:
        judgments = judgments.assign(kpi="preference")
    return build_report(judgments, ["leaderboard", "head_to_head"], compares=SYSTEMS)


class SectionBuilder(ABC):
    """A report a section at a time, for a caller that shows progress."""

    def __init__(self, compares: str, sections: Sequence[str] | None, settings: Settings) -> None:
        if isinstance(sections, str):
            raise ValueError(f"sections must be a list of names, such as [{sections!r}].")
        self.specs = section_specs(compares)
        if unknown := [repr(name) for name in sections or () if name not in self.specs]:
            raise ValueError(f"Unknown section {', '.join(unknown)}; use {', '.join(self.specs)}.")
        self.settings, self._compares, self._extent = settings, compares, Extent()
        self._warnings: list[str] = []
        self._results: dict[str, Result] = {}

    @one_thread()
    def compute(self, section: str) -> None:
        spec = self.specs[section]
        try:
            self._results[section] = spec.compute(self._data_for(spec))
        except ConvergenceError as error:
            if spec.essential:
                raise
            line = f"The section {section} is not given. {error}"
            self._results[section] = Result({}, (Caution(line) if spec.stage == 0 else line,))

    def complete(self) -> Report:
        for section in self.settings.sections:
            self.compute(section)
        return self.report()

    def report(self) -> Report:
        """Of the sections computed so far."""
        results = [self._results[key] for key in self.specs if key in self._results]
        lines = [*self._warnings, *(line for result in results for line in result.warnings)]
        tables: dict[str, Any] = {k: t for result in results for k, t in result.tables.items()}
        known = {f.name: tables.pop(f.name) for f in fields(Report) if f.name in tables}
        return Report(
            self.settings,
            tuple(dict.fromkeys(lines)),
            *self._counts(),
            extent=self._extent,
            further_tables=tables,
            compares=self._compares,
            **known,
        )

    def _choose(self, sections: Sequence[str] | None) -> None:
        """Those named and what they bring, or else all that suit the data."""
        if sections is not None:
            sections = [*sections, *(key for name in sections for key in self.specs[name].brings)]
        chosen = tuple(
            key
            for key, spec in self.specs.items()
            if (self._suits(spec) if sections is None else key in sections)
        )
        self.settings = replace(self.settings, sections=chosen)

    @abstractmethod
    def _data_for(self, spec: SectionSpec) -> StudyData: ...

    @abstractmethod
    def _suits(self, spec: SectionSpec) -> bool: ...

    @abstractmethod
    def _counts(self) -> tuple[int, int, int]:
        """The answers, people and claims that were analysed."""


class ReportBuilder(SectionBuilder):
    """`build_report` a section at a time."""

    def __init__(
        self,
        judgments: pd.DataFrame,
        sections: Sequence[str] | None = None,
        *,
        seed: int = 0,
        consistency_permutations: int = 1000,
        concordance_permutations: int = 500,
        bootstraps: int = BOOTSTRAPS,
        compares: str = "",
        background: pd.DataFrame | None = None,
    ) -> None:
        if compares not in ("", *COMPARES):
            raise ValueError(f"compares is {compares!r}; use {', '.join(COMPARES)}.")
        repeats = consistency_permutations, concordance_permutations, bootstraps
        super().__init__(compares, sections, Settings((), int(seed), *map(int, repeats)))
        if min(repeats) < 1:
            raise ValueError("The number of permutations or bootstrap samples must be at least 1.")

        self._frame, self._warnings = prepare(judgments)
        self._warnings += copy_warnings(self._frame)
        self._ranked = for_ranking(self._frame)
        self._fixed = self._ranked[self._ranked["pair_type"] != "adaptive"]
        self._extent, self._background = Extent.of(self._frame), background
        self._compares = compares or _question_of(self._frame, self._extent)
        self._choose(sections)
        self._warnings += self._left_out({self.specs[key].pairs for key in self.settings.sections})

    def _counts(self) -> tuple[int, int, int]:
        frame = self._frame
        return len(frame), frame["annotator"].nunique(), frame["claim"].nunique()

    @cached_property
    def _fits(self) -> dict[str, Fit]:
        return fit_each_kpi(self._ranked)

    def _data_for(self, spec: SectionSpec) -> StudyData:
        judgments = {"all": self._frame, "ranking": self._ranked, "fixed": self._fixed}[spec.pairs]
        return StudyData(
            judgments,
            self.settings,
            self._extent,
            lambda: self._fits,
            self._compares,
            self._background,
        )

    def _suits(self, spec: SectionSpec) -> bool:
        if self._frame.empty:
            return spec.essential
        only_validation = self._extent.validation_judgments == len(self._frame)
        applies = spec.pairs == "all" or spec.on_validation_pairs or not only_validation
        return applies and spec.suits(self._data_for(spec))

    def _left_out(self, pairs: set[str]) -> list[str]:
        """`pairs` are the kinds that the report's sections read."""
        warnings = []
        if self._frame.empty:
            warnings.append("There are no judgments to analyse.")
        if (validating := len(self._frame) - len(self._ranked)) and pairs - {"all"}:
            warnings.append(
                f"Counted in validation only: {count(validating, 'judgment')} of high- "
                "and low-difference pairs, which were picked to be easy or hard."
            )
        if (adaptive := len(self._ranked) - len(self._fixed)) and "fixed" in pairs:
            nouns = [s.noun or s.key for s in section_specs().values() if s.pairs == "fixed"]
            warnings.append(
                f"Left out of {listed(nouns)}: {count(adaptive, 'judgment')} of adaptive pairs. "
                "They depend on earlier answers, so shuffling gives no baseline."
            )
        return warnings


def _question_of(frame: pd.DataFrame, extent: Extent) -> str:
    """Where nobody said: systems, if most texts have a condition and no other label."""
    other_aim = max(extent.techniques, extent.styles) > 1 or extent.validation_judgments
    return SYSTEMS if extent.conditions and not other_aim and named(frame).mean() >= 0.5 else ""
