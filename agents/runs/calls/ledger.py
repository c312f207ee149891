"""What a run has used and spent, and what went wrong on the way."""

from collections import Counter
from typing import Any

from django.db.models import Count, Q, Sum
from django.utils import timezone

from agents.models import Run
from agents.models.runs import TOKEN_COUNTS

Row = dict[str, Any]

LOST = "lost in a crash"
# A refusal or a truncation is also invalid. Every other invalid reply is malformed.
REPLIES = ("calls", "invalid", "refused", "truncated", "malformed", "unmetered")


def usage_by_role(run: Run) -> list[Row]:
    """A row for each role and each model that answered it. An unknown cost is None."""
    invalid = ~Q(problem="")
    groups = run.calls.values("role", "reported_model").annotate(
        calls=Count("*"),
        invalid=Count("role", filter=invalid),
        refused=Count("role", filter=invalid & Q(finish="refused")),
        truncated=Count("role", filter=invalid & Q(finish="truncated")),
        malformed=Count("role", filter=invalid & Q(finish="complete")),
        unmetered=Count("role", filter=Q(cost__gt=0, **dict.fromkeys(TOKEN_COUNTS, 0))),
        priced=Count("cost"),
        sum_cost=Sum("cost"),
        **{f"sum_{name}": Sum(name) for name in TOKEN_COUNTS},
    )
    return [_row(dict(group)) for group in groups.order_by("role", "reported_model")]


def _row(group: Row) -> Row:
    return {
        "role": group["role"],
        "model": group["reported_model"],
        **{name: group[name] for name in REPLIES},
        **{name: group[f"sum_{name}"] for name in TOKEN_COUNTS},
        "cost": group["sum_cost"] if group["priced"] == group["calls"] else None,
    }


def total_usage(rows: list[Row]) -> Row:
    costs = [row["cost"] for row in rows]
    totals = {name: sum(row[name] for row in rows) for name in (*REPLIES, *TOKEN_COUNTS)}
    return totals | {"cost": None if None in costs else sum(costs)}


def unanswered(run: Run) -> Row:
    """Requests with no saved reply. Those that may have been charged count against the budget."""
    now = timezone.now()
    ended = run.flights.filter(Q(expires_at=None) | Q(expires_at__lte=now))
    faults = Counter(dict(ended.values_list("fault").annotate(Count("pk")).order_by("fault")))
    doubtful = ended.filter(maybe_charged=True).aggregate(
        calls=Count("pk"), priced=Count("reserved"), cost=Sum("reserved", default=0.0)
    )
    return {
        "in_flight": run.flights.filter(expires_at__gt=now).count(),
        "faults": {fault or LOST: number for fault, number in faults.items()},
        "maybe_charged": doubtful["calls"],
        "maybe_cost": doubtful["cost"] if doubtful["priced"] == doubtful["calls"] else None,
    }
