"""A claim extraction's launch and steps: embed in batches, cluster, then draft."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from django.db.models import QuerySet, Sum

from agents.kinds.claims.drafter import CLAIM_WORDS, DRAFTER, POST_CHARACTERS, draft_question
from agents.kinds.claims.embedding import DEFAULT_MODEL, embed
from agents.material.posts.cleaning import content
from agents.models import Cluster, ClusterMap, Post, PostSet, Run
from agents.pretrained import resolved
from agents.roles.crew import Crew, Stalled, scope_of
from agents.runs.launch import Setup, launch
from agents.runs.lease import Lease
from agents.runs.workload import Demand, Workload, tokens_for, tokens_in
from analysis.posts.cluster_settings import (
    JOIN_FROM,
    TYPICAL_POSTS,
    check_min_size,
    default_min_size,
)
from annotation.errors import InputError

if TYPE_CHECKING:
    import numpy as np

KIND = "claims"
EMBEDDED_A_STEP = 2000
DRAFTING = "drafts"


@dataclass(frozen=True)
class Options:
    embedding_model: str = DEFAULT_MODEL
    # None chooses by the number of posts.
    min_size: int | None = None
    join_from: float = JOIN_FROM
    # Claims are drafted for the largest clusters alone.
    most_claims: int = 30


def launch_extraction(post_set: PostSet, setup: Setup, options: Options) -> Run:
    min_size = options.min_size
    if min_size is None:
        min_size = default_min_size(post_set.different)
    try:
        check_min_size(min_size, post_set.different)
    except ValueError as error:
        raise InputError(str(error)) from error
    if options.most_claims < 1 or not 0 < options.join_from <= 1:
        raise InputError("Ask for at least 1 claim, and a likeness above 0 and at most 1.")
    if not options.embedding_model.strip():
        raise InputError("Name an embedding model.")
    inputs = asdict(options) | {
        "embedding_model": resolved(options.embedding_model),
        "min_size": min_size,
        "post_set": post_set.pk,
        "post_set_name": post_set.name,
        "posts": post_set.size,
        "different": post_set.different,
        "subject": post_set.topic.name,
    }
    return launch(KIND, post_set.topic, setup, inputs)


def different_posts(run: Run) -> QuerySet[Post]:
    """Empty once their file has been deleted."""
    return Post.objects.filter(post_set=run.inputs["post_set"], place__isnull=False).order_by(
        "place"
    )


def typical_posts(run: Run, clusters: list[Cluster]) -> dict[int, list[str]]:
    """By the cluster's number."""
    places = [place for cluster in clusters for place in cluster.typical_places]
    texts = dict(different_posts(run).filter(place__in=places).values_list("place", "text"))
    return {
        cluster.number: [content(texts[place]) for place in cluster.typical_places if texts]
        for cluster in clusters
    }


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    if not different_posts(run).exists():
        raise InputError("The posts that this run was reading have been deleted. Cancel the run.")
    if _is_clustered(run):
        _draft(run, crew, lease)
        return False
    if (done := _embedded(run)) < run.inputs["different"]:
        _embed(run, done, lease)
    else:
        _cluster(run, lease)
    return True


def progress(run: Run) -> tuple[int, int]:
    batches = -(-run.inputs["different"] // EMBEDDED_A_STEP)
    if run.status == Run.Status.DONE:
        return batches + 2, batches + 2
    return batches + 1 if _is_clustered(run) else run.embedded_batches.count(), batches + 2


def estimate(run: Run) -> Workload:
    """The number of clusters is not known yet, so this is for the most that can be drafted."""
    inputs = run.inputs
    sample = different_posts(run).values_list("text", flat=True)[:200]
    a_post = tokens_in(*(text[:POST_CHARACTERS] for text in sample)) / max(len(sample), 1)
    prompt = tokens_in(*DRAFTER.templates.values()) + round(TYPICAL_POSTS * a_post)
    calls = min(inputs["most_claims"], inputs["different"] // inputs["min_size"])
    return Workload([Demand(DRAFTER.name, calls, prompt, tokens_for(CLAIM_WORDS))])


def _is_clustered(run: Run) -> bool:
    return ClusterMap.objects.filter(run=run).exists()


def _embedded(run: Run) -> int:
    return run.embedded_batches.aggregate(posts=Sum("size", default=0))["posts"]


def _embed(run: Run, first_place: int, lease: Lease) -> None:
    posts = different_posts(run).filter(place__gte=first_place)[:EMBEDDED_A_STEP]
    texts = [content(text) for text in posts.values_list("text", flat=True)]
    vectors = embed(run.inputs["embedding_model"], texts).astype("<f4")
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

    found = cluster(_embeddings(run), run.inputs["min_size"], run.seed, run.inputs["join_from"])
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
    clusters = list(run.clusters.filter(number__lte=run.inputs["most_claims"], asked=False))
    posts = typical_posts(run, clusters)

    def ask(cluster: Cluster) -> tuple[str, int] | None:
        question = draft_question(run.inputs["subject"], posts[cluster.number])
        return crew.ask(question, DRAFTING, f"cluster-{cluster.number}")

    drafts = crew.each(ask, clusters)
    # One refusal leaves a claim for the researcher to write. All of them is a fault to mend.
    if clusters and not any(drafts):
        raise Stalled(scope_of(DRAFTING, DRAFTER.name), "The model drafted no usable claim.")
    for cluster, draft in zip(clusters, drafts, strict=True):
        cluster.asked = True
        cluster.draft, cluster.support = draft or ("", None)
        cluster.wording = cluster.draft
    with lease.fenced():
        Cluster.objects.bulk_update(clusters, ["asked", "draft", "support", "wording"])
