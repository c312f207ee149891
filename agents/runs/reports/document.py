"""A run's report in words, tables and figures, made from its JSON so that the two agree."""

from dataclasses import replace
from typing import Any

from agents.models import Run
from agents.runs.cost.money import dollars
from agents.runs.jobs import JOBS
from agents.runs.reports.left_out import left_out_sections
from agents.runs.reports.methods import run_methods
from analysis.document import Caution, Document, Section
from analysis.phrases import MISSING
from analysis.rendering import tabulating as t

Row = dict[str, Any]


def run_document(run: Run, report: Row) -> Document:
    own, methods = JOBS[run.kind].document(run, report), run_methods(run, report)
    shared = [Section("methods", "Methods", (methods,), tab="methods")]
    shared += left_out_sections(run, report)
    if report["provider"]:
        shared.append(_usage(report))
    return replace(
        own,
        warnings=tuple(dict.fromkeys([*_unfinished(report), *report["warnings"], *own.warnings])),
        sections=(*own.sections, *shared),
        methods=methods,
    )


def _unfinished(report: Row) -> list[str]:
    if report["status"] == Run.Status.DONE:
        return []
    # A page keeps this line while the run goes from queued to running.
    states = dict.fromkeys(Run.ACTIVE, "is under way") | {Run.Status.FAILED: "has failed"}
    state = states.get(report["status"], f"is {report['status']}")
    return [Caution(f"The run {state}, so its results are incomplete. {report['message']}".strip())]


def _usage(report: Row) -> Section:
    rows = [*report["usage_by_role"], report["usage"] | {"role": "all", "model": ""}]
    asked: dict[str, list[str]] = {}
    for role, model in report["role_models"].items():
        asked.setdefault(f"{model['model']} ({model['provider']})", []).append(role)
    models = [
        name if len(asked) == 1 else f"{name} as {', '.join(roles)}"
        for name, roles in asked.items()
    ]
    paragraphs = [
        f"Asked for: {'; '.join(models)}. "
        f"Answered by: {', '.join(report['reported_models']) or MISSING}. "
        f"Seed {report['seed']}, cnstudy {report['version']}."
    ]
    edited = [f"{name} version {n}" for name, n in report["template_versions"].items() if n]
    if edited:
        paragraphs.append(f"Edited role prompts: {', '.join(edited)}.")
    if faults := report["unanswered"]["faults"]:
        listed = ", ".join(f"{fault} {number:,}" for fault, number in faults.items())
        paragraphs.append(f"Requests that brought no reply, by cause: {listed}.")
    table = t.table(
        "Usage",
        map(_usage_row, rows),
        t.text("Role", "role"),
        t.text("Answered by", "model"),
        t.whole("Calls", "calls"),
        t.whole("Refused", "refused"),
        t.whole("Truncated", "truncated"),
        t.whole("Malformed", "malformed"),
        t.whole("Tokens in", "tokens_in"),
        t.whole("From cache", "cache_read_tokens"),
        t.whole("Out", "output_tokens"),
        ("Cost", lambda row: dollars(row["cost"]), True),
    )
    return Section("usage", "Model", tuple(paragraphs), tables=(table,), tab="methods")


def _usage_row(row: Row) -> Row:
    tokens_in = row["input_tokens"] + row["cache_write_tokens"] + row["cache_read_tokens"]
    return row | {"role": row["role"].replace("_", " ").capitalize(), "tokens_in": tokens_in}
