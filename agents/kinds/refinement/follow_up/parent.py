"""The refinement that a run follows, and the buttons that start a run from one."""

from collections.abc import Callable, Mapping
from typing import Any, Concatenate, ParamSpec, TypeVar

from agents.kinds.readers import distinct_names
from agents.kinds.refinement.inputs import RefinementInputs
from agents.models import Run
from agents.permissions import ADD_RUN
from agents.runs.next_steps import NextStep, launch_button, launch_url
from agents.runs.stages import Stage, TopicContents, latest_done
from analysis.phrases import count
from annotation.errors import InputError

Rest = ParamSpec("Rest")
Found = TypeVar("Found")


def is_finished_refinement(run: Run) -> bool:
    return (run.kind, run.status) == (Run.Kind.REFINEMENT, Run.Status.DONE)


def require_refinement(parent: Run | None, purpose: str) -> Run:
    if parent is None:
        raise InputError(f"{purpose} needs a refinement that is done.")
    if not is_finished_refinement(parent):
        raise InputError(
            f"Run {parent.pk} is a {parent.kind} run that is {parent.status}. "
            f"{purpose} needs a refinement that is done."
        )
    return parent


def is_race(refinement: Run) -> bool:
    return RefinementInputs.of(refinement).rules.is_race


def has_raced(run: Any) -> bool:
    """For a finished run among a topic's contents, which come without their inputs."""
    return run.raced


def has_iterations(run: Run) -> bool:
    """A finished refinement in which the whole panel scored one text after another."""
    return is_finished_refinement(run) and not is_race(run)


def require_iterations(parent: Run | None, purpose: str) -> Run:
    if is_race(parent := require_refinement(parent, purpose)):
        raise InputError(
            f"{purpose} needs a sequence of iterations that the whole panel scored, and run "
            f"{parent.pk} is a race, which has none. Clone it with Algorithm 1 as the strategy, "
            "and start from that run."
        )
    return parent


def parent_of(run: Run) -> Run:
    assert run.parent is not None
    return run.parent


def either(
    after: Callable[Concatenate[Run, Rest], Found], alone: Callable[Concatenate[Run, Rest], Found]
) -> Callable[Concatenate[Run, Rest], Found]:
    """For a kind whose run may follow a refinement, or stand alone on a topic's texts."""

    def by_source(run: Run, /, *args: Rest.args, **kwargs: Rest.kwargs) -> Found:
        return (after if run.parent_id else alone)(run, *args, **kwargs)

    return by_source


def kpi_names(refinement: Run) -> dict[str, str]:
    """By slug, as they were at its launch."""
    return distinct_names(RefinementInputs.of(refinement).qualities)


def offer(run: Run, kind: str, label: str, *permissions: str, note: str = "") -> list[NextStep]:
    """A button that starts `kind` from a refinement, if `run` is one and is done."""
    if not is_finished_refinement(run):
        return []
    url = launch_url(kind, parent=run.pk)
    return [NextStep(label, url, note=note, permissions=[ADD_RUN, *permissions])]


def after_refinement(
    stage: Stage,
    contents: TopicContents,
    kinds: Mapping[str, str],
    *permissions: str,
    needs_iterations: bool = False,
) -> Stage:
    """Gives a stage a button for each label and kind, to start from the latest refinement."""
    runs = contents.runs_of(Run.Kind.REFINEMENT)
    if (refined := latest_done(runs)) is None:
        return stage.needs("a refinement that is done", False)
    if (
        needs_iterations
        and (refined := latest_done([run for run in runs if not has_raced(run)])) is None
    ):
        return stage.needs(
            "a refinement by Algorithm 1: a race has no sequence of iterations", False
        )
    if stage.finished is None:
        # What followed an earlier refinement says nothing of this one.
        own = [run for run in stage.runs if run.parent_id == refined.pk]
        stage.finished = latest_done(own) is not None
    stage.facts.append(f"Starts from {str(refined).lower()}")
    stage.actions += [
        launch_button(label, kind, *permissions, parent=refined.pk) for label, kind in kinds.items()
    ]
    return stage


def after_refinement_or_alone(
    stage: Stage, contents: TopicContents, kind: str, label: str, alone: tuple[str, str]
) -> Stage:
    """Also starts from the topic's texts. `alone` has that button's label, and what it does."""
    if latest_done(contents.runs_of(Run.Kind.REFINEMENT)):
        after_refinement(stage, contents, {label: kind})
    elif contents.conditions:
        stage.about = alone[1]
        stage.optional = stage.aside = True
    else:
        stage.needs("a refinement that is done, or approved texts with a condition", False)
    if contents.conditions:
        stage.facts.append(f"The approved texts have {count(contents.conditions, 'condition')}")
        stage.actions.append(launch_button(alone[0], kind, topic=contents.topic.slug))
    return stage
