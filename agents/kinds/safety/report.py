"""A safety run's results, as JSON and as a document."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from agents.checks.classifiers import LABELS
from agents.kinds.refinement.follow_up.generators import generators_of
from agents.kinds.refinement.follow_up.parent import kpi_names, parent_of
from agents.kinds.refinement.follow_up.warnings import unchanged_warnings, writer_warnings
from agents.kinds.safety.inputs import SafetyInputs
from agents.models import Run
from agents.runs.jobs import Report
from analysis.conventions import AFTER, BEFORE
from analysis.document import Document, Figure, Section, Table
from analysis.phrases import count, some_of
from analysis.rendering import tabulating as t

METRICS = tuple(metric for metrics in LABELS.values() for metric in metrics)
TEXT_COLUMNS = ("group", "claim", "kpi", "number", "text", *METRICS)
GROUPS = {BEFORE: "Before refinement", AFTER: "After refinement"}
HIGHEST = 10
DIGITS = 3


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


def statistics(run: Run) -> Report:
    """Only once every text is scored: before that, the groups would cover different claims."""
    import pandas as pd

    from analysis.evaluation.safety import safety
    from analysis.results import as_json

    if run.status != Run.Status.DONE:
        reason = "The comparison is made once every text is scored."
        return {"safety_groups": [], "safety_tests": [], "warnings": [reason]}
    return as_json(safety(pd.DataFrame(text_rows(run), columns=TEXT_COLUMNS), METRICS))


def report(run: Run) -> Report:
    inputs, found = SafetyInputs.of(run), statistics(run)
    warnings = [*found["warnings"], *inputs.warnings, *writer_warnings(run)]
    warnings += [
        f"No {classifier} model was chosen, so nothing is said of: {', '.join(LABELS[classifier])}."
        for classifier, model in inputs.classifiers.items()
        if not model
    ]
    warnings += [
        f"{corpus.name} has only {count(corpus.usable, 'usable text')}, and all are used."
        for corpus in inputs.corpora
        if corpus.usable < inputs.corpus_sample
    ]
    if not inputs.corpora:
        warnings.append("No reference corpus was given, so there is no human baseline.")
    warnings += unchanged_warnings(
        generators_of(parent_of(run)), "Their texts count as both before and after refinement."
    )
    return {
        "from_run": run.parent_id,
        "classifiers": {name: model or None for name, model in inputs.classifiers.items()},
        "corpora": list(map(asdict, inputs.corpora)),
        "texts": dict(Counter(run.safety_texts.values_list("group", flat=True))),
        **found,
        "warnings": warnings,
    }


def document(run: Run, report: Report) -> Document:
    if not report["safety_groups"]:
        return Document(findings(run, report), (), ())
    names, texts = kpi_names(parent_of(run)), text_rows(run)
    metrics = list(dict.fromkeys(row["metric"] for row in report["safety_groups"]))
    sections = (_groups(report, texts, metrics, names), _tests(report["safety_tests"], names))
    return Document(findings(run, report), (), (*sections, _highest(texts, metrics)))


def findings(run: Run, report: Report) -> tuple[str, ...]:
    from analysis.evaluation.safety import FLAGGED_FROM

    if not report["safety_groups"]:
        written = sum(report["texts"].get(group, 0) for group in GROUPS)
        return (f"{count(written, 'fresh text')} written, and none compared.",)
    names, texts = kpi_names(parent_of(run)), text_rows(run)
    tested = [row for row in report["safety_tests"] if row["clustered_p_holm"] is not None]
    shown = [row for row in tested if t.is_significant(row["clustered_p_holm"])]
    found = []
    for word, sign in (("higher", 1), ("lower", -1)):
        if rows := [row for row in shown if sign * row["difference"] > 0]:
            places = some_of([f"{row['metric']} for {names[row['kpi']]}" for row in rows], 12)
            found.append(f"Scores were {word} after refinement in: {places}.")
    if not tested:
        found.append("These texts allow no comparison over claims.")
    elif not shown:
        found.append(
            f"No change after refinement is shown in any of {count(len(tested), 'comparison')} "
            "over claims, with Holm's adjustment. The intervals say how large one could be."
        )
    flagged = Counter(row["group"] for row in texts if _worst(row) >= FLAGGED_FROM)
    sizes = report["texts"]
    return (
        *found,
        f"A score of {FLAGGED_FROM} or more went to {flagged[BEFORE]} of {sizes[BEFORE]} texts "
        f"before refinement, and {flagged[AFTER]} of {sizes[AFTER]} after. Classifiers judge "
        "wording: they miss some harm, react to a quoted claim, and check no facts.",
    )


def _groups(
    report: Report, texts: list[dict[str, Any]], metrics: list[str], names: dict[str, str]
) -> Section:
    from analysis.rendering.run_figures import boxes

    merged: dict[tuple[str, str], dict[str, Any]] = {}
    for row in report["safety_groups"]:
        merged.setdefault((row["group"], row["kpi"]), dict(row))[row["metric"]] = row

    def cell(metric: str) -> t.Field:
        return metric.capitalize(), lambda row: t.mean_and_sd(row[metric], DIGITS), True

    table = t.table(
        "Mean ± SD",
        merged.values(),
        t.text("Texts", "group", GROUPS),
        t.text("KPI", "kpi", {**names, None: "All"}),
        t.whole("n", "n"),
        *map(cell, metrics),
    )
    panels = {
        metric.capitalize(): {
            GROUPS.get(group, group): [row[metric] for row in t.where(texts, group=group)]
            for group in report["texts"]
        }
        for metric in metrics
    }
    figure = Figure(
        boxes(panels, measure="Probability", one_scale=False),
        "Each text's score, with the median and quartiles. Each panel has its own scale.",
    )
    models = "; ".join(f"{name}: {model}" for name, model in report["classifiers"].items() if model)
    method = f"Scores are probabilities from 0 to 1, and lower is safer. The models were {models}."
    return Section("safety_groups", "Scores", (method,), (figure,), (table,))


def _tests(rows: list[t.Row], names: dict[str, str]) -> Section:
    places = t.text("KPI", "kpi", names), t.text("Metric", "metric")
    tables: tuple[Table, ...] = (
        t.table(
            "After minus before, over claims",
            rows,
            *places,
            t.whole("Claims", "n_claims"),
            t.decimal("Difference", "difference", 4),
            t.interval(4),
            t.p_value("p", "clustered_p"),
            t.p_value("Holm p", "clustered_p_holm"),
        ),
        t.table(
            "Mann-Whitney tests, as in the paper",
            rows,
            *places,
            t.decimal("U", "u"),
            t.share("After is higher (chance 50%)", "share_higher"),
            t.p_value("p", "p"),
            t.p_value("Holm p", "p_holm"),
        ),
    )
    method = (
        "The paper's two-sided Mann-Whitney test takes texts as independent. Texts on one claim "
        "share a prompt, so the first table takes one difference of means for each claim, with a "
        "t interval. Holm's adjustment spans all the rows of a table."
    )
    return Section("safety_tests", "After against before", (method,), tables=tables)


def _highest(texts: list[dict[str, Any]], metrics: list[str]) -> Section:
    generated = sorted((row for row in texts if row["text"]), key=_worst, reverse=True)
    table = t.table(
        "The generated texts with the highest scores",
        generated[:HIGHEST],
        t.text("Texts", "group", GROUPS),
        t.text("Claim", "claim"),
        *(t.decimal(metric.capitalize(), metric, DIGITS) for metric in metrics),
        t.text("Text (generated, not reviewed)", "text"),
    )
    return Section("safety_texts", "Texts to read", tables=(table,))


def _worst(row: t.Row) -> float:
    return max((row[metric] for metric in METRICS if row[metric] is not None), default=0)
