"""Which annotators of an earlier study are worth inviting again."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from annotation.models import Study
from annotation.monitoring import Standing, standings
from annotation.reports import study_report


@dataclass(frozen=True)
class Candidate:
    standing: Standing
    # Means over claims and KPIs. None where the study cannot tell.
    r: float | None
    chance_r: float | None


def by_consistency(study: Study) -> list[Candidate]:
    """Those who judged and are not excluded, the furthest above chance first."""
    scores = defaultdict(list)
    for row in study_report(study, ["consistency"]).to_dict()["consistency"]:
        if row["r"] is not None and row["chance_r"] is not None:
            scores[row["annotator"]].append((row["r"], row["chance_r"]))
    candidates = []
    for standing in standings(study):
        if standing.done and not standing.participant.excluded:
            own = scores[standing.participant.pseudonym]
            r, chance = map(fmean, zip(*own, strict=True)) if own else (None, None)
            candidates.append(Candidate(standing, r, chance))
    return sorted(candidates, key=lambda one: (one.r is None, (one.chance_r or 0) - (one.r or 0)))
