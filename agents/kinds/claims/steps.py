"""A claim extraction's steps: embed in batches, cluster, then draft."""

from typing import TYPE_CHECKING

from django.db.models import Sum

from agents.kinds.claims.embedding import embed
from agents.kinds.claims.inputs import ExtractionInputs
from agents.kinds.claims.launch import different_posts, typical_posts
from agents.kinds.claims.roles import DRAFTER, draft_question
from agents.material.posts.cleaning import content
from agents.models import Cluster, ClusterMap, Run
from agents.roles.crew import Crew, Stalled, scope_of
from agents.runs import stalls
from agents.runs.lease import Lease
from agents.runs.stalls import Item
from analysis.phrases import count
from annotation.errors import InputError

if TYPE_CHECKING:
    import numpy as np

EMBEDDED_A_STEP = 2000
DRAFTING = "drafts"


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    if not different_posts(run).exists():
        raise InputError("The posts that this run was reading have been deleted. Cancel the run.")
    if _is_clustered(run):
        _draft(run, crew, lease)
        return False
    if (done := _embedded(run)) < ExtractionInputs.of(run).different:
        _embed(run, done, lease)
    else:
        _cluster(run, lease)
    return True


def keep_paid(run: Run, crew: Crew, lease: Lease) -> None:
    if different_posts(run).exists():
        _write_drafts(run, crew, lease, _undrafted(run))
    elif run.calls.exists() and _undrafted(run):
        raise InputError("The posts that they were drafted from have been deleted.")


def progress(run: Run) -> tuple[int, int]:
    batches = -(-ExtractionInputs.of(run).different // EMBEDDED_A_STEP)
    if run.status == Run.Status.DONE:
        return batches + 2, batches + 2
    return batches + 1 if _is_clustered(run) else run.embedded_batches.count(), batches + 2


def _is_clustered(run: Run) -> bool:
    return ClusterMap.objects.filter(run=run).exists()


def _embedded(run: Run) -> int:
    return run.embedded_batches.aggregate(posts=Sum("size", default=0))["posts"]


def _embed(run: Run, first_place: int, lease: Lease) -> None:
    posts = different_posts(run).filter(place__gte=first_place)[:EMBEDDED_A_STEP]
    texts = [content(text) for text in posts.values_list("text", flat=True)]
    vectors = embed(ExtractionInputs.of(run).embedding_model, texts).astype("<f4")
    with lease.fenced():
        run.embedded_batches.create(
            first_place=first_place, size=len(texts), vectors=vectors.tobytes()
        )


def _embeddings(run: Run) -> "np.ndarray":
    import numpy as np

    batches = run.embedded_batches.values_list("vectors", "size").iterator(chunk_size=4)
    return np.vstack([np.frombuffer(vectors, "<f4").reshape(size, -1) for vectors, size in batches])


def _cluster(run: Run, lease: Lease) -> None:
    import numpy as np

    from analysis.posts.clustering import cluster, keywords

    inputs = ExtractionInputs.of(run)
    found = cluster(_embeddings(run), inputs.min_size, run.seed, inputs.join_from)
    texts = [content(text) for text in different_posts(run).values_list("text", flat=True)]
    described = zip(
        np.bincount(found.labels)[1:].tolist(),
        keywords(texts, found.labels),
        found.typical,
        strict=True,
    )
    points = [
        [round(float(x), 2), round(float(y), 2), int(found.labels[post])]
        for post, (x, y) in zip(found.mapped, found.places, strict=True)
    ]
    with lease.fenced():
        Cluster.objects.bulk_create(
            Cluster(run=run, number=number, size=size, keywords=words, typical_places=places)
            for number, (size, words, places) in enumerate(described, start=1)
        )
        ClusterMap.objects.create(run=run, labels=found.labels.tolist(), points=points)
        run.embedded_batches.all().delete()


def _draft(run: Run, crew: Crew, lease: Lease) -> None:
    aside = stalls.aside(run)
    clusters = [cluster for cluster in _undrafted(run) if _item(cluster).key not in aside]
    stalled = _write_drafts(run, crew, lease, clusters)
    stalls.set_aside(run, lease, [(_item(cluster), stall) for cluster, stall in stalled])


def _undrafted(run: Run) -> list[Cluster]:
    return list(run.clusters.filter(number__lte=ExtractionInputs.of(run).most_claims, asked=False))


def _item(cluster: Cluster) -> Item:
    """By its number, since its keywords can be names."""
    subject = f"Cluster {cluster.number} ({count(cluster.size, 'post')})"
    return Item(f"cluster-{cluster.number}", subject, "the draft of its claim")


def _write_drafts(
    run: Run, crew: Crew, lease: Lease, clusters: list[Cluster]
) -> list[tuple[Cluster, Stalled]]:
    subject, posts = ExtractionInputs.of(run).subject, typical_posts(run, clusters)

    def ask(cluster: Cluster) -> tuple[str, int]:
        question = draft_question(crew, subject, posts[cluster.number])
        if draft := crew.ask(question, DRAFTING, _item(cluster).key):
            return draft
        raise Stalled(scope_of(DRAFTING, DRAFTER.name), "The model drafted no usable claim.")

    drafted, stalled = stalls.try_each(crew, ask, clusters)
    with lease.fenced():
        for cluster, (draft, support) in drafted:
            row = run.clusters.filter(pk=cluster.pk)
            row.update(asked=True, draft=draft, support=support)
            # A draft that lands after a cancel must not replace what a researcher has typed.
            row.filter(wording="").update(wording=draft)
    return stalled
