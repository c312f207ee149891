"""The people's side of the report. It is read afresh each time, and never stored with a run."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet

from annotation.models import Assignment, Judgment, Study, Topic
from annotation.models.counting import LEFT_CHOSEN

# The ids of two texts, the lower first.
Texts = tuple[int, int]


def judged_studies(topic: Topic) -> QuerySet[Study]:
    judged = Assignment.objects.counted().filter(participant__study=OuterRef("pk"))
    return topic.studies.filter(Exists(judged))


def annotators_by_pair(study: Study) -> Counter[Texts]:
    """How many people judged each pair of texts. The study may ask it once for each KPI."""
    judged = Assignment.objects.counted().filter(participant__study=study)
    found: Counter[Texts] = Counter()
    for one, other, n in judged.values_list("pair__first", "pair__second").annotate(
        Count("participant", distinct=True)
    ):
        found[in_order(one, other)] += n
    return found


def choices_on(study: Study, pairs: Collection[Texts]) -> list[tuple[Any, ...]]:
    """Rows of annotator, KPI slug, left and right text ids, preference and pair type."""
    texts = {text for pair in pairs for text in pair}
    among = study.pairs.filter(first__in=texts, second__in=texts)
    wanted = [
        pk
        for pk, one, other in among.values_list("pk", "first", "second")
        if in_order(one, other) in pairs
    ]
    judgments = Judgment.objects.counted().filter(assignment__pair__in=wanted)
    return list(
        judgments.with_preference().values_list(
            "assignment__participant",
            "kpi__slug",
            "assignment__left",
            "assignment__right",
            "preference",
            "assignment__pair__pair_type",
        )
    )


def all_choices(study: Study) -> Iterator[tuple[Any, ...]]:
    """Annotator, claim, KPI slug, left and right ids, `left_chosen`, pair type and conditions."""
    judgments = Judgment.objects.counted().filter(assignment__participant__study=study)
    rows = judgments.with_preference().values_list(
        "preference",
        "assignment__participant",
        "assignment__pair__claim",
        "kpi__slug",
        "assignment__left",
        "assignment__right",
        "assignment__pair__pair_type",
        "assignment__left__condition",
        "assignment__right__condition",
    )
    return ((*row[:5], LEFT_CHOSEN[preference], *row[5:]) for preference, *row in rows.iterator())


def in_order(one: int, other: int) -> Texts:
    return min(one, other), max(one, other)
