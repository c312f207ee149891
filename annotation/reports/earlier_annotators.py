"""Which annotators of an earlier study are worth inviting again."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from annotation.errors import Crowded
from annotation.models import Study
from annotation.reports.downloads import as_of
from annotation.reports.kept_files.values import Computed
from annotation.reports.store import Store
from annotation.reports.study_report import MAX_QUICK_JUDGMENTS, has_at_most, study_report
from annotation.reports.version import version_of
from annotation.studies.monitoring import AnnotatorProgress, progress_of

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Candidate:
    progress: AnnotatorProgress
    # Means over claims and KPIs. None where the study cannot tell.
    r: float | None
    chance_r: float | None


def consistency_source(study: Study) -> "tuple[pd.DataFrame | None, str]":
    """Its consistency table, and for a large study the time of the stored report that gave it."""
    if has_at_most(study, MAX_QUICK_JUDGMENTS):
        with suppress(Crowded):
            return Computed(_consistency, version_of, (study.pk,), study.pk).wait(), ""
    stored = Store(study.pk).load()
    return (stored.report.consistency, as_of(stored)) if stored else (None, "")


def _consistency(study_id: int) -> "pd.DataFrame | None":
    return study_report(Study.objects.get(pk=study_id), ["consistency"]).consistency


def ranked_by(study: Study, consistency: "pd.DataFrame | None") -> list[Candidate]:
    """Those who judged and are not excluded, the furthest above chance first."""
    scores = defaultdict(list)
    if consistency is not None:
        known = consistency[["annotator", "r", "chance_r"]].dropna()
        for annotator, *figures in known.itertuples(index=False):
            scores[annotator].append(figures)
    candidates = []
    for progress in progress_of(study, repeats=False):
        if progress.done and progress.participant.counts:
            own = scores[progress.participant.pseudonym]
            r, chance = map(fmean, zip(*own, strict=True)) if own else (None, None)
            candidates.append(Candidate(progress, r, chance))
    return sorted(candidates, key=lambda one: (one.r is None, (one.chance_r or 0) - (one.r or 0)))
