"""Estimates in words."""

from agents.models import Run
from agents.runs.cost.estimate import ASSUMED_SECONDS, Estimate
from agents.runs.cost.money import dollars
from analysis.phrases import count


def duration(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 90 * 60:
        return f"about {count(round(seconds / 60), 'minute')}"
    return f"about {seconds / 3600:,.1f} hours"


def estimate_in_words(run: Run, found: Estimate) -> list[str]:
    """The headline, and then what it rests on."""
    if not found.lines:
        return ["This run calls no language model, so it costs nothing."]
    cost = "cost unknown" if found.dollars is None else f"about {dollars(found.dollars)}"
    sentences = [
        f"Up to {count(found.calls, 'call')}, {cost}, {duration(found.seconds)}.",
        f"About {found.input_tokens:,} tokens in and {found.output_tokens:,} out. Early stops and "
        "cached prompts lower this; invalid replies, which are asked again, raise it.",
    ]
    if unpriced := sorted({line.model for line in found.lines if line.dollars is None}):
        sentences.append(f"To see the cost, enter prices under Models for {', '.join(unpriced)}.")
    if any(not line.measured and line.seconds_a_call for line in found.lines):
        sentences.append(
            f"Until a model has played a role, this assumes {ASSUMED_SECONDS:g} seconds a call "
            "and no thinking tokens, which can multiply the output."
        )
    if (run.budget_calls is not None and run.budget_calls < found.calls) or (
        run.budget_dollars is not None and run.budget_dollars < (found.dollars or 0)
    ):
        sentences.append("The budget is below this, so the run may pause before its end.")
    return sentences
