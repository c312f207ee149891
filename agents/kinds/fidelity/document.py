"""A fidelity test in words, figures and tables, and its methods."""

from collections.abc import Iterator

from agents.kinds.cards import card
from agents.kinds.fidelity.report import side_of_chance
from agents.kinds.fidelity.steps import inputs_in
from agents.kinds.readers import personas_in_words, posts_gap
from agents.models import Run
from agents.runs.jobs import Report
from agents.runs.reports.methods import PAPER
from analysis.document import Answer, Document, Figure, Section
from analysis.phrases import MISSING, count, number, percent
from analysis.rendering import tabulating as t

VERDICTS = {
    1: "The personas knew their authors' posts more often than chance.",
    0: "The personas cannot be told from chance at knowing their authors' posts.",
    -1: "The personas knew their authors' posts less often than chance.",
    None: "There is no verdict: that takes answers from two or more personas.",
}
LIMITS = "Knowing an author's posts does not show that a persona reacts to replies as they would."


def document(run: Run, report: Report) -> Document:
    [overall] = report["fidelity"]
    if not overall["n"]:
        return Document((), (), ())
    sections = (_by_persona(report),)
    if run.status != Run.Status.DONE:
        return Document(("There is no verdict until the run is done.",), (), sections)
    answer = _answer(report["panel"], overall)
    summary = answer.finding, answer.certainty, LIMITS
    return Document(summary, (), sections, answers=(answer,), trust=LIMITS)


def methods(run: Run, report: Report) -> Iterator[str]:
    inputs = inputs_in(run)
    asked, [overall] = sum(map(len, inputs.tests)), report["fidelity"]
    most = max(map(len, inputs.tests)) // 2
    up_to = "up to " * (asked < 2 * most * len(inputs.tests))
    yield (
        f"Following {PAPER}, we tested the fidelity of {personas_in_words(inputs.readers)}. Played "
        f"by a model, each was shown {up_to}{count(most, 'held-out post')} by its author and as "
        "many by the other personas' authors, one a call in random order, and said whether its "
        "author wrote the post. No persona's prompt held any of those posts, or a near copy."
    )
    if inputs.untested:
        yield f"We left out {count(len(inputs.untested), 'persona')} with no posts to test on."
    yield (
        f"The analysis rests on {count(overall['n'], 'valid answer')} of {asked:,}. We report "
        "accuracy, and F1 with own posts as the positive class. Accuracy counts as different from "
        "chance if its 95% interval, clustered by persona, leaves out chance, and an exact "
        "two-sided binomial test against one half gives p < 0.05."
    )
    yield posts_gap(inputs.readers)


def _answer(panel: str, overall: t.Row) -> Answer:
    interval = {"low": overall["clustered_low"], "high": overall["clustered_high"]}
    certainty = (
        f"They were right in {percent(overall['accuracy'])} of {count(overall['n'], 'answer')} "
        f"(95% interval, clustered by persona: {_span(interval)}), where chance is "
        f"{percent(overall['chance'])}. F1 was {number(t.or_nan(overall['f1']))}."
    )
    figure = card(
        panel,
        {count(overall["n_personas"], "persona"): {**overall, **interval}},
        "accuracy",
        measure="Accuracy",
        caption="The panel's accuracy, with a 95% interval clustered by persona.",
        baseline=("Chance", overall["chance"]),
        limits=(0, 1),
    )
    return Answer(panel, VERDICTS[side_of_chance(overall)], certainty, figure)


def _by_persona(report: Report) -> Section:
    from analysis.rendering.figures import Estimate, dot_plot

    [overall], rows = report["fidelity"], report["fidelity_by_persona"]
    estimates = [
        Estimate(row["persona"], *(t.or_nan(row[k]) for k in ("accuracy", "chance", "low", "high")))
        for row in rows
    ]
    plot = dot_plot({report["panel"]: estimates}, measure="Accuracy", rows="Persona", limits=(0, 1))
    table = t.table(
        "Accuracy and F1",
        [overall | {"persona": "All"}, *rows],
        t.text("Persona", "persona"),
        t.whole("Answers", "n"),
        t.share("Accuracy", "accuracy"),
        t.share("Chance", "chance"),
        ("Wilson 95% interval", _span, True),
        t.decimal("F1", "f1", 2),
        t.share("Called its own", "said_own"),
    )
    method = (
        "F1 takes the author's own posts as the positive class. A persona that calls every post "
        "its own gets an F1 of 0.67, so read accuracy first. One persona's accuracy rests on at "
        f"most {count(max(row['n'] for row in rows), 'answer')}."
    )
    figure = Figure(plot, "Each persona's accuracy, with a 95% Wilson interval.")
    return Section("fidelity", "Fidelity", (method,), (figure,), (table,))


def _span(row: t.Row) -> str:
    return MISSING if row["low"] is None else f"{percent(row['low'])} to {percent(row['high'])}"
