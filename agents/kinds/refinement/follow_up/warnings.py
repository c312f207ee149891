"""What the report of a run that follows a refinement must say of that refinement."""

from collections.abc import Sequence

from agents.kinds.refinement.follow_up.generators import count_unchanged, generators_used, loaded
from agents.kinds.refinement.follow_up.parent import parent_of
from agents.kinds.refinement.inputs import RefinementInputs
from agents.kinds.refinement.records import blocked_indexes
from agents.models import Generator, Run
from agents.roles.prompts import GENERATOR
from agents.runs.snapshot.role_models import models_by_role
from analysis.document import Caution
from analysis.phrases import count


def model_of(run: Run, role: str) -> str:
    settings = models_by_role(run)[role].settings
    return f"{settings.model_id} ({settings.provider})"


def writer_warnings(run: Run) -> list[str]:
    refiner, writer = (model_of(each, GENERATOR.name) for each in (parent_of(run), run))
    if refiner == writer:
        return []
    warning = f"The prompts were refined with {refiner}, but these texts are written by {writer}."
    return [Caution(warning)]


def score_warnings(run: Run) -> list[str]:
    """Why its refinement's means may not compare, for a run that compares them."""
    refinement, used = parent_of(run), generators_used(run)
    inputs = RefinementInputs.of(refinement)
    panel = len(inputs.readers)
    rows = used.values_list("brief", "iterations__scores")
    sizes = [scores[brief["target"]]["n"] for brief, scores in rows if scores]
    warnings: list[str] = [
        Caution(
            f"During run {refinement.pk}, the {change['role']} changed from {change['from']} to "
            f"{change['to']}. Scores from before and after may not compare."
        )
        for change in refinement.model_changes
    ]
    checked = loaded(used) if inputs.has_checks else []
    if blocked := sum(len(blocked_indexes(generator)) for generator in checked):
        warnings.append(
            f"The gate blocked the texts of {count(blocked, 'iteration')}. Their scores count in "
            "curves and peaks, though none is a generator's best or is shown to annotators."
        )
    if short := sum(size < panel for size in sizes):
        warnings.append(
            f"In {short:,} of {count(len(sizes), 'iteration')}, the mean lacks a persona's rating. "
            "A score can then be high or low because of who is missing."
        )
    return warnings


def unchanged_warnings(generators: Sequence[Generator], consequence: str) -> list[str]:
    if not (unchanged := count_unchanged(generators)):
        return []
    warning = (
        f"In {unchanged} of {count(len(generators), 'generator')} the best prompt was the first. "
        f"{consequence}"
    )
    # Where that is most of them, a comparison of first and best says little of refinement.
    return [Caution(warning) if 2 * unchanged > len(generators) else warning]
