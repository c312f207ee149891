"""A study's report: judgments in, labelled tables out, as JSON or as a document."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from analysis.concordance import concordance
from analysis.consistency import consistency
from analysis.document import Document
from analysis.judgments import VALIDATION_PAIR_TYPES, prepare
from analysis.phrases import count
from analysis.rankings import JSON_COLUMNS, rankings
from analysis.results import Result
from analysis.validation import validation

SECTIONS: tuple[str, ...] = ("consistency", "concordance", "rankings", "validation")


@dataclass(frozen=True)
class Settings:
    sections: tuple[str, ...]
    seed: int
    consistency_permutations: int
    concordance_permutations: int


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

    def to_dict(self) -> dict[str, Any]:
        """Plain values that are valid in strict JSON: None, never NaN."""
        tables = {key: t for key, t in vars(self).items() if isinstance(t, pd.DataFrame)}
        if self.rankings is not None:
            tables["rankings"] = self.rankings[list(JSON_COLUMNS)]
        return {
            **{
                key: table.astype(object).where(table.notna(), None).to_dict("records")
                for key, table in tables.items()
            },
            "warnings": list(self.warnings),
            "settings": {**asdict(self.settings), "sections": list(self.settings.sections)},
        }

    def to_document(
        self, kpi_names: Mapping[str, str], wording: Mapping[tuple[str, str], str]
    ) -> Document:
        """`kpi_names` gives KPIs their names and order; `wording` is by (claim, text id)."""
        # Drawing loads matplotlib, which a JSON report has no use for.
        from analysis.presentation.assemble import report_document

        return report_document(self, kpi_names, wording)


def build_report(
    judgments: pd.DataFrame,
    sections: Sequence[str] | None = None,
    *,
    seed: int = 0,
    consistency_permutations: int = 1000,
    concordance_permutations: int = 500,
) -> Report:
    """Compute the named sections, or those that fit the data. Row order changes nothing."""
    if isinstance(sections, str):
        raise ValueError(f"sections must be a list of names, such as [{sections!r}].")
    if unknown := [repr(name) for name in sections or () if name not in SECTIONS]:
        raise ValueError(f"Unknown section {', '.join(unknown)}; use {', '.join(SECTIONS)}.")
    if min(consistency_permutations, concordance_permutations) < 1:
        raise ValueError("The number of permutations must be at least 1.")

    frame, warnings = prepare(judgments)
    wanted = _fitting_sections(frame) if sections is None else sections
    chosen = tuple(name for name in SECTIONS if name in wanted)
    if frame.empty:
        warnings.append("There are no judgments to analyse.")
    ranked = _for_ranking(frame)
    if len(ranked) < len(frame) and set(chosen) - {"validation"}:
        warnings.append(
            f"Counted in validation only: {count(len(frame) - len(ranked), 'judgment')} of high- "
            "and low-difference pairs, which were picked to be easy or hard."
        )
    fixed = ranked[ranked["pair_type"] != "adaptive"]
    if (adaptive := len(ranked) - len(fixed)) and {"consistency", "concordance"} & set(chosen):
        warnings.append(
            f"Left out of consistency and concordance: {count(adaptive, 'judgment')} of adaptive "
            "pairs. They depend on earlier answers, so shuffling gives no baseline."
        )

    results: list[Result] = []
    if "consistency" in chosen:
        results.append(consistency(fixed, seed=seed, permutations=consistency_permutations))
    if "concordance" in chosen:
        results.append(concordance(fixed, seed=seed, permutations=concordance_permutations))
    if "rankings" in chosen:
        results.append(rankings(ranked))
    if "validation" in chosen:
        results.append(validation(frame))
    return Report(
        settings=Settings(
            chosen, int(seed), int(consistency_permutations), int(concordance_permutations)
        ),
        warnings=(*warnings, *(line for result in results for line in result.warnings)),
        n_judgments=len(frame),
        n_annotators=frame["annotator"].nunique(),
        n_claims=frame["claim"].nunique(),
        **{key: table for result in results for key, table in result.tables.items()},
    )


def _for_ranking(frame: pd.DataFrame) -> pd.DataFrame:
    """All but the validation pairs, unless the study has no others."""
    others = frame[~frame["pair_type"].isin(VALIDATION_PAIR_TYPES)]
    return frame if others.empty else others


def _fitting_sections(frame: pd.DataFrame) -> list[str]:
    validating = frame["pair_type"].isin(VALIDATION_PAIR_TYPES)
    sections = ["validation"] if validating.any() else []
    if frame.empty or not validating.all():
        sections += ["consistency", "concordance", "rankings"]
    return sections
