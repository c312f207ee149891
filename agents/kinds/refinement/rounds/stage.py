"""The way to another round: from a topic's pipeline, and from a refinement's page."""

from django.urls import reverse

from agents.kinds.refinement.follow_up.parent import after_refinement, offer
from agents.kinds.refinement.rounds.lineage import judged_studies_of, validations_of
from agents.models import Run
from agents.permissions import ADD_STUDY, VIEW_STUDY
from agents.runs.next_steps import NextStep, button
from agents.runs.stages import Stage, TopicContents, latest_done

AGAIN = "Refine again with human feedback"


def rounds_stage(contents: TopicContents) -> Stage:
    about = "Refine again, with the pairs that were lost and the annotators' comments."
    refinements = contents.runs_of(Run.Kind.REFINEMENT)
    later = [run for run in refinements if run.parent_id]
    stage = Stage(
        "Further rounds", about, finished=bool(latest_done(later)), optional=True, aside=True
    )
    refined = latest_done(refinements)
    if judged := any(study.answered for study in validations_of(refined, contents)):
        after_refinement(stage, contents, {AGAIN: Run.Kind.REFINEMENT}, ADD_STUDY)
    else:
        stage.needs("a judged validation of the latest refinement", False)
    if later or judged:
        stage.actions.append(_win_rates(contents.topic.pk))
    return stage


def round_steps(run: Run) -> list[NextStep]:
    if run.status != Run.Status.DONE or not judged_studies_of(run).exists():
        return []
    return [*offer(run, run.kind, AGAIN, ADD_STUDY), _win_rates(run.topic_id)]


def _win_rates(topic_id: int) -> NextStep:
    return button("Win rate by round", reverse("admin:topic_rounds", args=[topic_id]), VIEW_STUDY)
