"""What topics hold, read in the same few queries however many topics there are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Case, Count, Exists, F, JSONField, OuterRef, Q, When

from agents.models import Cluster, Panel, PostSet, Run
from annotation.allocation.material import replies
from annotation.models import Assignment, Claim, Participant, Study, Topic


@dataclass
class TopicContents:
    topic: Topic
    claims: int = 0
    # By status. Those written for one study are left out.
    texts: Counter[str] = field(default_factory=Counter)
    # The latest first, each with `undecided` and `decided` (it has such clusters), and a safety
    # run with its `classifiers`.
    runs: list[Any] = field(default_factory=list)
    # Each with `answered`: it has answers that count.
    studies: list[Any] = field(default_factory=list)
    # Those with personas, each with `size` and `testable` (the personas with held-out posts).
    panels: list[Any] = field(default_factory=list)
    post_sets: list[PostSet] = field(default_factory=list)


def contents_of(topics: Sequence[Topic]) -> list[TopicContents]:
    held = {topic.pk: TopicContents(topic) for topic in topics}
    claims = Claim.objects.filter(topic__in=held).exclude(text="")
    for topic_id, total in claims.values_list("topic").annotate(Count("pk")):
        held[topic_id].claims = total
    texts = replies().filter(claim__topic__in=held, drafted_for=None)
    for topic_id, status, total in texts.values_list("claim__topic", "status").annotate(
        Count("pk")
    ):
        held[topic_id].texts[status] = total
    panels = Panel.objects.annotate(
        size=Count("personas"), testable=Count("personas", filter=~Q(personas__held_out_posts=[]))
    )
    answers = Assignment.objects.counted().filter(participant=OuterRef("pk"))
    counted = Participant.objects.filter(Exists(answers), study=OuterRef("pk"))
    lists = {
        "runs": _runs(),
        "studies": Study.objects.defer("refit").annotate(answered=Exists(counted)),
        "panels": panels.filter(size__gt=0).order_by("pk"),
        "post_sets": PostSet.objects.all(),
    }
    for name, rows in lists.items():
        for row in rows.filter(topic__in=held):
            getattr(held[row.topic_id], name).append(row)
    return list(held.values())


def _runs() -> Any:
    big = [f"{of}{name}" for of in ("", "parent__") for name in ("inputs", "results")]
    clusters = Cluster.objects.filter(run=OuterRef("pk"))
    runs = Run.objects.select_related("parent__parent").defer(*big)
    return runs.annotate(
        undecided=Exists(clusters.filter(status=Cluster.Status.UNDECIDED)),
        decided=Exists(clusters.exclude(status=Cluster.Status.UNDECIDED)),
        classifiers=Case(
            When(kind="safety", then=F("inputs__classifiers")), output_field=JSONField()
        ),
    )
