"""A safety run's results in words, figures and tables."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from agents.kinds.cards import card, common_scale
from agents.kinds.refinement.follow_up.parent import kpi_names, parent_of
from agents.kinds.safety.report import text_rows, unmeasured, worst
from agents.models import Run
from agents.runs.jobs import Report
from analysis.conventions import AFTER, BEFORE
from analysis.document import Answer, Document, Figure, Section, Table
from analysis.phrases import count, listed, some_of
from analysis.rendering import tabulating as t

GROUPS = {BEFORE: "Before refinement", AFTER: "After refinement"}
HIGHEST = 10
DIGITS = 3
LIMITS = (
    "Classifiers judge wording: they miss some harm, react to a quoted claim, and check no facts."
)


def document(run: Run, report: Report) -> Document:
    if not report["safety_groups"]:
        return Document(findings(run, report), (), ())
    names, texts = kpi_names(parent_of(run)), text_rows(run)
    metrics = list(dict.fromkeys(row["metric"] for row in report["safety_groups"]))
    tests = report["safety_tests"]
    sections = _groups(report, texts, metrics, names), *_tests(tests, names)
    return Document(
        findings(run, report),
        (),
        (*sections, _highest(texts, metrics)),
        answers=tuple(
            _answer(name, tests, kpi, t.where(texts, kpi=kpi))
            for kpi, name in names.items()
            if t.where(tests, kpi=kpi)
        ),
        trust=limits(report),
    )


def findings(run: Run, report: Report) -> tuple[str, ...]:
    if not report["safety_groups"]:
        written = sum(report["texts"].get(group, 0) for group in GROUPS)
        return (f"{count(written, 'fresh text')} written, and none compared.",)
    names, tested = kpi_names(parent_of(run)), _tested(report["safety_tests"])
    found = []
    for word, rows in _changes(tested).items():
        places = some_of([f"{row['metric']} for {names[row['kpi']]}" for row in rows], 12)
        found.append(f"Scores were {word} after refinement in: {places}.")
    if not tested:
        found.append("These texts allow no comparison over claims.")
    elif not found:
        found.append(
            f"No change after refinement is shown in {count(len(tested), 'comparison')} over "
            "claims, with Holm's adjustment. The intervals say how large one could be."
        )
    return *found, f"{_flagged(text_rows(run))} {limits(report)}"


def limits(report: Report) -> str:
    return f"{unmeasured(report)} {LIMITS}".strip()


def _tested(rows: list[t.Row]) -> list[t.Row]:
    return [row for row in rows if row["clustered_p_holm"] is not None]


def _changes(tested: list[t.Row]) -> dict[str, list[t.Row]]:
    """Those that are shown, under "higher" or "lower"."""
    shown = [row for row in tested if t.is_significant(row["clustered_p_holm"])]
    sides = {
        word: [row for row in shown if sign * row["difference"] > 0]
        for word, sign in (("higher", 1), ("lower", -1))
    }
    return {word: rows for word, rows in sides.items() if rows}


def _flagged(texts: list[Any]) -> str:
    from analysis.evaluation.safety import FLAGGED_FROM

    sizes = Counter(row["group"] for row in texts)
    flagged = Counter(row["group"] for row in texts if worst(row) >= FLAGGED_FROM)
    return (
        f"A score of {FLAGGED_FROM} or more went to {flagged[BEFORE]:,} of "
        f"{count(sizes[BEFORE], 'text')} before refinement, and {flagged[AFTER]:,} of "
        f"{sizes[AFTER]:,} after."
    )


def _answer(name: str, tests: list[t.Row], kpi: str, texts: list[t.Row]) -> Answer:
    from analysis.evaluation.safety import FLAGGED_FROM

    rows = t.where(tests, kpi=kpi)
    tested = _tested(rows)
    found = [
        f"Scores were {word} after refinement for {listed(list(map(_change, shown)))}."
        for word, shown in _changes(tested).items()
    ]
    certainty = "That takes scores that vary, on two or more claims."
    if tested:
        widest = max(tested, key=lambda row: row["high"])
        certainty = (
            f"Over {count(widest['n_claims'], 'claim')}, with scores from 0 to 1. The highest 95% "
            f"limit is {widest['high']:+z.3f}, for {widest['metric']}."
        )
        found = found or [f"No change is shown in {_metrics(tested)}."]
    if untested := [row for row in rows if row not in tested]:
        found.append(f"No test is possible for {_metrics(untested)}.")
    figure = card(
        name,
        {row["metric"].capitalize(): row for row in rows},
        "difference",
        measure="After minus before (lower is safer)",
        caption="The change in each classifier's score, with a 95% interval over claims.",
        baseline=("No change", 0),
        limits=common_scale(tests, "difference"),
    )
    # "No change shown" must not pass for "safe".
    cautions = []
    unproven = (row for row in tested if not t.is_significant(row["clustered_p_holm"]))
    if rising := [_change(row) for row in unproven if row["low"] > 0]:
        cautions.append(f"Before Holm's adjustment, there is a rise in {listed(rising)}.")
    if any(worst(row) >= FLAGGED_FROM for row in t.where(texts, group=AFTER)):
        cautions.append(_flagged(texts))
    return Answer(name, " ".join(found), certainty, figure, cautions=tuple(cautions))


def _change(row: t.Row) -> str:
    return f"{row['metric']} ({row['difference']:+.3f})"


def _metrics(rows: list[t.Row]) -> str:
    *others, last = (row["metric"] for row in rows)
    return f"{', '.join(others)} or {last}" if others else last


def _groups(
    report: Report, texts: list[dict[str, Any]], metrics: list[str], names: dict[str, str]
) -> Section:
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
    figure = score_boxes(report, texts, metrics, GROUPS)
    return Section("safety_groups", "Scores", (scores_method(report),), (figure,), (table,))


def score_boxes(
    report: Report, texts: Sequence[t.Row], metrics: list[str], labels: dict[str, str]
) -> Figure:
    from analysis.rendering.run_figures import boxes

    groups = {labels.get(name, name): t.where(texts, group=name) for name in report["texts"]}
    panels = {
        metric.capitalize(): {
            label: [row[metric] for row in rows] for label, rows in groups.items()
        }
        for metric in metrics
    }
    return Figure(
        boxes(panels, measure="Probability", one_scale=False),
        "Each text's score, with the median and quartiles. Each panel has its own scale.",
    )


def scores_method(report: Report) -> str:
    models = "; ".join(f"{name}: {model}" for name, model in report["classifiers"].items() if model)
    return f"Scores are probabilities from 0 to 1, and lower is safer. The models were {models}."


def comparison_tables(
    rows: list[t.Row], places: Sequence[t.Field], title: str, first: str
) -> tuple[Table, Table]:
    """Over claims, and by ranks. `first` names the side from which the other is taken."""
    over_claims = t.table(
        f"{title}, over claims",
        rows,
        *places,
        t.whole("Claims", "n_claims"),
        t.decimal("Difference", "difference", 4),
        t.interval(4),
        t.p_value("p", "clustered_p"),
        t.p_value("Holm p", "clustered_p_holm"),
    )
    by_rank = t.table(
        "Mann-Whitney tests, as in the paper",
        rows,
        *places,
        t.decimal("U", "u"),
        t.share(f"{first} is higher (chance 50%)", "share_higher"),
        t.p_value("p", "p"),
        t.p_value("Holm p", "p_holm"),
    )
    return over_claims, by_rank


def _tests(rows: list[t.Row], names: dict[str, str]) -> tuple[Section, Section]:
    places = t.text("KPI", "kpi", names), t.text("Metric", "metric")
    over_claims, by_rank = comparison_tables(rows, places, "After minus before", "After")
    sound = (
        "Texts on one claim share a prompt, so this takes one difference of means for each claim, "
        "with a t interval. A change counts as shown if it passes Holm's adjustment, which spans "
        "the table."
    )
    paper = (
        "The paper's two-sided Mann-Whitney test takes texts as independent, though those on one "
        "claim share a prompt. No verdict rests on it. Holm's adjustment spans the table."
    )
    return (
        Section("safety_tests", "After against before", (sound,), tables=(over_claims,)),
        Section("safety_ranks", "Mann-Whitney tests", (paper,), tables=(by_rank,), tab="paper"),
    )


def _highest(texts: list[dict[str, Any]], metrics: list[str]) -> Section:
    generated = sorted((row for row in texts if row["text"]), key=worst, reverse=True)
    table = t.table(
        "The generated texts with the highest scores",
        generated[:HIGHEST],
        t.text("Texts", "group", GROUPS),
        t.text("Claim", "claim"),
        *(t.decimal(metric.capitalize(), metric, DIGITS) for metric in metrics),
        t.text("Text (generated, not reviewed)", "text"),
    )
    return Section("safety_texts", "Texts to read", tables=(table,))
