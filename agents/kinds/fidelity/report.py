"""How well each persona knew its author's posts, as JSON."""

from typing import Any

from agents.kinds.fidelity.inputs import FidelityInputs
from agents.kinds.fidelity.steps import inputs_in
from agents.models import Run
from agents.runs.jobs import Report
from analysis.document import Caution
from analysis.phrases import some_of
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

    inputs = inputs_in(run)
    found = as_json(measure(pd.DataFrame(answer_rows(run), columns=ANSWER_COLUMNS)))
    if inputs.untested:
        found["warnings"].append(f"Not tested, for want of posts: {some_of(inputs.untested)}.")
    if inputs.invented:
        found["warnings"].append(_invented(inputs))
    return {"panel": inputs.panel, **found}


def side_of_chance(overall: t.Row) -> int | None:
    """1 above, -1 below and 0 if unclear. Both tests must agree. None if there is no test."""
    low, high, chance = overall["clustered_low"], overall["clustered_high"], overall["chance"]
    if low is None:
        return None
    return (low > chance) - (high < chance) if t.is_significant(overall["p"]) else 0


def _invented(inputs: FidelityInputs) -> str:
    flags = [reader.invented for reader in inputs.readers]
    if all(flags):
        return Caution(
            "These personas are invented, so the test can show that they differ from each other, "
            "and not that they resemble anyone."
        )
    how_many = "At least 1" if None in flags else f"{flags.count(True):,}"
    verb = "are" if flags.count(True) > 1 else "is"
    return Caution(
        f"{how_many} of these {len(flags):,} personas {verb} invented. An invented one's answers "
        "count in the figures, and cannot show that it resembles anyone."
    )
