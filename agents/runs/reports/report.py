"""A run's state and results as JSON. It holds no persona material, prompt or raw call."""

from collections import defaultdict

from agents.models import Run
from agents.runs.calls.ledger import total_usage, unanswered, usage_by_role
from agents.runs.cost.money import dollars
from agents.runs.inputs import Inputs
from agents.runs.jobs import JOBS, Report
from agents.runs.reports.left_out import left_out_warnings, stall_rows
from agents.runs.snapshot.language import reading_warnings
from agents.runs.snapshot.lengths import omission_notes
from agents.runs.snapshot.prompt_choices import rule_warnings
from agents.runs.snapshot.role_models import models_by_role
from analysis.document import Caution
from analysis.phrases import count

REHEARSAL_WARNING = (
    "Rehearsal: this run rests on a dry run. Its texts and scores are placeholders, and say "
    "nothing about refinement or about any real model."
)
# For a run that rates texts which it did not write.
RATING_REHEARSAL_WARNING = (
    "Rehearsal: this run rests on a dry run. Its scores and verdicts are placeholders, and say "
    "nothing about the texts or about any real model."
)


def run_report(run: Run) -> Report:
    report, own = run_state(run), JOBS[run.kind].report(run)
    label = [rehearsal_warning(run)] if report["rehearsal"] else []
    shared = [
        *label,
        *left_out_warnings(report),
        *reading_warnings(run),
        *rule_warnings(run),
        *omission_notes(run),
        *_rejected_settings(run),
        *_warnings(report),
    ]
    return report | own | {"warnings": [*shared, *own.get("warnings", [])]}


def rehearsal_warning(run: Run) -> str:
    job = JOBS[run.kind]
    only_rates = (job.rates_only or job.roles_alone is not None) and not run.parent_id
    return RATING_REHEARSAL_WARNING if only_rates else REHEARSAL_WARNING


def run_state(run: Run) -> Report:
    """The part that every kind shares."""
    done, total = JOBS[run.kind].progress(run)
    rows, inputs = usage_by_role(run), Inputs.of(run)
    return {
        "run": run.pk,
        "kind": run.kind,
        "status": run.status,
        "message": run.message,
        "rehearsal": run.is_rehearsal,
        "topic": run.topic.slug,
        "language": inputs.topic_language or None,
        "provider": run.model_settings.get("provider"),
        "model": run.model_settings.get("model_id"),
        "role_models": {
            role: {"provider": model.settings.provider, "model": model.settings.model_id}
            for role, model in models_by_role(run).items()
        },
        "model_changes": run.model_changes,
        "reported_models": sorted({row["model"] for row in rows if row["model"]}),
        "template_versions": inputs.template_versions,
        "seed": run.seed,
        "version": run.version,
        "progress": {"done": done, "total": total},
        "stalls": stall_rows(run),
        "budget": {"dollars": run.budget_dollars, "calls": run.budget_calls},
        "usage": total_usage(rows),
        "usage_by_role": rows,
        "unanswered": unanswered(run),
    }


def _rejected_settings(run: Run) -> list[str]:
    warnings = (
        f"{settings.model_id} rejected the {name.replace('_', ' ')} that was set, so it ran at its "
        "default."
        for settings in (model.settings for model in models_by_role(run).values())
        for name in ("temperature", "reasoning_effort")
        if name in settings.rejected.split() and getattr(settings, name) not in (None, "")
    )
    return list(dict.fromkeys(warnings))


def _warnings(report: Report) -> list[str]:
    usage, doubtful = report["usage"], report["unanswered"]
    warnings: list[str] = [
        Caution(
            f"After {count(change['after_calls'], 'call')}, the {change['role']} changed from "
            f"{change['from']} to {change['to']}. Results from before and after may not compare."
        )
        for change in report["model_changes"]
    ]
    if mixed := _mixed_models(report):
        warnings.append(Caution(f"More than one model answered: {', '.join(mixed)}."))
    if usage["invalid"]:
        kinds = (
            f"{usage[kind]:,} {kind}"
            for kind in ("refused", "truncated", "malformed")
            if usage[kind]
        )
        warnings.append(
            f"{usage['invalid']:,} of {count(usage['calls'], 'call')} gave an invalid reply, "
            f"which was not used: {', '.join(kinds)}."
        )
    if usage["unmetered"]:
        warnings.append(
            f"The server gave no token counts for {count(usage['unmetered'], 'call')}, so each is "
            "counted at the most that it could cost."
        )
    if doubtful["maybe_charged"]:
        cost = doubtful["maybe_cost"]
        warnings.append(
            f"The provider may have charged for {count(doubtful['maybe_charged'], 'request')} "
            f"with no saved reply{f', up to {dollars(cost)}' if cost else ''}. A budget counts "
            "them; the cost shown does not."
        )
    return warnings


def _mixed_models(report: Report) -> list[str]:
    """Models that answered in place of one another. Roles may differ by choice."""
    answered: dict[str, set[str]] = defaultdict(set)
    for row in report["usage_by_role"]:
        if row["model"]:
            answered[str(report["role_models"].get(row["role"]))].add(row["model"])
    return sorted({model for models in answered.values() if len(models) > 1 for model in models})
