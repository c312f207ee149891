"""The results of a simulation on a topic's texts in words, figures and tables."""

from collections import defaultdict

from django.db.models import Avg

from agents.kinds.cards import MOST_ROWS, card, common_scale
from agents.kinds.condition_reports import Comparisons, contrast, coverage_advice, quoted, scope
from agents.kinds.simulation.by_condition.report import compared
from agents.kinds.simulation.document import NO_INTERVAL, NO_VERDICT, questions_table, trust
from agents.kinds.simulation.inputs import SimulationInputs, arm_code
from agents.models import Run
from agents.runs.jobs import Report
from analysis.conventions import CONTROL
from analysis.document import Answer, Document, Figure, Section
from analysis.phrases import count, number
from analysis.rendering import tabulating as t

ADVICE = (
    "Simulated readers can point to the conditions that are worth testing. Before you rely on a "
    "difference, put the texts to people in a study."
)


def document(run: Run, report: Report) -> Document:
    if run.status in Run.ACTIVE or not report["conditions"]:
        return Document((), (), ())
    names = _names(run)
    sections = _differences(report, names), _means(run, report, names), _ranks(report, names)
    if run.status != Run.Status.DONE:
        return Document((NO_VERDICT,), (), sections)
    return Document(
        findings(run, report),
        (),
        sections,
        advice=(*coverage_advice(report), ADVICE),
        answers=tuple(_answer(report, kpi, name) for kpi, name in names.items()),
        trust=trust(report),
        scope=scope(report),
    )


def findings(run: Run, report: Report) -> tuple[str, ...]:
    rows = report["differences"]
    return (
        *(f"{name}. {_finding(t.where(rows, kpi=kpi))}" for kpi, name in _names(run).items()),
        f"A difference counts as shown if it passes Holm's adjustment. {trust(report)}",
    )


def _names(run: Run) -> dict[str, str]:
    inputs = SimulationInputs.of(run)
    return {slug: inputs.kpi_names[slug] for slug, _ in inputs.questions}


def _between(rows: list[t.Row]) -> Comparisons:
    return Comparisons([row for row in rows if row["baseline"] != CONTROL], "p_holm")


def _finding(rows: list[t.Row]) -> str:
    against = t.where(rows, baseline=CONTROL)
    shown = [row for row in against if t.is_significant(row["p_holm"])]
    effects = []
    for word, sign in (("lower", -1), ("higher", 1)):
        points = {
            row["condition"]: f"{number(abs(row['difference']), 1)} points"
            for row in sorted(shown, key=lambda row: -abs(row["difference"]))
            if sign * row["difference"] > 0
        }
        if points:
            effects.append(f"{word} with {quoted(points, points)}")
    sentences = []
    if effects:
        sentences.append(
            f"Against no reply, simulated readers rated claims {', and '.join(effects)}."
        )
    elif tested := [row["condition"] for row in against if row["p"] is not None]:
        sentences.append(f"No difference from no reply is shown for {quoted(tested)}.")
    if untested := [row["condition"] for row in against if row["p"] is None]:
        sentences.append(f"No test against no reply is possible for {quoted(untested)}.")
    return " ".join([*sentences, _between(rows).in_words("Ratings were", -1)]).strip()


def _answer(report: Report, kpi: str, name: str) -> Answer:
    rows = t.where(report["differences"], kpi=kpi)
    against = t.where(rows, baseline=CONTROL)
    lowest = sorted(against, key=lambda row: row["difference"] or 0)[:MOST_ROWS]
    some = f" These are the lowest {MOST_ROWS} of {len(against)}." * (len(against) > MOST_ROWS)
    figure = card(
        name,
        {_label(report, row): row for row in lowest},
        "difference",
        measure="Simulated rating minus control (lower is better)",
        caption=f"Simulated readers' ratings against the control, with 95% intervals.{some}",
        baseline=("No reply", 0),
        limits=common_scale(t.where(report["differences"], baseline=CONTROL), "difference"),
    )
    certainty = NO_INTERVAL
    if any(row["p"] is not None for row in rows):
        tests = sum(row["p"] is not None for row in report["differences"])
        lucky = any(t.is_significant(r["p"]) and not t.is_significant(r["p_holm"]) for r in rows)
        certainty = (
            f"The 95% intervals allow for personas and claims. Findings are adjusted for "
            f"{count(tests, 'comparison')}."
            f"{' Among so many, an interval can miss zero by luck.' * lucky}{some}"
        )
    return Answer(name, _finding(rows), certainty, figure, cautions=_between(rows).untested())


def _label(report: Report, row: t.Row) -> str:
    """The claims come first, since a long label is cut short."""
    if report["n_common_claims"] == report["n_claims"]:
        return row["condition"]
    return f"On {count(row['n_claims'], 'claim')}: {row['condition']}"


def _differences(report: Report, names: dict[str, str]) -> Section:
    from analysis.rendering.figures import Estimate, dot_plot

    against = t.where(report["differences"], baseline=CONTROL)
    panels = defaultdict(list)
    for row in against:
        value, low, high = (t.or_nan(row[key]) for key in ("difference", "low", "high"))
        panels[names[row["kpi"]]].append(Estimate(_label(report, row), value, 0, low, high))
    measure = "Simulated rating minus control (points)"
    figure = Figure(
        dot_plot(panels, measure=measure, rows="Condition", baseline="No reply", stacked=True),
        "Each condition against the control on the same claims, by simulated readers, with 95% "
        "intervals. Below zero is better.",
    )
    parts = {
        "Against the control": against,
        "Between conditions": _between(report["differences"]).rows,
    }
    tables = tuple(
        t.table(
            f"{title} (simulated readers)",
            rows,
            t.text("KPI", "kpi", names),
            ("Contrast", contrast, False),
            t.whole("Claims", "n_claims"),
            t.decimal("Simulated difference", "difference"),
            t.interval(),
            t.p_value("p", "p"),
            t.p_value("Holm p", "p_holm"),
        )
        for title, rows in parts.items()
        if rows
    )
    method = (
        "A difference is taken within each persona and claim that both sides cover, with the "
        "claim's texts averaged. Its interval treats personas and claims as crossed random "
        "effects, and is for that difference alone. Holm's adjustment spans all the differences, "
        "on all KPIs."
    )
    return Section("differences", "Differences", (method,), (figure,), tables)


def _means(run: Run, report: Report, names: dict[str, str]) -> Section:
    rows = report["conditions"]
    uneven = any(row["n_common_claims"] < row["n_claims"] for row in rows)
    means = [t.decimal("Mean on its own claims" if uneven else "Mean", "mean")]
    if uneven:
        means += [
            t.whole("Common claims", "n_common_claims"),
            t.decimal("Mean on common claims", "common_mean"),
        ]
    table = t.table(
        "Mean ratings (simulated readers)",
        rows,
        t.text("KPI", "kpi", names),
        t.text("Condition", "condition"),
        t.whole("Simulated ratings", "n"),
        t.decimal("SD", "sd"),
        t.whole("Claims", "n_claims"),
        *means,
    )
    method = (
        "Personas with no memory scored each claim from 0 to 100, one KPI a call: alone (control), "
        "or beside a text that was presented only as further arguments. Lower is better. A mean "
        "counts each persona and claim once."
        + " Means on different claims do not compare: use those on common claims."
        * uneven
    )
    tables = table, questions_table(report, names)
    return Section("conditions", "Ratings of the claims", (method,), _boxes(run, names), tables)


def _boxes(run: Run, names: dict[str, str]) -> tuple[Figure, ...]:
    from analysis.rendering.run_figures import boxes

    launched, chosen = SimulationInputs.of(run).chosen, compared(run)
    arms = {CONTROL: CONTROL} | {arm_code(launched, name): name for name in chosen.names}
    panels: dict[str, dict[str, list[float]]] = {
        name: {arm: [] for arm in arms.values()} for name in names.values()
    }
    valid = run.claim_ratings.filter(claim__in=chosen.common_claims).exclude(score=None)
    means = valid.values_list("kpi_slug", "condition", "claim").annotate(Avg("score"))
    for kpi, code, _, mean in (rows := list(means.order_by("claim"))):
        panels[names[kpi]][arms[code]].append(mean)
    caption = (
        "Each claim's mean rating by simulated readers, on the claims that all conditions cover."
    )
    return (Figure(boxes(panels, measure="Simulated rating"), caption),) if rows else ()


def _ranks(report: Report, names: dict[str, str]) -> Section:
    kpi = t.text("KPI", "kpi", names)
    tests = t.whole("Simulated ratings", "n"), t.decimal("H", "h"), t.p_value("p", "p")
    pairs = ("Simulated contrast", contrast, False), t.p_value("Bonferroni p", "dunn_p")
    tables = (
        t.table("Kruskal-Wallis tests (simulated readers)", report["condition_tests"], kpi, *tests),
        t.table("Dunn's tests (simulated readers)", report["differences"], kpi, *pairs),
    )
    method = (
        "The paper's tests, on the claims that all conditions cover. They take every rating as "
        "independent, though ratings share personas, claims and texts. No verdict rests on them."
    )
    return Section("condition_tests", "Rank tests", (method,), tables=tables, tab="paper")
