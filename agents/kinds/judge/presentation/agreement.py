"""A judge's calibration in words, figures and tables: how far it agrees with people."""

from collections.abc import Iterable

from agents.kinds.cards import card
from agents.kinds.judge.inputs import kpi_names
from agents.kinds.judge.presentation import sentences as say
from agents.kinds.judge.presentation.measures import Measures, Names, estimate, figures
from agents.kinds.judge.reporting.validity import why_not_real
from agents.models import Run
from agents.runs.jobs import Report
from analysis.document import Answer, Figure, Section
from analysis.evaluation.calibration.terms import FEWEST_SHARED
from analysis.rendering import tabulating as t

PANEL_STATISTICS = {
    "agreement": "Panel's scores with people",
    "vote_agreement": "Panel's majority choice with people",
    "agreement_where_shared": "Panel's scores with people, on shared pairs",
    "people_agreement": "People with each other, on shared pairs",
    "agreement_less_people": "Panel less people, on shared pairs (percentage points)",
}
RUBRIC_STATISTICS = {
    "agreement": "Model with people",
    "agreement_where_shared": "Model with people, on shared pairs",
    "people_agreement": PANEL_STATISTICS["people_agreement"],
    "agreement_less_people": "Model less people, on shared pairs (percentage points)",
}
WITH_TIES = {
    "same_answer": "Model and a person gave the same of three answers",
    "people_same_answer": "Two people gave the same of three answers",
}


def caveat(run: Run, row: t.Row) -> str:
    if reason := why_not_real(run):
        return f"no real verdict: {reason}"
    return "" if row["current"] else "out of date"


def findings(run: Run, report: Report) -> tuple[str, ...]:
    names, judge = kpi_names(run), say.judge_of(report)
    rows = report["verdicts"]
    return worded(
        report, (say.verdict_sentences(names[r["kpi"]], r, caveat(run, r), judge) for r in rows)
    )


def answers(run: Run, report: Report) -> tuple[Answer, ...]:
    found, judge = [], say.judge_of(report)
    for slug, name in kpi_names(run).items():
        [row] = t.where(report["verdicts"], kpi=slug)
        labels = worded(report, [f"The {judge} with people", "People with each other"])
        shown = ["agreement", *["people_agreement"] * (row["n_shared"] >= FEWEST_SHARED)]
        measures = Measures(report["measures"], {}).of(slug, *shown) if row["n_pairs"] else []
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
        finding, certainty = worded(report, say.answer_sentences(row, caveat(run, row), judge))
        found.append(Answer(name, finding, certainty, figure))
    return tuple(found)


def sections(run: Run, report: Report) -> list[Section]:
    """None until people have judged some of the model's pairs."""
    compared = {row["kpi"] for row in report["verdicts"] if row["n_pairs"]}
    names = {slug: name for slug, name in kpi_names(run).items() if slug in compared}
    if not names:
        return []
    by_gap = [_score_gap(report, names)] if report["n_personas"] else []
    return [_agreement(run, report, names), *by_gap]


def worded(report: Report, sentences: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(say.of_simulated, sentences) if report["simulated"] else sentences)


def _agreement(run: Run, report: Report, names: Names) -> Section:
    judge = say.judge_of(report)
    basis = (
        "The panel prefers the text with the higher mean score, over its personas and both orders, "
        "since scores are what a refinement goes by. A panel can agree with people more than they "
        "do with each other, as an average does."
        if report["n_personas"]
        else "The model prefers the text that it chose in both orders. This tests the rubric with "
        "this model, and says nothing of any panel."
    )
    paragraphs = [
        f"{basis} A tie, the {judge}'s or a person's, agrees by half with any answer, so chance "
        "stays at 50%. Intervals allow for pairs that share a text.",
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
    measures = Measures(report["measures"], names)
    shown = {"agreement": judge.capitalize(), "people_agreement": "People"}
    figure = Figure(
        measures.plot(shown, "Agreement with people"),
        f"How often the {judge} agrees with a person, and one person with another.",
    )
    labels = PANEL_STATISTICS if report["n_personas"] else RUBRIC_STATISTICS
    tables = verdicts, measures.table("Agreement in detail", labels | WITH_TIES)
    return Section("agreement", "Agreement with people", tuple(paragraphs), (figure,), tables)


def _score_gap(report: Report, names: Names) -> Section:
    from analysis.rendering.figures import dot_plot

    rows = [row for row in report["by_score_gap"] if row["kpi"] in names]
    bands = {name: t.where(rows, kpi=slug) for slug, name in names.items()}
    panels = {
        name: [estimate(say.band_name(row), row) for row in own] for name, own in bands.items()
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
        *figures("Agreement"),
        collapsed=True,
    )
    figure = Figure(plot, "Agreement with people, by the panel's score gap.")
    found = tuple(say.gap_finding(name, own) for name, own in bands.items())
    return Section("score-gap", "Agreement by score gap", (method,), (figure,), (table,), found)
