"""A calibration's report in words, figures and tables."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from agents.kinds.calibration.inputs import kpi_names
from agents.kinds.calibration.presentation import sentences as say
from agents.kinds.calibration.validity import why_not_real
from agents.kinds.cards import card
from agents.models import Run
from agents.runs.jobs import Report
from analysis.document import Answer, Document, Figure, Section, Table
from analysis.evaluation.calibration.terms import FEWEST_SHARED, LENGTH_RATIO
from analysis.phrases import MISSING, count, number
from analysis.rendering import tabulating as t

if TYPE_CHECKING:
    from analysis.rendering.figures import Estimate

Names = Mapping[str, str]

STATISTICS = {
    "agreement": "Panel's scores with people",
    "vote_agreement": "Panel's majority choice with people",
    "agreement_where_shared": "Panel's scores with people, on shared pairs",
    "people_agreement": "People with each other, on shared pairs",
    "agreement_less_people": "Panel less people, on shared pairs (percentage points)",
    "panel_left": "Panel chose the first",
    "people_left": "People chose the first",
    "steady": "A persona chose the same text in both orders",
    "left_lead": "Panel's score for the first less the second (points)",
    "panel_longer": "Panel scored the longer higher",
    "people_longer": "People chose the longer",
    "longer_less_people": "Panel less people (percentage points)",
}


def caveat(run: Run, row: t.Row) -> str:
    if reason := why_not_real(run):
        return f"no real verdict: {reason}"
    return "" if row["current"] else "out of date"


def findings(run: Run, report: Report) -> tuple[str, ...]:
    if run.study is None:
        return ("The study has been deleted, so there are no people to compare the panel with.",)
    names = kpi_names(run)
    verdicts = (
        say.verdict_sentences(names[r["kpi"]], r, caveat(run, r)) for r in report["verdicts"]
    )
    return (
        f"The panel {report['panel']} ({count(report['n_personas'], 'persona')}) "
        f"{'judged' if run.status == Run.Status.DONE else 'was given'} {report['n_pairs']:,} of "
        f"{count(report['pairs_available'], 'pair')} from the study {run.study}, in both orders. "
        f"It is compared with the choices of {count(report['n_annotators'], _who(report))}.",
        *_worded(report, verdicts),
    )


def document(run: Run, report: Report) -> Document:
    names = {
        slug: name
        for slug, name in kpi_names(run).items()
        if t.where(report["verdicts"], kpi=slug)[0]["n_pairs"]
    }
    if not names:
        return Document(findings(run, report) if run.status == Run.Status.DONE else (), (), ())
    sections = (
        _agreement(run, report, names),
        _score_gap(report, names),
        _position(report, names),
        _length(report, names),
    )
    return Document(
        (*findings(run, report), say.LIMITS),
        (),
        sections,
        certainty=(say.LIMITS,),
        answers=_answers(run, report) if run.status == Run.Status.DONE else (),
        trust=say.SCOPE,
        scope=(
            f"{count(report['n_personas'], 'persona')} against "
            f"{count(report['n_annotators'], _who(report))}."
        ),
    )


def _answers(run: Run, report: Report) -> tuple[Answer, ...]:
    answers = []
    for slug, name in kpi_names(run).items():
        [row] = t.where(report["verdicts"], kpi=slug)
        labels = _worded(report, ["The panel with people", "People with each other"])
        shown = ["agreement", *["people_agreement"] * (row["n_shared"] >= FEWEST_SHARED)]
        measures = _rows(report, slug, *shown) if row["n_pairs"] else []
        if measures:
            # The picture shows the interval that the verdict quotes.
            measures[0] = {**measures[0], "low": row["low"], "high": row["high"]}
        figure = card(
            name,
            dict(zip(labels, measures, strict=False)),
            "value",
            measure="Agreement",
            caption="The share of choices in agreement, with 95% intervals.",
            baseline=("Chance", row["chance"]),
            limits=(0, 1),
        )
        finding, certainty = _worded(report, say.answer_sentences(row, caveat(run, row)))
        answers.append(Answer(name, finding, certainty, figure))
    return tuple(answers)


def _who(report: Report) -> str:
    return "simulated annotator" if report["simulated"] else "annotator"


def _worded(report: Report, sentences: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(say.of_simulated, sentences) if report["simulated"] else sentences)


def _agreement(run: Run, report: Report, names: Names) -> Section:
    paragraphs = [
        "The panel prefers the text with the higher mean score, over its personas and both orders, "
        "since scores are what a refinement goes by. A tie counts as half. Intervals allow for "
        "pairs that share a text. A panel can agree with people more than they do with each other, "
        "as an average does.",
        say.RULE,
    ]
    if any(row["n_shared"] < FEWEST_SHARED for row in report["verdicts"]):
        paragraphs.append(
            "To learn how far people agree with each other, calibrate on a study in which they "
            "share pairs: full overlap, shared or anchored."
        )
    verdicts = t.table(
        "Verdicts",
        report["verdicts"],
        t.text("KPI", "kpi", kpi_names(run)),
        ("Verdict", lambda row: say.verdict_label(row, caveat(run, row)).capitalize(), False),
        t.whole("Pairs", "n_pairs"),
        t.share("Agreement", "agreement"),
        ("95% interval", lambda row: say.span(row["low"], row["high"]), True),
        t.share("Chance", "chance"),
        t.share("Bar", "bar"),
        t.share("Benchmark", "benchmark"),
    )
    shown = {"agreement": "Panel", "people_agreement": "People"}
    figure = Figure(
        _plot(report, names, shown, "Agreement with people"),
        "How often the panel agrees with a person, and one person with another.",
    )
    statistics = list(STATISTICS)[:5]
    tables = verdicts, _table("Agreement in detail", report, names, *statistics)
    return Section("agreement", "Agreement with people", tuple(paragraphs), (figure,), tables)


def _score_gap(report: Report, names: Names) -> Section:
    from analysis.rendering.figures import dot_plot

    rows = [row for row in report["by_score_gap"] if row["kpi"] in names]
    bands = {name: t.where(rows, kpi=slug) for slug, name in names.items()}
    panels = {
        name: [_estimate(say.band_name(row), row) for row in own] for name, own in bands.items()
    }
    plot = dot_plot(panels, measure="Agreement with people", rows="Score gap", limits=(0, 1))
    method = (
        "The gap is between the panel's mean scores for a pair's two texts, out of 100. If its "
        "scores mean anything, agreement rises with the gap. Be wary of a gain in a refinement "
        "whose size lies in a band that is at chance. The intervals are not adjusted for the "
        "number of bands."
    )
    table = t.table(
        "Agreement by score gap",
        rows,
        t.text("KPI", "kpi", names),
        ("Gap in points", say.band_name, False),
        *_figures("Agreement"),
        collapsed=True,
    )
    figure = Figure(plot, "Agreement with people, by the panel's score gap.")
    found = tuple(say.gap_finding(name, own) for name, own in bands.items())
    return Section("score-gap", "Agreement by score gap", (method,), (figure,), (table,), found)


def _position(report: Report, names: Names) -> Section:
    shown = {"panel_left": "Panel", "people_left": "People"}
    method = (
        "Each persona saw each pair in both orders, so a panel with no bias chooses the first "
        "reply half of the time. People's share can also stray if the study did not shuffle sides."
    )
    plot = _plot(report, names, shown, "Chose the first reply")
    figure = Figure(plot, "How often the reply shown first was chosen.")
    table = _table("Position bias", report, names, *shown, "steady", "left_lead")
    found = (
        say.position_finding(name, *_rows(report, slug, *shown)) for slug, name in names.items()
    )
    parts = (method,), (figure,), (table,), _worded(report, found)
    return Section("position", "Position bias", *parts, tab="reliability")


def _length(report: Report, names: Names) -> Section:
    shown = {"panel_longer": "Panel", "people_longer": "People"}
    statistics = *shown, "longer_less_people"
    method = (
        f"These are the pairs in which one text has at least {LENGTH_RATIO - 1:.0%} more "
        "characters. Longer replies may be better, so the bias is the difference from people."
    )
    plot = _plot(report, names, shown, "Preferred the longer reply")
    figure = Figure(plot, "How often the longer reply was preferred.")
    table = _table("Length bias", report, names, *statistics)
    found = (
        say.length_finding(name, *_rows(report, slug, *statistics)) for slug, name in names.items()
    )
    parts = (method,), (figure,), (table,), _worded(report, found)
    return Section("length", "Length bias", *parts, tab="reliability")


def _rows(report: Report, kpi: str, *statistics: str) -> list[t.Row]:
    return [t.where(report["measures"], kpi=kpi, statistic=name)[0] for name in statistics]


def _plot(report: Report, names: Names, shown: Names, measure: str) -> str:
    from analysis.rendering.figures import dot_plot

    panels = {
        name: [_estimate(shown[row["statistic"]], row) for row in _rows(report, slug, *shown)]
        for slug, name in names.items()
    }
    return dot_plot(panels, measure=measure, rows="Judge", limits=(0, 1))


def _estimate(label: str, row: t.Row) -> "Estimate":
    from analysis.rendering.figures import Estimate

    return Estimate(label, *(t.or_nan(row[key]) for key in ("value", "chance", "low", "high")))


def _table(title: str, report: Report, names: Names, *statistics: str) -> Table:
    rows = [row for slug in names for row in _rows(report, slug, *statistics)]
    labels = t.text("KPI", "kpi", names), t.text("Statistic", "statistic", STATISTICS)
    return t.table(title, rows, *labels, *_figures("Value"), collapsed=True)


def _figures(title: str) -> list[t.Field]:
    def shown(row: t.Row, key: str) -> str:
        if row.get("statistic") == "left_lead":
            return number(t.or_nan(row[key]), 1)
        return say.share(row[key]) if row["chance"] else say.points(row[key])

    def interval(row: t.Row) -> str:
        return MISSING if row["low"] is None else f"{shown(row, 'low')} to {shown(row, 'high')}"

    return [
        t.whole("Pairs", "n_pairs"),
        (title, lambda row: shown(row, "value"), True),
        ("95% interval", interval, True),
        ("Chance", lambda row: shown(row, "chance"), True),
    ]
