"""The stages of a topic's work, gathered from the kinds of run, and which of them is next."""

from agents.pipeline.contents import contents_of, stage_specs
from agents.runs.stages import ATTENTION, READY, Stage, TopicContents
from annotation.models import Topic


def stages_of(topic: Topic) -> list[Stage]:
    return stages_from(*contents_of([topic]))


def stages_from(contents: TopicContents) -> list[Stage]:
    """In the order of the work. The first that can be moved on is marked as next."""
    stages = [spec.describe(contents) for spec in stage_specs()]
    for stage in stages:
        if stage.independent and stage.state == ATTENTION:
            stage.is_next = True
            return stages
    for place, stage in enumerate(stages):
        later = [one for one in stages[place + 1 :] if not one.aside]
        passed = stage.aside or (stage.optional and any(s.runs or s.studies for s in later))
        if stage.state == ATTENTION or (stage.state == READY and not passed):
            stage.is_next = True
            break
    return stages
