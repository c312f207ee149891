"""A refinement's findings in words, tables and figures."""

from dataclasses import replace
from typing import Any

from agents.kinds.refinement.inputs import RefinementInputs
from agents.models import Run
from analysis.document import Document, Figure, Section, Table
from analysis.phrases import count, number
from analysis.rendering import tabulating as t

Row = dict[str, Any]

FALSE_DISCOVERY_RATE = 0.05


def refinement_document(run: Run, report: Row) -> Document:
    names = {kpi.slug: kpi.name for kpi in RefinementInputs.of(run).qualities}
    rows = [row | {"kpi": names[row["kpi"]]} for row in report["generators"] if row["scores"]]
    if not rows:
        return Document((), (), ())
    return Document(
        findings(run, report), (), (*_gains(rows, report["held_out_personas"]), _scores(rows))
    )


def verdict(confirmation: t.Row) -> str:
    if confirmation["p_adjusted"] >= FALSE_DISCOVERY_RATE:
        return "No gain shown"
    return "Gain" if confirmation["gain"] > 0 else "Loss"


def findings(run: Run, report: Row) -> tuple[str, ...]:
    if report["headline"] is None:
        return ("No gain is shown yet. Results so far may change, since not all are confirmed.",)
    rows = report["generators"]
    confirmed = [row["confirmation"] for row in rows if row["confirmation"]]
    verdicts = list(map(verdict, confirmed))
    sentences = [_headline(report["headline"])]
    if len(rows) > 1 and verdicts:
        sentences.append(
            f"Taken singly, the best prompt beat the first in {verdicts.count('Gain')} of "
            f"{count(len(rows), 'generator')}, and did worse in {verdicts.count('Loss')} "
            f"({len(verdicts)} tested, at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%})."
        )
    first, best = (sum(each[f"{of}_blocked"] for each in confirmed) for of in ("first", "best"))
    if first or best:
        drawn = sum(len(each["best_scores"]) for each in confirmed)
        sentences.append(
            f"Of {drawn:,} fresh texts from the best prompts, {best:,} failed a check, against "
            f"{first:,} from the first. Their scores count in these figures."
        )
    if report["round"] > 1:
        sentences.append(_round(report))
    readers = count(report["personas"], "simulated reader")
    if report["held_out_personas"] and confirmed:
        readers += f", and the confirmation from {report['held_out_personas']} held out"
    caveat = "Only a validation study can show what people prefer."
    return *sentences, f"The scores come from {readers}. {caveat}"


def _headline(found: Row) -> str:
    if found["gain"] is None:
        why = (
            "the fresh scores do not vary" if found["tested"] else "no generator has a confirmation"
        )
        return f"No gain is shown: {why}."
    opening = {"gain": "Confirmed gain", "loss": "Confirmed loss"}.get(found["result"])
    spread = f", on average over {found['generators']} generators" * (found["generators"] > 1)
    return (
        f"{opening or 'No gain shown'}: on fresh texts, the best prompt scored "
        f"{found['gain']:+z.1f} points against the first{spread} (95% interval {t.span(found)})."
    )


def _round(report: Row) -> str:
    told = report["feedback"]
    return (
        f"This is round {report['round']}: its first prompts are the best of run "
        f"{report['from_run']}. Its managers were given {count(told['losses'], 'lost pair')}, "
        f"{count(told['flags'], 'flagged text')} and {count(told['comments'], 'comment')}."
    )


def _gains(rows: list[Row], held_out: int) -> list[Section]:
    confirmed = [row | row["confirmation"] for row in rows if row["confirmation"]]
    raters = "Held-out personas" if held_out else "The same personas"
    method = (
        f"{raters}, with no memory, rated fresh texts from the first prompt and the best. "
        "The gain is in points out of 100, with a Welch interval whose unit is the text. The "
        "result follows the Benjamini-Hochberg adjusted p."
    )
    table = t.table(
        "Best prompt minus first",
        confirmed,
        t.text("Claim", "claim"),
        t.text("KPI", "kpi"),
        ("Result", verdict, False),
        t.decimal("Gain", "gain"),
        t.interval(),
        t.p_value("p", "p"),
        t.p_value("Adjusted p", "p_adjusted"),
    )
    section = Section("confirmation", "Confirmation", (method,), tables=(_unfolded(table),))
    return [section] if confirmed else []


def _scores(rows: list[Row]) -> Section:
    from analysis.rendering.figures import score_curves

    curves: dict[str, list[list[float]]] = {}
    for row in rows:
        curves.setdefault(row["kpi"], []).append(row["scores"])
    table = t.table(
        "Generators",
        rows,
        t.text("Claim", "claim"),
        t.text("KPI", "kpi"),
        ("Best iteration", _best_of, True),
        ("First", lambda row: number(row["scores"][0], 1), True),
        ("Peak", lambda row: number(max(row["scores"]), 1), True),
        ("Best text (generated, not reviewed)", _best_text, False),
    )
    caution = (
        "A peak is not a gain. The best of many noisy scores lies above the truth, even when the "
        "rewrites do nothing. A peak may also belong to a text that the gate blocked."
    )
    return Section(
        "generators",
        "Scores by iteration",
        (caution,),
        (Figure(score_curves(curves), "The panel's mean on the target KPI, a line a generator."),),
        (_unfolded(table),),
    )


def _best_of(row: t.Row) -> str:
    return f"{row['best_iteration'] or 'None'} of {len(row['scores'])}"


def _best_text(row: t.Row) -> str:
    return row["best_text"] or "No text passed the gate."


def _unfolded(table: Table) -> Table:
    """However many generators there are, since these are the run's results."""
    return replace(table, collapsed=False)
