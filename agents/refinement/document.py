"""A refinement's findings in words, tables and figures."""

from typing import Any

from agents.models import Run
from analysis.document import Column, Document, Figure, Section, Table
from analysis.phrases import count, number, p_value

Row = dict[str, Any]

FALSE_DISCOVERY_RATE = 0.05


def refinement_document(run: Run, report: Row) -> Document:
    names = {kpi["slug"]: kpi["name"] for kpi in run.inputs["qualities"]}
    rows = [row | {"kpi": names[row["kpi"]]} for row in report["generators"] if row["scores"]]
    if not rows:
        return Document((), (), ())
    return Document(_findings(report), (), (*_gains(rows), _scores(rows)))


def verdict(confirmation: Row) -> str:
    if confirmation["p_adjusted"] >= FALSE_DISCOVERY_RATE:
        return "No gain shown"
    return "Gain" if confirmation["gain"] > 0 else "Loss"


def _findings(report: Row) -> tuple[str, ...]:
    if report["status"] != "done":
        return ("Results so far may change, since the correction spans all the generators.",)
    rows = report["generators"]
    verdicts = [verdict(row["confirmation"]) for row in rows if row["confirmation"]]
    if not verdicts:
        finding = "No gain is shown: no generator has a confirmation."
    else:
        finding = (
            f"On fresh texts, the best prompt beat the first in {verdicts.count('Gain')} of "
            f"{count(len(rows), 'generator')}, and did worse in {verdicts.count('Loss')} "
            f"({len(verdicts)} tested, at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%})."
        )
    return finding, (
        f"The scores come from {count(report['personas'], 'simulated reader')}. "
        "Only a validation study can show what people prefer."
    )


def _gains(rows: list[Row]) -> list[Section]:
    cells = tuple(
        (
            row["claim"],
            row["kpi"],
            verdict(found),
            number(found["gain"], 1),
            f"{number(found['low'], 1)} to {number(found['high'], 1)}",
            p_value(found["p"]),
            p_value(found["p_adjusted"]),
        )
        for row in rows
        if (found := row["confirmation"])
    )
    columns = (
        *map(Column, ("Claim", "KPI", "Result")),
        *(Column(title, numeric=True) for title in ("Gain", "95% interval", "p", "Adjusted p")),
    )
    method = (
        "The same personas, with no memory, rated fresh texts from the first prompt and the best. "
        "The gain is in points out of 100, with a Welch interval whose unit is the text. The "
        "result follows the Benjamini-Hochberg adjusted p."
    )
    table = Table("Best prompt minus first", columns, cells)
    return [Section("confirmation", "Confirmation", (method,), tables=(table,))] if cells else []


def _scores(rows: list[Row]) -> Section:
    from analysis.figures import score_curves

    curves: dict[str, list[list[float]]] = {}
    for row in rows:
        curves.setdefault(row["kpi"], []).append(row["scores"])
    cells = tuple(
        (
            row["claim"],
            row["kpi"],
            f"{row['best_iteration']} of {len(row['scores'])}",
            number(row["scores"][0], 1),
            number(max(row["scores"]), 1),
            row["best_text"],
        )
        for row in rows
    )
    columns = (
        *map(Column, ("Claim", "KPI")),
        *(Column(title, numeric=True) for title in ("Best iteration", "First", "Peak")),
        Column("Best text (generated, not reviewed)"),
    )
    caution = (
        "A peak is not a gain. The best of many noisy scores lies above the truth, even when the "
        "rewrites do nothing."
    )
    return Section(
        "generators",
        "Scores by iteration",
        (caution,),
        (Figure(score_curves(curves), "The panel's mean on the target KPI, a line a generator."),),
        (Table("Generators", columns, cells),),
    )
