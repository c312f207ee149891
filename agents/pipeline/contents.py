"""What topics hold, read in the same few queries however many topics there are."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from agents.models import Panel, PostSet, Run
from agents.runs.jobs import JOBS
from agents.runs.stages import StageSpec, TopicContents
from annotation.allocation.material import APPROVED, replies
from annotation.models import Assignment, Claim, Participant, Study, Topic


def contents_of(topics: Sequence[Topic]) -> list[TopicContents]:
    held = {topic.pk: TopicContents(topic) for topic in topics}
    claims = Claim.objects.filter(topic__in=held).exclude(text="")
    for topic_id, total in claims.values_list("topic").annotate(Count("pk")):
        held[topic_id].claims = total
    texts = replies().filter(claim__topic__in=held, drafted_for=None).worded()
    conditions = Count("condition", distinct=True, filter=~Q(condition=""))
    by_status = texts.values_list("claim__topic", "status").annotate(Count("pk"), named=conditions)
    for topic_id, status, total, named in by_status:
        held[topic_id].texts[status] = total
        if status == APPROVED:
            held[topic_id].conditions = named
    panels = Panel.objects.annotate(
        size=Count("personas"), testable=Count("personas", filter=~Q(personas__held_out_posts=[]))
    )
    answers = Assignment.objects.counted().filter(participant=OuterRef("pk"))
    counted = Participant.objects.filter(Exists(answers), study=OuterRef("pk"))
    lists: dict[str, QuerySet[Any]] = {
        "runs": _runs(),
        "studies": Study.objects.defer("refit").annotate(answered=Exists(counted)),
        "panels": panels.filter(size__gt=0).order_by("pk"),
        "post_sets": PostSet.objects.all(),
    }
    for name, rows in lists.items():
        for row in rows.filter(topic__in=held):
            getattr(held[row.topic_id], name).append(row)
    return list(held.values())


def stage_specs() -> list[StageSpec]:
    specs = (spec for job in JOBS.values() for spec in job.stages)
    return sorted(specs, key=lambda spec: spec.place)


def _runs() -> QuerySet[Run]:
    big = [f"{of}{name}" for of in ("", "parent__") for name in ("inputs", "results")]
    runs = Run.objects.select_related("parent__parent").defer(*big)
    for spec in stage_specs():
        runs = runs.annotate(**spec.annotations)
    return runs
