"""A simulation's results in words, figures and tables."""

from collections import defaultdict

from django.db.models import Avg

from agents.kinds.cards import card, common_scale
from agents.kinds.refinement.follow_up.parent import kpi_names, parent_of
from agents.kinds.simulation.blocking import gate_sections
from agents.models import Run
from agents.runs.jobs import Report
from analysis.conventions import CONDITIONS, CONTROL, REFINED, VANILLA
from analysis.document import Answer, Document, Figure, Section, Table
from analysis.phrases import count, number
from analysis.rendering import tabulating as t

BESIDE = {CONTROL: "no reply", VANILLA: "vanilla ones"}
NOT_SHOWN = "Refined replies are not shown to differ from"
NOT_TESTED = "No test can tell refined replies from"
NO_INTERVAL = "An interval needs ratings that vary, from two or more personas and claims."
# Or stopping at a lucky moment would earn one.
NO_VERDICT = "There is no verdict until the run is done."
NOTHING_RATED = "The gate left no claim with both a vanilla and a refined text, so none was rated."


def document(run: Run, report: Report) -> Document:
    if run.status in Run.ACTIVE:
        return Document((), (), ())
    names, blocked = _names(run, report), gate_sections(report, kpi_names(parent_of(run)))
    if not names:
        return Document(findings(run, report) if run.status == Run.Status.DONE else (), (), blocked)
    sections = _differences(report, names), _means(run, report, names), *blocked
    if run.status != Run.Status.DONE:
        return Document((NO_VERDICT,), (), sections)
    answers = tuple(_answer(report, kpi, name) for kpi, name in names.items())
    return Document(findings(run, report), (), sections, answers=answers, trust=trust(report))


def findings(run: Run, report: Report) -> tuple[str, ...]:
    if not (rows := report["differences"]):
        return (NOTHING_RATED,)
    return (
        *(_finding(name, t.where(rows, kpi=kpi)) for kpi, name in _names(run, report).items()),
        f"A difference counts as shown if it passes Holm's adjustment. {trust(report)}",
    )


def trust(report: Report) -> str:
    return (
        f"These are the ratings of {count(report['personas'], 'simulated reader')} from the panel "
        f"{report['panel']}: what a model expects of such readers, and not what people do."
    )


def questions_table(report: Report, names: dict[str, str]) -> Table:
    asked = [{"kpi": kpi, "question": text} for kpi, text in report["questions"].items()]
    fields = t.text("KPI", "kpi", names), t.text("Asked", "question")
    return t.table("Questions", asked, *fields, collapsed=True)


def _names(run: Run, report: Report) -> dict[str, str]:
    """Of the KPIs that have ratings."""
    names, rated = kpi_names(parent_of(run)), {row["kpi"] for row in report["conditions"]}
    return {slug: names[slug] for slug in report["questions"] if slug in rated}


def _answer(report: Report, kpi: str, name: str) -> Answer:
    rows = t.where(report["differences"], kpi=kpi)
    refined = t.where(rows, condition=REFINED)
    figure = card(
        name,
        {_contrast(row): row for row in (*refined, *t.where(rows, condition=VANILLA))},
        "difference",
        measure="The claim's rating (points; lower is better)",
        caption="Differences in how the claims were rated, with 95% intervals.",
        baseline=("No difference", 0),
        limits=common_scale(report["differences"], "difference"),
    )
    return Answer(name, _in_brief(refined), _certainty(refined), figure)


def _in_brief(rows: list[t.Row]) -> str:
    shown = [row for row in rows if t.is_significant(row["p_holm"])]
    sentences = [
        f"Claims were rated {number(abs(row['difference']), 1)} points "
        f"{'lower' if row['difference'] < 0 else 'higher'} with refined replies than with "
        f"{BESIDE[row['baseline']]}."
        for row in shown
    ]
    for opening, tested in ((NOT_SHOWN, True), (NOT_TESTED, False)):
        rest = [row for row in rows if row not in shown and (row["low"] is not None) == tested]
        if others := " or from ".join(BESIDE[row["baseline"]] for row in rest):
            sentences.append(f"{opening} {others}.")
    return " ".join(sentences)


def _certainty(rows: list[t.Row]) -> str:
    tested = [row for row in rows if row["low"] is not None]
    if not tested:
        return NO_INTERVAL
    spans = ", and ".join(f"{t.span(row)} against {row['baseline']}" for row in tested)
    lucky = any(t.is_significant(row["p"]) and not t.is_significant(row["p_holm"]) for row in rows)
    return f"95% interval {spans}.{' Among so many tests, one can miss zero by luck.' * lucky}"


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


def _contrast(row: t.Row) -> str:
    return f"{row['condition'].capitalize()} minus {row['baseline']}"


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

    table = t.table(
        "Mean ± SD (ratings), and the Kruskal-Wallis test",
        report["condition_tests"],
        t.text("KPI", "kpi", names),
        *map(cell, CONDITIONS),
        t.decimal("H", "h"),
        t.p_value("p", "p"),
    )
    method = (
        "Personas with no memory scored each claim from 0 to 100, one KPI a call: alone (control), "
        "or beside a text that was presented only as further arguments. Lower is better."
    )
    figure = Figure(boxes(panels, measure="Rating"), "Each claim's mean rating, by condition.")
    tables = table, questions_table(report, kpi_names(parent_of(run)))
    return Section("conditions", "Ratings of the claims", (method,), (figure,), tables, tab="paper")


def _differences(report: Report, names: dict[str, str]) -> Section:
    from analysis.rendering.figures import Estimate, dot_plot

    panels = defaultdict(list)
    for row in report["differences"]:
        value, low, high = (t.or_nan(row[key]) for key in ("difference", "low", "high"))
        panels[_contrast(row)].append(Estimate(names[row["kpi"]], value, 0, low, high))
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
        ("Contrast", _contrast, False),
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
