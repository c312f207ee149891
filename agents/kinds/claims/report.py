"""What a claim extraction found.

Posts and their keywords, which can be names, are for the review page alone.
"""

from collections.abc import Iterator
from typing import Any

from agents.kinds.claims.inputs import ExtractionInputs
from agents.kinds.claims.launch import different_posts
from agents.kinds.claims.review import status_of
from agents.models import Cluster, ClusterMap, Run
from agents.runs.jobs import Report
from analysis.document import Document, Figure, Section
from analysis.phrases import count, percent, some_of
from analysis.posts.cluster_settings import MOST_FITTED
from analysis.rendering import tabulating as t

CLUSTER_COLUMNS = (
    "cluster",
    "size",
    "size_with_merged",
    "draft",
    "support",
    "typical_posts",
    "wording",
    "status",
    "merged_into",
    "claim",
)
POST_COLUMNS = ("cluster", "text")


def cluster_rows(run: Run) -> list[dict[str, Any]]:
    clusters = run.clusters.select_related("claim", "merged_into").prefetch_related("merged")
    return [
        {
            "cluster": cluster.number,
            "size": cluster.size,
            "size_with_merged": None
            if cluster.merged_into
            else cluster.size + sum(other.size for other in cluster.merged.all()),
            "draft": cluster.draft,
            "support": cluster.support,
            "typical_posts": len(cluster.typical_places),
            "wording": cluster.claim.text if cluster.claim else cluster.wording,
            "status": str(status_of(cluster)),
            "merged_into": cluster.merged_into and cluster.merged_into.number,
            "claim": cluster.claim and cluster.claim.key,
        }
        for cluster in clusters
    ]


def post_rows(run: Run) -> Iterator[dict[str, Any]]:
    labels = ClusterMap.objects.filter(run=run).values_list("labels", flat=True).first()
    if labels:
        for place, text in different_posts(run).values_list("place", "text").iterator():
            yield {"cluster": labels[place] or None, "text": text}


def report(run: Run) -> Report:
    rows = cluster_rows(run)
    inputs = ExtractionInputs.of(run)
    clustered = ClusterMap.objects.filter(run=run).exists()
    outside = inputs.different - sum(row["size"] for row in rows) if clustered else None
    warnings = _warnings(run, rows) if clustered else ["The posts are not clustered yet."]
    return {
        "posts": inputs.posts,
        "different": inputs.different,
        "min_size": inputs.min_size,
        "join_from": inputs.join_from,
        "most_claims": inputs.most_claims,
        "embedding_model": inputs.embedding_model,
        "unclustered": outside,
        "clusters": rows,
        "warnings": warnings,
    }


def map_figure(run: Run) -> Figure | None:
    from analysis.rendering.run_figures import cluster_map

    points = ClusterMap.objects.filter(run=run).values_list("points", flat=True).first()
    if not points:
        return None
    return Figure(
        cluster_map(points),
        f"{count(len(points), 'post')}, laid out by t-SNE and numbered by cluster. Grey posts are "
        "in none. Posts that lie close are alike; longer distances mean little.",
    )


def document(run: Run, report: Report) -> Document:
    if report["unclustered"] is None:
        return Document((), (), ())
    rows, different = report["clusters"], report["different"]
    summary = [
        f"Found: {count(len(rows), 'cluster')} among {count(different, 'different post')}, of "
        f"{report['posts']:,} in the file. Of the different posts, "
        f"{percent(report['unclustered'] / different)} are in no cluster."
    ]
    if rows:
        accepted, undecided = (
            len(t.where(rows, status=status))
            for status in (Cluster.Status.ACCEPTED, Cluster.Status.UNDECIDED)
        )
        summary.append(
            f"Accepted as claims: {accepted}. Undecided: {undecided}. A cluster shows that posts "
            "are alike, and not that what they say is false."
        )
    table = t.table(
        "Clusters",
        rows,
        t.whole("Cluster", "cluster"),
        t.whole("Posts", "size"),
        t.text("Claim", "wording"),
        ("Decision", _decision, False),
    )
    figures = tuple(filter(None, [map_figure(run)]))
    section = Section("clusters", "Clusters", (), figures, (table,) if rows else ())
    return Document(tuple(summary), (), (section,))


def _decision(row: t.Row) -> str:
    if row["claim"]:
        return f"Claim {row['claim']}"
    return f"Merged into {row['merged_into']}" if row["merged_into"] else row["status"].capitalize()


def _warnings(run: Run, rows: list[dict[str, Any]]) -> list[str]:
    inputs, warnings = ExtractionInputs.of(run), []
    if not rows:
        warnings.append(
            f"No {inputs.min_size:,} posts stand apart from the rest as a group. They may all "
            "make one claim, or share none. Try a smaller cluster size, or more posts."
        )
    if inputs.different > MOST_FITTED:
        warnings.append(
            f"Clusters were found in a random {MOST_FITTED:,} of the posts. Each of the others "
            "joined the cluster of the nearest of those, if it lay close enough."
        )
    if (undrafted := len(rows) - inputs.most_claims) > 0:
        warnings.append(
            f"Claims are drafted for the {count(inputs.most_claims, 'largest cluster')}. You can "
            f"write those of the other {undrafted} yourself."
        )
    failed = run.clusters.filter(asked=True, draft="").values_list("number", flat=True)
    doubtful = [
        row["cluster"]
        for row in rows
        if row["support"] is not None and 2 * row["support"] < row["typical_posts"]
    ]
    for numbers, message in (
        (list(failed), "The model gave no usable draft"),
        (doubtful, "By the model's own count, under half the typical posts make the drafted claim"),
    ):
        if numbers:
            warnings.append(f"{message}: {some_of([f'cluster {n}' for n in numbers], 8)}.")
    return warnings
