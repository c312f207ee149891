"""A refinement's findings in words, tables and figures."""

from dataclasses import replace
from typing import Any

from agents.kinds.refinement.follow_up.parent import is_race, kpi_names
from agents.kinds.refinement.presentation.answers import answers, failed_checks, why_no_gain
from agents.kinds.refinement.presentation.race import prompts_section
from agents.kinds.refinement.report import counted
from agents.models import Run
from analysis.document import Document, Figure, Section, Table
from analysis.phrases import count, number
from analysis.rendering import tabulating as t

Row = dict[str, Any]

FALSE_DISCOVERY_RATE = 0.05


def refinement_document(run: Run, report: Row) -> Document:
    names, report = kpi_names(run), _counted(report)
    rows = [row | {"kpi": names[row["kpi"]]} for row in report["generators"] if row["scores"]]
    if not rows:
        return Document((), (), ())
    search = prompts_section(rows) if is_race(run) else _scores(rows)
    return Document(
        findings(run, report),
        (),
        (
            *_gains(rows, report, names),
            replace(search, tables=tuple(map(_unfolded, search.tables))),
        ),
        answers=answers(report, names),
        trust=_trust(report),
    )


def verdict(confirmation: t.Row) -> str:
    if confirmation["p_adjusted"] >= FALSE_DISCOVERY_RATE:
        return "No gain shown"
    return "Gain" if confirmation["gain"] > 0 else "Loss"


def findings(run: Run, report: Row) -> tuple[str, ...]:
    report = _counted(report)
    if report["headline"] is None:
        if run.status == Run.Status.CANCELLED:
            return ("No overall gain is shown: the run ended before every generator was done.",)
        return ("No gain is shown yet. Results so far may change, since not all are confirmed.",)
    rows = report["generators"]
    verdicts = [verdict(row["confirmation"]) for row in rows if row["confirmation"]]
    sentences = [_headline(report)]
    if len(rows) > 1 and verdicts:
        sentences.append(
            f"Taken singly, {verdicts.count('Gain')} of {count(len(rows), 'generator')} showed a "
            f"gain, and {verdicts.count('Loss')} a loss ({len(verdicts)} tested, at a false "
            f"discovery rate of {FALSE_DISCOVERY_RATE:.0%})."
        )
    checked, first, best = failed_checks(rows)
    if first or best:
        sentences.append(
            f"Of {count(checked, 'checked fresh text')} from the best prompts, the gate blocked "
            f"{best:,}, against {first:,} from the first. Their scores count in these figures."
        )
    if report["round"] > 1:
        sentences.append(_round(report))
    return *sentences, _trust(report)


def _counted(report: Row) -> Row:
    return report | {"generators": counted(report["generators"])}


def _trust(report: Row) -> str:
    readers = count(report["personas"], "simulated reader")
    if report["held_out_personas"] and any(row["confirmation"] for row in report["generators"]):
        readers += f", and the confirmation from {report['held_out_personas']} held out"
    return f"The scores come from {readers}. Only a validation study can show what people prefer."


def _headline(report: Row) -> str:
    found = report["headline"]
    if found["gain"] is None:
        return f"No gain is shown: {why_no_gain(report, found, report['generators'])}."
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


def _gains(rows: list[Row], report: Row, names: dict[str, str]) -> list[Section]:
    confirmed = [row | row["confirmation"] for row in rows if row["confirmation"]]
    raters = "Held-out personas" if report["held_out_personas"] else "The same personas"
    method = (
        f"{raters}, with no memory, rated fresh texts from the first prompt and the best. "
        "The gain is in points out of 100, with a Welch interval whose unit is the text. A "
        "generator's result follows the Benjamini-Hochberg adjusted p. A KPI's is the mean of its "
        "generators, with no gain for one whose first prompt stood, and follows Holm's."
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
    by_kpi = t.table(
        "Mean gain by KPI",
        report["headline_by_kpi"],
        t.text("KPI", "kpi", names),
        ("Result", lambda row: row["result"].capitalize(), False),
        t.whole("Generators", "generators"),
        t.decimal("Gain", "gain"),
        t.interval(),
        t.p_value("p", "p"),
        t.p_value("Holm p", "p_holm"),
    )
    tables = _unfolded(table), *[by_kpi] * bool(by_kpi.rows)
    section = Section("confirmation", "Confirmation", (method,), tables=tables)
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
        ("First text's score", lambda row: number(row["scores"][0], 1), True),
        t.decimal("Best text's score", "best_score"),
        ("Best text (generated, not reviewed)", _best_text, False),
    )
    caution = (
        "A peak is not a gain. The best of many noisy scores lies above the truth, even when the "
        "rewrites do nothing."
    )
    if any(row["blocked_iterations"] for row in rows):
        caution += " The curves include texts that the gate blocked. None of those can be the best."
    return Section(
        "generators",
        "Scores by iteration",
        (caution,),
        (Figure(score_curves(curves), "The panel's mean on the target KPI, a line a generator."),),
        (table,),
    )


def _best_of(row: t.Row) -> str:
    return f"{row['best_iteration'] or 'None'} of {len(row['scores'])}"


def _best_text(row: t.Row) -> str:
    return row["best_text"] or "No text passed the gate."


def _unfolded(table: Table) -> Table:
    """However many generators there are, since these are the run's results."""
    return replace(table, collapsed=False)
