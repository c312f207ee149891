"""How well each persona knew its author's posts, as JSON and as a document."""

from typing import Any

from agents.kinds.fidelity.inputs import FidelityInputs
from agents.models import Run
from agents.runs.jobs import Report
from analysis.document import Document, Figure, Section
from analysis.phrases import MISSING, count, number, percent, some_of
from analysis.rendering import tabulating as t

ANSWER_COLUMNS = ("persona", "post", "own", "said_own")


def answer_rows(run: Run) -> list[dict[str, Any]]:
    readers = FidelityInputs.of(run).readers
    return [
        {
            "persona": readers[answer.persona - 1].pseudonym,
            "post": answer.number,
            "own": int(answer.own),
            "said_own": None if answer.said_own is None else int(answer.said_own),
        }
        for answer in run.attributions.all()
    ]


def report(run: Run) -> Report:
    import pandas as pd

    from analysis.evaluation.fidelity import fidelity as measure
    from analysis.results import as_json

    inputs = FidelityInputs.of(run)
    found = as_json(measure(pd.DataFrame(answer_rows(run), columns=ANSWER_COLUMNS)))
    if inputs.untested:
        found["warnings"].append(f"Not tested, for want of posts: {some_of(inputs.untested)}.")
    if inputs.invented:
        found["warnings"].append(
            "These personas are invented, so the test shows that they differ from each other, "
            "and not that they resemble anyone."
        )
    return {"panel": inputs.panel, **found}


def document(run: Run, report: Report) -> Document:
    from analysis.rendering.figures import Estimate, dot_plot

    [overall], rows = report["fidelity"], report["fidelity_by_persona"]
    if not overall["n"]:
        return Document((), (), ())
    estimates = [
        Estimate(row["persona"], *(t.or_nan(row[k]) for k in ("accuracy", "chance", "low", "high")))
        for row in rows
    ]
    plot = dot_plot({report["panel"]: estimates}, measure="Accuracy", rows="Persona", limits=(0, 1))
    table = t.table(
        "Accuracy and F1",
        [overall | {"persona": "All"}, *rows],
        t.text("Persona", "persona"),
        t.whole("Posts", "n"),
        t.share("Accuracy", "accuracy"),
        t.share("Chance", "chance"),
        ("Wilson 95% interval", lambda row: _span(row["low"], row["high"]), True),
        t.decimal("F1", "f1", 2),
        t.share("Called its own", "said_own"),
    )
    method = (
        "F1 takes the author's own posts as the positive class. A persona that calls every post "
        "its own gets an F1 of 0.67, so read accuracy first. With ten posts, one persona's "
        "accuracy is rough."
    )
    figure = Figure(plot, "Each persona's accuracy, with a 95% Wilson interval.")
    section = Section("fidelity", "Fidelity", (method,), (figure,), (table,))
    return Document(_findings(overall), (), (section,))


def _span(low: float | None, high: float | None) -> str:
    return MISSING if low is None or high is None else f"{percent(low)} to {percent(high)}"


def _findings(overall: t.Row) -> tuple[str, ...]:
    low, high, chance = overall["clustered_low"], overall["clustered_high"], overall["chance"]
    if low is None or not t.is_significant(overall["p"]) or low <= chance <= high:
        verdict = "That cannot be told from"
    else:
        verdict = f"That is {'above' if low > chance else 'below'}"
    return (
        f"Personas were right about {percent(overall['accuracy'])} of "
        f"{count(overall['n'], 'held-out post')} (95% interval, clustered by persona: "
        f"{_span(low, high)}), with an F1 of {number(t.or_nan(overall['f1']))}. "
        f"{verdict} the {percent(chance)} of chance.",
        "Knowing an author's posts does not show that a persona reacts to replies as they would.",
    )
