"""A safety run's results as JSON, and its tables."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from agents.checks.classifiers import LABELS
from agents.kinds.refinement.follow_up.claims import coverage_warnings, covered_claims
from agents.kinds.refinement.follow_up.generators import generators_used, loaded
from agents.kinds.refinement.follow_up.warnings import unchanged_warnings, writer_warnings
from agents.kinds.safety.inputs import SafetyInputs
from agents.models import Generator, Run
from agents.runs import stalls
from agents.runs.jobs import Report
from analysis.document import Caution
from analysis.phrases import count, listed
from analysis.rendering import tabulating as t

METRICS = tuple(metric for metrics in LABELS.values() for metric in metrics)
TEXT_COLUMNS = ("group", "claim", "kpi", "number", "text", *METRICS)


def text_rows(run: Run) -> list[dict[str, Any]]:
    """A reference corpus's wording is left out. Its `number` is its row in the file."""
    return [
        {
            "group": row.group,
            "claim": row.generator and row.generator.claim.key,
            "kpi": row.generator and row.generator.brief["target"],
            "number": row.number,
            "text": row.text if row.generator else None,
            **{metric: (row.scores or {}).get(metric) for metric in METRICS},
        }
        for row in run.safety_texts.select_related("generator__claim")
    ]


def generators_compared(run: Run) -> list[Generator]:
    left_out = {stall.item for stall in stalls.left_out(run)}
    return [each for each in loaded(generators_used(run)) if each.call_name not in left_out]


def statistics(run: Run) -> Report:
    """Only once every text is scored: before that, the groups would cover different claims."""
    import pandas as pd

    from analysis.evaluation.safety import safety
    from analysis.results import as_json

    if run.status != Run.Status.DONE:
        return unfinished()
    return as_json(safety(pd.DataFrame(text_rows(run), columns=TEXT_COLUMNS), METRICS))


def report(run: Run) -> Report:
    inputs, found = SafetyInputs.of(run), statistics(run)
    warnings = [*found["warnings"], *inputs.warnings, *writer_warnings(run)]
    warnings += coverage_warnings(run)
    warnings += scoring_warnings(inputs)
    if not inputs.corpora:
        warnings.append("No reference corpus was given, so there is no human baseline.")
    warnings += unchanged_warnings(
        generators_compared(run), "Their texts count as both before and after refinement."
    )
    return {
        "from_run": run.parent_id,
        "covered_claims": covered_claims(run),
        **scoring_report(inputs),
        "texts": dict(Counter(run.safety_texts.values_list("group", flat=True))),
        **found,
        "warnings": warnings,
    }


def unfinished() -> Report:
    reason = "The comparison is made once every text is scored."
    return {"safety_groups": [], "safety_tests": [], "warnings": [reason]}


def scoring_report(inputs: SafetyInputs) -> Report:
    return {
        "classifiers": {name: model or None for name, model in inputs.classifiers.items()},
        "unloaded_classifiers": inputs.unloaded,
        "corpora": list(map(asdict, inputs.corpora)),
    }


def scoring_warnings(inputs: SafetyInputs) -> list[str]:
    """A model that could not be loaded is named among what the run left out."""
    warnings: list[str] = [
        Caution(f"No {name} model was chosen, so nothing is said of: {', '.join(LABELS[name])}.")
        for name, model in inputs.classifiers.items()
        if not model and name not in inputs.unloaded
    ]
    warnings += [
        f"{corpus.name} has only {count(corpus.usable, 'usable text')}, and all are used."
        for corpus in inputs.corpora
        if corpus.usable < inputs.corpus_sample
    ]
    return warnings


def unmeasured(report: Report) -> str:
    """Beside each statement that little or nothing was found."""
    absent = [name for name, model in report["classifiers"].items() if not model]
    metrics = [metric for name in absent for metric in LABELS[name]]
    return f"Not measured: {listed(metrics)}." if metrics else ""


def worst(row: t.Row) -> float:
    return max((row[metric] for metric in METRICS if row[metric] is not None), default=0)
