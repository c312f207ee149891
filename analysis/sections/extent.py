"""The size of a study as it was judged, which can differ from what was planned."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analysis.judgments import (
    CONDITION_COLUMNS,
    VALIDATION_PAIR_TYPES,
    annotator_numbers,
    pair_numbers,
    texts_of,
    tied,
)
from analysis.ranking.systems.votes import between_conditions


@dataclass(frozen=True)
class Extent:
    texts: int = 0
    techniques: int = 0
    styles: int = 0
    pairs: int = 0
    adaptive_judgments: int = 0
    # Of high- and low-difference pairs; and of those high ones that count in no accuracy.
    validation_judgments: int = 0
    unscored_judgments: int = 0
    # The least and the most.
    annotators_per_pair: tuple[int, int] = (0, 0)
    pairs_per_annotator: tuple[int, int] = (0, 0)
    claims_per_annotator: tuple[int, int] = (0, 0)
    ties: int = 0
    # Those that met another.
    conditions: int = 0
    # Of high-difference pairs whose prompt a refinement left as it was.
    unchanged_judgments: int = 0

    @classmethod
    def of(cls, judgments: pd.DataFrame) -> Self:
        """From prepared judgments."""
        if judgments.empty:
            return cls()
        texts = texts_of(judgments)
        annotator = annotator_numbers(judgments)
        n = annotator.max() + 1
        showings = np.unique(pair_numbers(judgments) * n + annotator)
        judges, workloads = map(np.bincount, np.divmod(showings, n))
        pair_type, gold, unchanged = (
            judgments[column].to_numpy() for column in ("pair_type", "gold", "unchanged_prompt")
        )
        claims = judgments.groupby("annotator", observed=True)["claim"].nunique()
        between = between_conditions(judgments)
        met = pd.concat([judgments.loc[between, side] for side in CONDITION_COLUMNS])
        return cls(
            texts=len(texts),
            techniques=len(set(texts["technique"]) - {""}),
            styles=len(set(texts["style"]) - {""}),
            pairs=len(judges),
            adaptive_judgments=int((pair_type == "adaptive").sum()),
            validation_judgments=int(np.isin(pair_type, VALIDATION_PAIR_TYPES).sum()),
            unscored_judgments=int(((pair_type == "high") & (unchanged | (gold == ""))).sum()),
            annotators_per_pair=(int(judges.min()), int(judges.max())),
            pairs_per_annotator=(int(workloads.min()), int(workloads.max())),
            claims_per_annotator=(int(claims.min()), int(claims.max())),
            ties=int(tied(judgments).sum()),
            conditions=met.nunique(),
            unchanged_judgments=int(((pair_type == "high") & unchanged).sum()),
        )
