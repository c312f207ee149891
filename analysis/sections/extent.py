"""The size of a study as it was judged, which can differ from what was planned."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from analysis.judgments import VALIDATION_PAIR_TYPES, pair_numbers, texts_of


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

    @classmethod
    def of(cls, judgments: pd.DataFrame) -> Self:
        """From prepared judgments."""
        if judgments.empty:
            return cls()
        texts = texts_of(judgments)
        seen = {"pair": pair_numbers(judgments), "annotator": judgments["annotator"].cat.codes}
        showings = pd.DataFrame(seen).drop_duplicates()
        judges, workloads = (showings[column].value_counts() for column in seen)
        high = judgments[judgments["pair_type"] == "high"]
        return cls(
            texts=len(texts),
            techniques=len(set(texts["technique"]) - {""}),
            styles=len(set(texts["style"]) - {""}),
            pairs=len(judges),
            adaptive_judgments=int((judgments["pair_type"] == "adaptive").sum()),
            validation_judgments=int(judgments["pair_type"].isin(VALIDATION_PAIR_TYPES).sum()),
            unscored_judgments=int((high["unchanged_prompt"] | (high["gold"] == "")).sum()),
            annotators_per_pair=(int(judges.min()), int(judges.max())),
            pairs_per_annotator=(int(workloads.min()), int(workloads.max())),
        )
