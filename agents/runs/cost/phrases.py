"""Estimates in words."""

from agents.models import Run
from agents.runs.cost.estimate import ASSUMED_SECONDS, Estimate
from agents.runs.cost.money import dollars
from agents.runs.cost.obstacles import obstacles
from agents.runs.snapshot.language import launch_notes, reading_warnings
from agents.runs.snapshot.prompt_choices import rule_warnings
from analysis.document import Caution
from analysis.phrases import count


def duration(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 90 * 60:
        return f"about {count(round(seconds / 60), 'minute')}"
    return f"about {seconds / 3600:,.1f} hours"


def estimate_in_words(run: Run, found: Estimate) -> list[str]:
    """The headline, what it rests on, and what to know before the launch."""
    cautions = [*map(Caution, obstacles(run, found)), *_cut_short(found), *rule_warnings(run)]
    return [*_cost(run, found), *cautions, *(reading_warnings(run) or launch_notes(run))]


def trial_in_words(size: str, found: Estimate) -> str:
    cost = "" if found.dollars is None else f" and about {dollars(found.dollars)}"
    return (
        f"A trial of {size} takes {count(found.calls, 'call')}{cost}. It shows whether the model "
        "copes, and what the full run would really cost."
    )


def _cut_short(found: Estimate) -> list[str]:
    return [
        Caution(
            f"The {line.role_name.lower()} may need more than the {line.cut_at:,} tokens that "
            f"{line.model} allows a reply. Raise that under Models, or replies may be cut short."
        )
        for line in found.lines
        if line.cut_at
    ]


def _cost(run: Run, found: Estimate) -> list[str]:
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
