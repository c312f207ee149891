"""A judge's position bias and length bias, in words, figures and tables."""

from collections.abc import Iterator

from agents.kinds.judge.presentation import sentences as say
from agents.kinds.judge.presentation.measures import Measures, Names
from agents.runs.jobs import Report
from analysis.document import Figure, Section, Table
from analysis.evaluation.calibration.terms import LENGTH_RATIO
from analysis.phrases import counted_share
from analysis.rendering import tabulating as t

# With more flips than this, most pairs have no winner.
MOSTLY_FLIPS = 0.5
CLUSTERED = "Intervals are clustered by claim, and count each pair once."
# Of `measures`. A refinement goes by a panel's scores, so a calibration shows their biases too.
BY_ORDER = {
    "panel_left": "Panel chose the first",
    "people_left": "People chose the first",
    "steady": "A persona chose the same text in both orders",
    "left_lead": "Panel's score for the first less the second (points)",
}
BY_LENGTH = {
    "panel_longer": "Panel scored the longer higher",
    "people_longer": "People chose the longer",
    "longer_less_people": "Panel less people (percentage points)",
}


def sections(report: Report, names: Names) -> list[Section]:
    measures = Measures(report["biases"], names)
    return [_position(report, measures), _length(report, measures)]


def in_brief(report: Report, kpi: str) -> str:
    left, flips, longer, people = _of(
        report, kpi, "model_left", "flips", "model_longer", "people_longer"
    )
    said = (
        f"It chose the reply shown first {_share(left)} of the time, and {_share(flips)} of its "
        "answers flipped with the order."
    )
    if longer["n_pairs"]:
        beside = f" ({say.people_of(report)}: {_share(people)})" if people["n_pairs"] else ""
        said += f" It preferred the longer reply {_share(longer)} of the time{beside}."
    return said


def cautions(report: Report, kpi: str) -> Iterator[str]:
    flips, difference = _of(report, kpi, "flips", "longer_less_people")
    judge = say.judge_of(report)
    if flips["value"] > MOSTLY_FLIPS:
        yield f"Most of the {judge}'s answers changed with the order, so they say little."
    if say.side_of(difference) > 0:
        yield f"The {judge} prefers longer replies more often than {say.people_of(report)} do."


def _of(report: Report, kpi: str, *statistics: str) -> list[t.Row]:
    return Measures(report["biases"], {}).of(kpi, *statistics)


def _share(row: t.Row) -> str:
    return counted_share(row["value"])


def _with_interval(row: t.Row) -> str:
    interval = "" if row["low"] is None else f" (95% interval {say.span(row['low'], row['high'])})"
    return f"{say.share(row['value'])} of the time{interval}"


def _judges(report: Report, model: str, people: str) -> dict[str, str]:
    beside = {people: say.people_of(report).capitalize()} if report["pairs_compared"] else {}
    return {model: say.judge_of(report).capitalize(), **beside}


def _as_calibrated(report: Report, biases: Measures, labels: Names) -> list[Table]:
    if not (report["n_personas"] and report["pairs_compared"]):
        return []
    title = "With the panel's scores, on the pairs that people judged"
    return [Measures(report["measures"], biases.names).table(title, labels)]


def _position(report: Report, measures: Measures) -> Section:
    shown, judge = _judges(report, "model_left", "people_left"), say.judge_of(report)
    method = (
        f"The {judge} saw each pair in both orders, so with no bias it chooses the first reply "
        "half of the time. A tie counts as half. A flip is an answer that changed with the order. "
        f"People's share can also stray if the study did not shuffle sides. {CLUSTERED}"
    )
    figure = Figure(
        measures.plot(shown, "Chose the first reply"), "How often the reply shown first was chosen."
    )
    labels = {name: f"{who} chose the first" for name, who in shown.items()} | {
        "flips": "Flips: the answer changed with the order",
    }
    tables = *_as_calibrated(report, measures, BY_ORDER), measures.table("Position bias", labels)
    found = tuple(f"{name}: {_by_order(report, slug)}" for slug, name in measures.names.items())
    parts = (method,), (figure,), tables, found
    return Section("position", "Position bias", *parts, tab="reliability")


def _by_order(report: Report, kpi: str) -> str:
    model, people, flips = _of(report, kpi, "model_left", "people_left", "flips")
    lean = {
        1: "favours the reply shown first",
        0: "shows no clear position bias",
        -1: "favours the reply shown second",
    }[say.side_of(model)]
    verdict = f"the {say.judge_of(report)} {lean}"
    if model["low"] is None:
        verdict = "these pairs allow no test of position bias"
    beside = f", and {say.people_of(report)} {say.share(people['value'])}" * bool(people["n_pairs"])
    return (
        f"{verdict}. It chose the first {_with_interval(model)}{beside}, where chance is "
        f"{model['chance']:.0%}. It flipped {_with_interval(flips)}."
    )


def _length(report: Report, measures: Measures) -> Section:
    shown = _judges(report, "model_longer", "people_longer")
    method = (
        f"These are the pairs in which one text has at least {LENGTH_RATIO - 1:.0%} more "
        "characters. A tie counts as half. Longer replies may be better, so the bias is the "
        "difference from people, on the pairs that both judged. Where longer is better, a judge "
        f"that errs less than one person also shows some difference. {CLUSTERED}"
    )
    figure = Figure(
        measures.plot(shown, "Preferred the longer reply"),
        "How often the longer reply was preferred.",
    )
    labels = {name: f"{who} preferred the longer" for name, who in shown.items()}
    if report["pairs_compared"]:
        labels["longer_less_people"] = "The difference (percentage points)"
    tables = *_as_calibrated(report, measures, BY_LENGTH), measures.table("Length bias", labels)
    found = tuple(f"{name}: {_by_length(report, slug)}" for slug, name in measures.names.items())
    parts = (method,), (figure,), tables, found
    return Section("length", "Length bias", *parts, tab="reliability")


def _by_length(report: Report, kpi: str) -> str:
    model, people, gap = _of(report, kpi, "model_longer", "people_longer", "longer_less_people")
    judge, others = say.judge_of(report), say.people_of(report)
    if not model["n_pairs"]:
        return "no pair's texts differ enough in length to tell."
    preferred = f"the {judge} preferred the longer reply {_with_interval(model)}"
    if not people["n_pairs"]:
        return f"{preferred}. Until people judge these pairs, that may be bias or merit."
    lean = {
        1: f"It prefers longer replies more often than {others} do",
        0: f"It shows no clear length bias beyond that of {others}",
        -1: f"It prefers longer replies less often than {others} do",
    }[say.side_of(gap)]
    verdict = "These pairs allow no test of the difference" if gap["low"] is None else lean
    return f"{preferred}, and {others} {say.share(people['value'])}. {verdict}."
