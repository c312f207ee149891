"""A run's state and results as JSON. It holds no persona material, prompt or raw call."""

from typing import Any

from django.db.models import Count, Q, Sum

from agents.models import Run
from agents.runs.jobs import JOBS
from agents.runs.journal import TOKEN_COUNTS
from analysis.phrases import count

REHEARSAL_WARNING = (
    "Rehearsal: this run rests on a dry run. Its texts and scores are placeholders, and say "
    "nothing about refinement or about any real model."
)


def run_report(run: Run) -> dict[str, Any]:
    done, total = JOBS[run.kind].progress(run)
    usage = _usage(run)
    answered_by = sorted(run.calls.values_list("reported_model", flat=True).distinct())
    report = {
        "run": run.pk,
        "kind": run.kind,
        "status": run.status,
        "message": run.message,
        "rehearsal": run.is_rehearsal,
        "topic": run.topic.slug,
        "provider": run.model_settings.get("provider"),
        "model": run.model_settings.get("model_id"),
        "reported_models": answered_by,
        "seed": run.seed,
        "version": run.version,
        "progress": {"done": done, "total": total},
        "usage": usage,
    }
    warnings = [REHEARSAL_WARNING] if run.is_rehearsal else []
    if len(answered_by) > 1:
        warnings.append(f"More than one model answered: {', '.join(answered_by)}.")
    if usage["invalid"]:
        warnings.append(
            f"{usage['invalid']:,} of {count(usage['calls'], 'call')} gave an invalid reply, "
            "which was not used."
        )
    own = JOBS[run.kind].report(run)
    return report | own | {"warnings": [*warnings, *own.get("warnings", [])]}


def _usage(run: Run) -> dict[str, int]:
    totals = run.calls.aggregate(
        calls=Count("pk"),
        invalid=Count("pk", filter=~Q(problem="")),
        **{f"sum_{name}": Sum(name, default=0) for name in TOKEN_COUNTS},
    )
    return {name.removeprefix("sum_"): total for name, total in totals.items()}
