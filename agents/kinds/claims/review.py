"""A researcher's decisions on drafted claims. Only an accepted one becomes a claim of the topic."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction

from agents.kinds.claims.launch import KIND
from agents.models import Cluster, Run
from annotation.errors import InputError
from annotation.models import Claim, Theme, Topic
from annotation.naming import unused_keys
from annotation.tables.ids import loose

Status = Cluster.Status
# A cancelled run keeps the drafts that it has paid for.
REVIEWABLE = (Run.Status.DONE, Run.Status.CANCELLED)


@dataclass(frozen=True)
class Decision:
    # None leaves each as it is.
    status: str | None = None
    wording: str | None = None
    # The number of the cluster that a merged one joins.
    into: int | None = None
    theme: Theme | None = None


def is_settled(cluster: Cluster) -> bool:
    """Its claim is in the topic, and is edited or deleted there."""
    return cluster.claim_id is not None


def status_of(cluster: Cluster) -> str:
    """An accepted cluster whose claim has been deleted is open again."""
    reopened = cluster.status == Status.ACCEPTED and not is_settled(cluster)
    return Status.UNDECIDED if reopened else cluster.status


@transaction.atomic
def decide(run: Run, decisions: Mapping[int, Decision]) -> list[Claim]:
    """Apply decisions, by cluster number, all or nothing. Returns the claims that are new."""
    if run.kind != KIND or run.status not in REVIEWABLE:
        raise InputError(f"Run {run.pk} is not a claim extraction that is done.")
    # The lock keeps a second click from adding the claims twice.
    topic = Topic.objects.select_for_update().get(pk=run.topic_id)
    clusters = {cluster.number: cluster for cluster in run.clusters.select_related("claim")}
    for number, decision in decisions.items():
        for named in (number, decision.into):
            if named is not None and named not in clusters:
                raise InputError(f"Run {run.pk} has no cluster {named}.")
        _record(clusters[number], decision, clusters)
    _follow_merges(list(clusters.values()))

    known = {loose(claim.text): claim for claim in topic.claims.all()}
    keys = unused_keys(topic.claims.values_list("key", flat=True))
    added = []
    for number, decision in sorted(decisions.items()):
        cluster = clusters[number]
        if decision.status == Status.ACCEPTED and not is_settled(cluster):
            if (name := loose(cluster.wording)) not in known:
                known[name] = topic.claims.create(
                    key=next(keys), text=cluster.wording, theme=decision.theme
                )
                added.append(known[name])
            cluster.claim = known[name]
    Cluster.objects.bulk_update(clusters.values(), ["status", "wording", "merged_into", "claim"])
    return added


def _record(cluster: Cluster, decision: Decision, clusters: Mapping[int, Cluster]) -> None:
    status = decision.status or status_of(cluster)
    wording = cluster.wording if decision.wording is None else " ".join(decision.wording.split())
    if cluster.claim is not None:
        if (status, wording) != (Status.ACCEPTED, cluster.wording):
            raise InputError(
                f"{cluster} is already claim {cluster.claim.key}. Edit or delete it under Claims."
            )
        return
    if status == Status.ACCEPTED and not wording:
        raise InputError(f"{cluster} has no wording to accept. Write its claim first.")
    cluster.status, cluster.wording = status, wording
    if status != Status.MERGED:
        cluster.merged_into = None
    elif decision.into is not None:
        cluster.merged_into = clusters[decision.into]


def _follow_merges(clusters: list[Cluster]) -> None:
    """Point each merged cluster at the end of its chain."""
    by_id = {cluster.pk: cluster for cluster in clusters}
    for cluster in clusters:
        end, passed = cluster, set()
        while end.status == Status.MERGED:
            if end.pk in passed or end.merged_into_id is None:
                raise InputError(f"{cluster} is merged into itself, or in a circle. Keep one.")
            passed.add(end.pk)
            end = by_id[end.merged_into_id]
        if end is not cluster and end.status == Status.REJECTED:
            raise InputError(f"{cluster} is merged into cluster {end.number}, which is rejected.")
        cluster.merged_into = None if end is cluster else end
