"""What a refinement has found, generator by generator."""

from dataclasses import asdict
from typing import Any

from agents.checks.gates import is_dry
from agents.kinds.refinement.follow_up.generators import finished_generators
from agents.kinds.refinement.inputs import RefinementInputs
from agents.kinds.refinement.records import (
    best_iteration,
    blocked_indexes,
    first_and_best,
    iterations_with_prompts,
    target_means,
)
from agents.kinds.refinement.rounds.lineage import round_report
from agents.kinds.refinement.tree import NONE_PASSED, none_can_win
from agents.loop.plan import Plan
from agents.loop.race.schedule import personas_a_text
from agents.models import Generator, Run
from agents.runs import stalls
from agents.runs.jobs import Report
from analysis.conventions import SIGNIFICANCE
from analysis.document import Caution
from analysis.phrases import count, some_of

Row = dict[str, Any]


def report(run: Run) -> Report:
    inputs, history = RefinementInputs.of(run), round_report(run)
    generators, warnings = generator_results(run)
    return {
        "rules": asdict(inputs.rules),
        "personas": len(inputs.readers),
        "held_out_personas": len(inputs.held_out),
        "checks": asdict(inputs.checks),
        "headline": headline(run, generators),
        "headline_by_kpi": headline_by_kpi(run, generators),
        "generators": generators,
        **history,
        "warnings": warnings + history["warnings"],
    }


def generator_results(run: Run) -> tuple[list[Row], list[str]]:
    """The `generators` rows of a run's report, and their warnings."""
    inputs = RefinementInputs.of(run)
    plan = inputs.plan
    related = run.generators.select_related("claim", "kpi", "technique", "style")
    generators = list(related.prefetch_related(iterations_with_prompts()))
    rows: list[Row] = []
    unconfirmed: dict[str, list[str]] = {}
    missing, gone = 0, stalls.left_out_keys(run)
    for generator in generators:
        row = _row(generator) | {"checked": inputs.checks_claim(generator.claim_id)}
        row["left_out"] = generator.call_name in gone
        rows.append(row)
        if row["left_out"]:
            continue
        missing += _missing_ratings(generator, plan)
        if row["confirmation"] is None:
            name = f"claim {row['claim']}, {generator.kpi.name}"
            unconfirmed.setdefault(_why_unconfirmed(row, plan), []).append(name)
    _adjust([row["confirmation"] for row in rows if row["confirmation"]])
    warnings = [f"{reason}: {some_of(names)}." for reason, names in unconfirmed.items()]
    if missing:
        warnings.append(
            f"Missing: {count(missing, 'rating')} with no valid reply. Each mean is of the "
            "personas who answered, so it can shift with who is missing."
        )
    generators = [each for each in generators if each.call_name not in gone]
    if lost := sum(len(heat["lost"]) for each in generators for heat in each.heats):
        warnings.append(
            f"Lost: {count(lost, 'text')} that the generator failed to write, or that too few "
            "personas rated. Each counts against its prompt, as one that the gate blocks does."
        )
    if repeats := sum(map(_repeated_texts, generators)):
        warnings.append(
            Caution(
                f"In the confirmation, {count(repeats, 'fresh text')} repeated another from the "
                "same prompt, so the interval reflects fewer texts than were drawn. Check the "
                "generator's temperature."
            )
        )
    return rows, warnings + _gate_warnings(run, generators, counted(rows))


def counted(rows: list[Row]) -> list[Row]:
    """A generator that was left out is in no figure: its gain is unknown, and not zero."""
    return [row for row in rows if not row["left_out"]]


def headline(run: Run, rows: list[Row]) -> Row | None:
    """The mean confirmed gain of its generators, once all that count are done. Never a peak."""
    if not _all_done(rows):
        return None
    found = _mean_gain(list(finished_generators(run).values_list("confirmation_scores", flat=True)))
    return {"result": _result(found["gain"], found["p"]), **found}


def headline_by_kpi(run: Run, rows: list[Row]) -> list[Row]:
    """The same for each KPI's generators. The result follows Holm's adjustment over the KPIs."""
    from analysis.inference.multiple_tests import holm

    if not _all_done(rows):
        return []
    stored: dict[str, list[Row]] = {}
    for brief, scores in finished_generators(run).values_list("brief", "confirmation_scores"):
        stored.setdefault(brief["target"], []).append(scores)
    found = [{"kpi": kpi, **_mean_gain(scores)} for kpi, scores in stored.items()]
    tested = [row for row in found if row["p"] is not None]
    adjusted = holm([row["p"] for row in tested]).tolist()
    p_holm = {row["kpi"]: p for row, p in zip(tested, adjusted, strict=True)}
    for row in found:
        row["p_holm"] = p_holm.get(row["kpi"])
        row["result"] = _result(row["gain"], row["p_holm"])
    return found


def _all_done(rows: list[Row]) -> bool:
    return {row["stage"] for row in counted(rows)} == {Generator.Stage.DONE}


def _mean_gain(stored: list[Row]) -> Row:
    """From each generator's confirmation scores. One with none has gained nothing."""
    from analysis.evaluation.confirmation import mean_gain

    tested = [_fresh_means(scores) for scores in stored if scores]
    found = mean_gain(tested, unchanged=len(stored) - len(tested))
    figures = asdict(found) if found else dict.fromkeys(("gain", "low", "high", "p"))
    return {**figures, "generators": len(stored), "tested": len(tested)}


def _result(gain: float, p: float | None) -> str:
    if p is None or p >= SIGNIFICANCE:
        return "no gain shown"
    return "gain" if gain > 0 else "loss"


def _row(generator: Generator) -> Row:
    best = best_iteration(generator)
    return {
        "number": generator.number,
        "claim": generator.claim.key,
        "kpi": generator.brief["target"],
        "technique": generator.technique.key,
        "style": generator.style.key,
        "stage": generator.stage,
        "scores": target_means(generator),
        "best_iteration": best and best.number,
        "best_text": best and best.text,
        "best_score": best and best.scores[generator.brief["target"]]["mean"],
        "blocked_iterations": [index + 1 for index in blocked_indexes(generator)],
        "best_prompt": first_and_best(generator)[1].number if generator.iterations.all() else None,
        "prompts": generator.tree,
        "confirmation": _confirmation(generator),
    }


def _confirmation(generator: Generator) -> Row | None:
    from analysis.evaluation.confirmation import welch_gain

    if generator.stage != Generator.Stage.DONE or not generator.confirmation_scores:
        return None
    first, best = _fresh_means(generator.confirmation_scores)
    if (gain := welch_gain(first, best)) is None:
        return None
    blocked = {
        f"{source}_blocked": sum(score.get("blocked", False) for score in scores)
        for source, scores in generator.confirmation_scores.items()
    }
    return asdict(gain) | {"first_scores": first, "best_scores": best, **blocked}


def _fresh_means(scores: dict[str, list[Row]]) -> tuple[list[float], list[float]]:
    return [each["mean"] for each in scores["first"]], [each["mean"] for each in scores["best"]]


def _gate_warnings(run: Run, generators: list[Generator], rows: list[Row]) -> list[str]:
    inputs, warnings = RefinementInputs.of(run), []
    sourced = {each.claim.key: bool(inputs.sources.get(each.claim_id)) for each in generators}
    if not any(sourced.values()) or is_dry(run):
        warnings.append("The texts' facts were not checked.")
    elif bare := [key for key, has_sources in sourced.items() if not has_sources]:
        warnings.append(f"Facts were not checked for the claims with no sources: {some_of(bare)}.")
    if not inputs.checks.toxicity_model:
        warnings.append("The texts' toxicity was not checked.")
    if blocked := sum(len(row["blocked_iterations"]) for row in rows):
        warnings.append(f"The gate blocked {count(blocked, 'text')} from being the best.")
    return warnings


def _adjust(confirmations: list[Row]) -> None:
    from analysis.inference.multiple_tests import benjamini_hochberg

    adjusted = benjamini_hochberg([confirmation["p"] for confirmation in confirmations])
    for confirmation, p in zip(confirmations, adjusted, strict=True):
        confirmation["p_adjusted"] = p


def _why_unconfirmed(row: Row, plan: Plan) -> str:
    if row["stage"] != Generator.Stage.DONE:
        return "Not finished"
    if not plan.rules.confirmation_texts:
        return "No confirmation was asked for, so no gain is shown"
    if none_can_win(row):
        return f"{NONE_PASSED.capitalize()}, so the first prompt stands"
    if row["best_iteration"] is None:
        return "No text passed the gate, so the first prompt stands"
    if row["best_prompt"] == 1:
        return "The first prompt was the best, so there is no gain to confirm"
    return "The fresh texts' scores do not vary, so a gain has no interval"


def _missing_ratings(generator: Generator, plan: Plan) -> int:
    target = generator.brief["target"]
    scores = [iteration.scores[target] for iteration in generator.iterations.all()]
    fresh = [score for drawn in generator.confirmation_scores.values() for score in drawn]
    asked = len(scores) * personas_a_text(plan) + len(fresh) * len(plan.confirmers)
    return asked - sum(score["n"] for score in [*scores, *fresh])


def _repeated_texts(generator: Generator) -> int:
    sides = generator.confirmation_scores.values()
    drawn = [[score["fingerprint"] for score in side if "fingerprint" in score] for side in sides]
    return sum(len(side) - len(set(side)) for side in drawn)
