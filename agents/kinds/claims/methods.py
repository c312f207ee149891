"""A claim extraction's sentences of the methods paragraph."""

from collections.abc import Iterator

from agents.kinds.claims.inputs import ExtractionInputs
from agents.models import Cluster, Run
from agents.runs.jobs import Report
from agents.runs.reports.methods import PAPER, POSTS_GAP
from analysis.phrases import count
from analysis.posts.cluster_settings import DIMENSIONS, MOST_FITTED, TYPICAL_POSTS
from analysis.rendering import tabulating as t


def methods(run: Run, report: Report) -> Iterator[str]:
    inputs, rows = ExtractionInputs.of(run), report["clusters"]
    yield (
        f"Following {PAPER}, we extracted claims from {count(inputs.posts, 'post')}, of which "
        f"{inputs.different:,} remained after cleaning and the removal of repeats. Those were "
        f"embedded with {inputs.embedding_model}, reduced to at most {DIMENSIONS} dimensions by "
        f"PCA, and clustered by HDBSCAN with a least size of {inputs.min_size:,}."
    )
    if inputs.different > MOST_FITTED:
        yield (
            f"HDBSCAN saw a random {MOST_FITTED:,} of them, with the least size scaled to match. "
            "Each other post joined the cluster of the nearest of those, if it lay close enough."
        )
    if inputs.join_from < 1:
        yield f"Clusters were joined where their centres' cosine was over {inputs.join_from:g}."
    if report["unclustered"] is not None:
        outside = count(report["unclustered"], "post")
        yield f"That gave {count(len(rows), 'cluster')}, and left {outside} in none."
    if rows:
        yield from _drafts(rows)
    yield POSTS_GAP


def _drafts(rows: list[t.Row]) -> Iterator[str]:
    drafted = sum(bool(row["draft"]) for row in rows)
    yield (
        f"A model drafted a claim for {count(drafted, 'cluster')}, each from up to {TYPICAL_POSTS} "
        "posts nearest its centre."
    )
    by_status = {status: t.where(rows, status=status) for status in Cluster.Status}
    accepted = by_status[Cluster.Status.ACCEPTED]
    own = sum(row["wording"] != row["draft"] for row in accepted)
    yield (
        f"We accepted {count(len(accepted), 'claim')} ({own:,} in our own wording), merged "
        f"{count(len(by_status[Cluster.Status.MERGED]), 'cluster')} into others, and rejected "
        f"{len(by_status[Cluster.Status.REJECTED]):,}."
    )
    if undecided := by_status[Cluster.Status.UNDECIDED]:
        yield f"[Not yet reviewed: {count(len(undecided), 'cluster')}.]"
