"""A drafted study's pairs, for the report of the run that made them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from agents.models import Run
from agents.runs.jobs import Export
from analysis.document import Table
from analysis.rendering import tabulating as t
from annotation.models import Pair

_SIDES = ("first", "second")
COLUMNS = (
    "claim",
    "kpi",
    "pair_type",
    "gold",
    "note",
    *(f"{side}{part}" for side in _SIDES for part in ("", "_condition", "_text")),
)


def pair_rows(run: Run) -> Iterator[dict[str, Any]]:
    pairs = Pair.objects.filter(study__runs=run, pair_type__in=[Pair.Type.HIGH, Pair.Type.LOW])
    for pair in pairs.select_related("claim", "kpi", "gold", *_SIDES).order_by("pk"):
        row = {
            "claim": pair.claim.key,
            "kpi": pair.kpi and pair.kpi.slug,
            "pair_type": pair.pair_type,
            "gold": pair.gold and pair.gold.key,
            "note": pair.note,
        }
        for side, text in zip(_SIDES, (pair.first, pair.second), strict=True):
            row |= {side: text.key, f"{side}_condition": text.condition, f"{side}_text": text.text}
        yield row


def pair_counts(run: Run) -> list[dict[str, Any]]:
    """The `pairs` rows of a report: `kpi, high, low`."""
    found = Counter(Pair.objects.filter(study__runs=run).values_list("kpi__slug", "pair_type"))
    slugs = run.topic.kpis.values_list("slug", flat=True)
    rows = [{"kpi": kpi, "high": found[kpi, "high"], "low": found[kpi, "low"]} for kpi in slugs]
    return [row for row in rows if row["high"] or row["low"]]


def counts_table(rows: list[dict[str, Any]], kpi_names: dict[str, str]) -> Table:
    kinds = t.whole("High difference", "high"), t.whole("Low difference", "low")
    return t.table("Pairs", rows, t.text("KPI", "kpi", kpi_names), *kinds)


PAIRS_EXPORT = Export("Pairs", COLUMNS, pair_rows)
