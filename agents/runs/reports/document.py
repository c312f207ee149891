"""A run's report in words, tables and figures, made from its JSON so that the two agree."""

from typing import Any

from agents.models import Run
from agents.runs.cost.money import dollars
from agents.runs.jobs import JOBS
from analysis.document import Column, Document, Section, Table
from analysis.phrases import MISSING

Row = dict[str, Any]


def run_document(run: Run, report: Row) -> Document:
    own = JOBS[run.kind].document(run, report)
    return Document(
        (f"The run is {report['status']}. {report['message']}".strip(), *own.summary),
        tuple(dict.fromkeys([*report["warnings"], *own.warnings])),
        (*own.sections, *([_usage(report)] if report["provider"] else [])),
    )


def _usage(report: Row) -> Section:
    rows = [*report["usage_by_role"], report["usage"] | {"role": "all", "model": ""}]
    figures = (
        "Calls",
        "Refused",
        "Truncated",
        "Malformed",
        "Tokens in",
        "From cache",
        "Out",
        "Cost",
    )
    columns = (Column("Role"), Column("Answered by"), *(Column(each, True) for each in figures))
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
    table = Table("Usage", columns, tuple(map(_usage_cells, rows)))
    return Section("usage", "Model", tuple(paragraphs), tables=(table,))


def _usage_cells(row: Row) -> tuple[str, ...]:
    cached = row["cache_read_tokens"]
    counts = (
        *(row[name] for name in ("calls", "refused", "truncated", "malformed")),
        *(row["input_tokens"] + row["cache_write_tokens"] + cached, cached, row["output_tokens"]),
    )
    role = row["role"].replace("_", " ").capitalize()
    return role, row["model"], *(f"{number:,}" for number in counts), dollars(row["cost"])
