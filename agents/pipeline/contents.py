"""What topics hold, read in the same few queries however many topics there are."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, When

from agents.models import Panel, PostSet, Run
from agents.pipeline.scale_stages import SCALE_STAGES
from agents.runs.jobs import JOBS
from agents.runs.stages import StageSpec, TopicContents
from annotation.allocation.material import APPROVED, replies
from annotation.models import Assignment, Claim, Participant, Rating, Response, Study, Topic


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
    lists: dict[str, QuerySet[Any]] = {
        "runs": _runs(),
        "panels": panels.filter(size__gt=0).order_by("pk"),
        "post_sets": PostSet.objects.all(),
    }
    for name, rows in lists.items():
        for row in rows.filter(topic__in=held):
            getattr(held[row.topic_id], name).append(row)
    for study in _studies().filter(topic__in=held):
        own = held[study.topic_id]
        on_scales = own.experiments if study.is_experiment else own.rating_studies
        (on_scales if study.uses_scales else own.studies).append(study)
    return list(held.values())


def stage_specs() -> list[StageSpec]:
    specs = (spec for job in JOBS.values() for spec in job.stages)
    return sorted((*specs, *SCALE_STAGES), key=lambda spec: spec.place)


def _studies() -> QuerySet[Study]:
    def anyone_gave(answers: QuerySet[Any]) -> Exists:
        own = answers.filter(participant=OuterRef("pk"))
        return Exists(Participant.objects.filter(Exists(own), study=OuterRef("pk")))

    answered = Case(
        When(
            compares=Study.Compares.BELIEF, then=anyone_gave(Response.objects.exclude(after=None))
        ),
        When(compares=Study.Compares.RATINGS, then=anyone_gave(Rating.objects.counted())),
        default=anyone_gave(Assignment.objects.counted()),
    )
    return Study.objects.defer("refit").annotate(answered=answered)


def _runs() -> QuerySet[Run]:
    big = [f"{of}{name}" for of in ("", "parent__") for name in ("inputs", "results")]
    runs = Run.objects.select_related("parent__parent").defer(*big)
    for spec in stage_specs():
        runs = runs.annotate(**spec.annotations)
    return runs
