"""What a refinement has found, generator by generator."""

from dataclasses import asdict
from typing import Any

from agents.loop.history import best_index
from agents.loop.plan import Plan
from agents.models import Generator, Run
from agents.refinement.records import first_and_best, target_means
from analysis.phrases import count, some_of

Row = dict[str, Any]


def generator_results(run: Run) -> tuple[list[Row], list[str]]:
    """The `generators` rows of a run's report, and their warnings."""
    plan = Plan.from_dict(run.inputs)
    generators = run.generators.select_related("claim", "kpi", "technique", "style")
    rows = []
    unconfirmed: dict[str, list[str]] = {}
    missing = 0
    for generator in generators.prefetch_related("iterations__prompt"):
        row = _row(generator)
        rows.append(row)
        missing += _missing_ratings(generator, len(plan.readers))
        if row["confirmation"] is None:
            name = f"claim {row['claim']}, {row['kpi']}"
            unconfirmed.setdefault(_why_unconfirmed(generator, plan), []).append(name)
    _adjust([row["confirmation"] for row in rows if row["confirmation"]])
    warnings = [f"{reason}: {some_of(names)}." for reason, names in unconfirmed.items()]
    if missing:
        warnings.append(
            f"Missing: {count(missing, 'rating')} with no valid reply. Each mean is of the "
            "personas who answered, so it can shift with who is missing."
        )
    return rows, warnings


def _row(generator: Generator) -> Row:
    means = target_means(generator)
    best = best_index(means) if means else None
    return {
        "number": generator.number,
        "claim": generator.claim.key,
        "kpi": generator.brief["target"],
        "technique": generator.technique.key,
        "style": generator.style.key,
        "stage": generator.stage,
        "scores": means,
        "best_iteration": None if best is None else best + 1,
        "best_text": None if best is None else generator.iterations.all()[best].text,
        "confirmation": _confirmation(generator),
    }


def _confirmation(generator: Generator) -> Row | None:
    from analysis.confirmation import welch_gain

    if generator.stage != Generator.Stage.DONE or not generator.confirmation_scores:
        return None
    first, best = (
        [score["mean"] for score in generator.confirmation_scores[source]]
        for source in ("first", "best")
    )
    gain = welch_gain(first, best)
    return None if gain is None else asdict(gain) | {"first_scores": first, "best_scores": best}


def _adjust(confirmations: list[Row]) -> None:
    from analysis.confirmation import benjamini_hochberg

    adjusted = benjamini_hochberg([confirmation["p"] for confirmation in confirmations])
    for confirmation, p in zip(confirmations, adjusted, strict=True):
        confirmation["p_adjusted"] = p


def _why_unconfirmed(generator: Generator, plan: Plan) -> str:
    if generator.stage != Generator.Stage.DONE:
        return "Not finished"
    if not plan.rules.confirmation_texts:
        return "No confirmation was asked for, so no gain is shown"
    first, best = first_and_best(generator)
    if first == best:
        return "The first prompt was the best, so there is no gain to confirm"
    return "The fresh texts' scores do not vary, so a gain has no interval"


def _missing_ratings(generator: Generator, panel_size: int) -> int:
    target = generator.brief["target"]
    scores = [iteration.scores[target] for iteration in generator.iterations.all()]
    scores += [score for drawn in generator.confirmation_scores.values() for score in drawn]
    return sum(panel_size - score["n"] for score in scores)
