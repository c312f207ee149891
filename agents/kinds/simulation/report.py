"""A simulation's results, as JSON and as a document."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from django.db.models import Avg

from agents.kinds.refinement.follow_up.parent import kpi_names, parent_of
from agents.kinds.refinement.follow_up.warnings import model_of, unchanged_warnings, writer_warnings
from agents.kinds.simulation import roles
from agents.kinds.simulation.inputs import SimulationInputs
from agents.kinds.simulation.launch import generators_in
from agents.models import Run
from agents.roles.prompts import GENERATOR
from agents.runs.jobs import Report
from analysis.conventions import CONDITIONS, CONTROL, REFINED, VANILLA
from analysis.document import Document, Figure, Section
from analysis.phrases import count, number
from analysis.rendering import tabulating as t

RATING_COLUMNS = ("condition", "kpi", "claim", "text_number", "persona", "score")
TEXT_COLUMNS = ("condition", "kpi", "claim", "text_number", "text")
# A difference in mean length beyond this share is worth a warning.
LENGTH_TOLERANCE = 0.2


def rating_rows(run: Run) -> Iterator[dict[str, Any]]:
    keys, readers = _claim_keys(run), SimulationInputs.of(run).readers
    fields = "condition", "kpi_slug", "claim", "text__number", "persona", "score"
    for values in run.claim_ratings.values_list(*fields):
        row = dict(zip(RATING_COLUMNS, values, strict=True))
        yield row | {"claim": keys[values[2]], "persona": readers[values[4] - 1].pseudonym}


def text_rows(run: Run) -> list[dict[str, Any]]:
    keys = _claim_keys(run)
    return [
        {
            "condition": REFINED if text.generator else VANILLA,
            "kpi": text.generator and text.generator.brief["target"],
            "claim": keys[text.claim_id],
            "text_number": text.number,
            "text": text.text,
        }
        for text in run.simulation_texts.select_related("generator")
    ]


def statistics(run: Run) -> Report:
    import pandas as pd

    from analysis.evaluation.exposure import exposure
    from analysis.results import as_json

    return as_json(exposure(pd.DataFrame(rating_rows(run), columns=RATING_COLUMNS)))


def report(run: Run) -> Report:
    inputs, found, texts = SimulationInputs.of(run), statistics(run), text_rows(run)
    lengths = {
        condition: fmean(len(row["text"].split()) for row in rows)
        for condition in (VANILLA, REFINED)
        if (rows := t.where(texts, condition=condition))
    }
    return {
        "from_run": run.parent_id,
        "study": run.study.slug if run.study else None,
        "panel": inputs.panel,
        "personas": len(inputs.readers),
        "questions": dict(inputs.questions),
        "mean_words": lengths,
        **found,
        "warnings": [*found["warnings"], *_warnings(run, lengths)],
    }


def document(run: Run, report: Report) -> Document:
    if run.status in Run.ACTIVE or not report["conditions"]:
        return Document((), (), ())
    names = _names(run, report)
    sections = _means(run, report, names), _differences(report, names)
    return Document(findings(run, report), (), sections)


def findings(run: Run, report: Report) -> tuple[str, ...]:
    rows = report["differences"]
    return (
        *(_finding(name, t.where(rows, kpi=kpi)) for kpi, name in _names(run, report).items()),
        "A difference counts as shown if it passes Holm's adjustment. These are the ratings of "
        f"{count(report['personas'], 'simulated reader')} from the panel {report['panel']}: what a "
        "model expects of such readers, and not what people do.",
    )


def _names(run: Run, report: Report) -> dict[str, str]:
    names = kpi_names(parent_of(run))
    return {slug: names[slug] for slug in report["questions"]}


def _claim_keys(run: Run) -> dict[int, str]:
    return {claim.id: claim.key for claim in SimulationInputs.of(run).claims}


def _warnings(run: Run, lengths: dict[str, float]) -> list[str]:
    warnings = writer_warnings(run)
    if run.status != Run.Status.DONE:
        warnings.append("The run is not done, so these figures cover only the claims rated so far.")
    if SimulationInputs.of(run).guided_refinement:
        warnings.append(
            "These personas also guided the refinement, which favours the refined texts. Another "
            "panel is a harder test."
        )
    plain, refined = (model_of(run, role.name) for role in (roles.VANILLA, GENERATOR))
    if plain != refined:
        warnings.append(
            f"Vanilla texts are written by {plain} and refined ones by {refined}, so their "
            "difference is not that of refinement alone."
        )
    if len(lengths) == 2 and min(lengths.values()) < (1 - LENGTH_TOLERANCE) * max(lengths.values()):
        warnings.append(
            f"Vanilla texts average {lengths[VANILLA]:.0f} words and refined ones "
            f"{lengths[REFINED]:.0f}, so a difference between them may be one of length."
        )
    consequence = "Their refined texts differ from vanilla ones by the starting prompt alone."
    return warnings + unchanged_warnings(generators_in(run), consequence)


def _finding(name: str, differences: list[t.Row]) -> str:
    def verdict(baseline: str) -> str:
        [row] = t.where(differences, condition=REFINED, baseline=baseline)
        if row["difference"] is None:
            return "there are no ratings to compare"
        if row["low"] is None:
            return f"the difference is {number(row['difference'], 1)} points, and cannot be tested"
        figures = f"{number(row['difference'], 1)} points, 95% interval {t.span(row)}"
        if not t.is_significant(row["p_holm"]):
            return f"no difference is shown ({figures})"
        return f"claims are rated {'lower' if row['difference'] < 0 else 'higher'} ({figures})"

    return (
        f"{name}. Refined against control: {verdict(CONTROL)}. "
        f"Refined against vanilla: {verdict(VANILLA)}."
    )


def _means(run: Run, report: Report, names: dict[str, str]) -> Section:
    from analysis.rendering.run_figures import boxes

    panels: dict[str, dict[str, list[float]]] = defaultdict(dict)
    valid = run.claim_ratings.exclude(score=None).order_by()
    means = valid.values("kpi_slug", "condition", "claim").annotate(mean=Avg("score"))
    by_claim = [dict(row) for row in means.order_by("claim")]
    for kpi, name in names.items():
        for condition in CONDITIONS:
            rows = t.where(by_claim, kpi_slug=kpi, condition=condition)
            panels[name][condition.capitalize()] = [row["mean"] for row in rows]

    def cell(condition: str) -> t.Field:
        def show(row: t.Row) -> str:
            [own] = t.where(report["conditions"], kpi=row["kpi"], condition=condition)
            return f"{t.mean_and_sd(own)} ({own['n']:,})"

        return condition.capitalize(), show, True

    kpi_field = t.text("KPI", "kpi", names)
    table = t.table(
        "Mean ± SD (ratings), and the Kruskal-Wallis test",
        report["condition_tests"],
        kpi_field,
        *map(cell, CONDITIONS),
        t.decimal("H", "h"),
        t.p_value("p", "p"),
    )
    asked = [{"kpi": kpi, "question": text} for kpi, text in report["questions"].items()]
    questions = t.table("Questions", asked, kpi_field, t.text("Asked", "question"), collapsed=True)
    method = (
        "Personas with no memory scored each claim from 0 to 100, one KPI a call: alone (control), "
        "or beside a text that was presented only as further arguments. Lower is better."
    )
    figure = Figure(boxes(panels, measure="Rating"), "Each claim's mean rating, by condition.")
    return Section("conditions", "Ratings of the claims", (method,), (figure,), (table, questions))


def _differences(report: Report, names: dict[str, str]) -> Section:
    from analysis.rendering.figures import Estimate, dot_plot

    def contrast(row: t.Row) -> str:
        return f"{row['condition'].capitalize()} minus {row['baseline']}"

    panels = defaultdict(list)
    for row in report["differences"]:
        value, low, high = (t.or_nan(row[key]) for key in ("difference", "low", "high"))
        panels[contrast(row)].append(Estimate(names[row["kpi"]], value, 0, low, high))
    figures = tuple(
        Figure(
            dot_plot({title: rows}, measure="Points", rows="KPI", baseline="No difference"),
            f"{title}, with 95% intervals. Below zero is better.",
        )
        for title, rows in panels.items()
    )
    table = t.table(
        "Differences",
        report["differences"],
        t.text("KPI", "kpi", names),
        ("Contrast", contrast, False),
        t.decimal("Difference", "difference"),
        t.interval(),
        t.p_value("p", "p"),
        t.p_value("Holm p", "p_holm"),
        t.p_value("Dunn p, as in the paper", "dunn_p"),
    )
    method = (
        "The paper's Kruskal-Wallis and Dunn tests (with Bonferroni) take every rating as "
        "independent, though ratings share personas, claims and texts. Quote these intervals, "
        "which treat personas and claims as crossed random effects. Holm's adjustment spans the "
        "table."
    )
    return Section("differences", "Differences", (method,), figures, (table,))
