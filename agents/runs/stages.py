"""A stage of a topic's pipeline, as a kind of run describes it from what the topic has."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.urls import reverse

from agents.models import PostSet, Run
from agents.permissions import VIEW_RUN, VIEW_STUDY
from agents.runs.next_steps import NextStep
from annotation.models import Study, Topic

DONE, RUNNING, ATTENTION, READY, WAITING = "done", "running", "attention", "ready", "waiting"
STATE_LABELS = {
    DONE: "Done",
    RUNNING: "Under way",
    ATTENTION: "Needs you",
    READY: "Ready",
    WAITING: "Not yet",
}
STOPPED = (Run.Status.PAUSED, Run.Status.FAILED, Study.Status.DRAFT, Study.Status.PAUSED)


@dataclass
class Stage:
    title: str
    about: str
    # What the topic has, or what the stage waits for.
    facts: list[str] = field(default_factory=list)
    # The latest first.
    runs: Sequence[Run] = ()
    # As `TopicContents` has them.
    studies: Sequence[Any] = ()
    actions: list[NextStep] = field(default_factory=list)
    # For a stage whose product can also be supplied. None goes by its runs and studies.
    finished: bool | None = None
    blocked: bool = False
    awaits_review: bool = False
    # The loop can be completed without it.
    optional: bool = False
    # A side trip, which is never put forward as the next step.
    aside: bool = False
    # It rests on no earlier stage, so it comes first whenever it needs the researcher.
    independent: bool = False
    is_next: bool = False

    @property
    def state(self) -> str:
        runs, studies = [each.status for each in self.runs], [each.status for each in self.studies]
        if any(status in (*Run.ACTIVE, Study.Status.OPEN) for status in runs + studies):
            return RUNNING
        # Only the latest counts: a run that was given up and started afresh needs nobody.
        if self.awaits_review or any(status in STOPPED for status in runs[:1] + studies[:1]):
            return ATTENTION
        if self.is_finished:
            return DONE
        return WAITING if self.blocked else READY

    def needs(self, what: str, is_met: bool, *actions: NextStep) -> "Stage":
        """Offer the actions, or else say what the stage waits for."""
        self.blocked = not is_met
        if is_met:
            self.actions += actions
        else:
            self.facts.append(f"Needs {what}")
        return self

    def first_step(self, user: Any, topic: Topic) -> NextStep | None:
        """What they may do to move it on. Work that has stopped comes before new work."""
        steps = list(self.actions)
        if self.studies and (study := self.studies[0]).status in STOPPED:
            page = reverse("admin:study", args=[study.pk])
            steps.insert(0, NextStep("Go to the study", page, permissions=[VIEW_STUDY]))
        if self.runs and (run := self.runs[0]).status in STOPPED:
            page = reverse("admin:run", args=[run.pk])
            steps.insert(0, NextStep("Go to the run", page, permissions=[VIEW_RUN]))
        return next((step for step in steps if user.has_perms(step.permissions, topic)), None)

    @property
    def is_finished(self) -> bool:
        if self.finished is not None:
            return self.finished
        return self.latest_done is not None

    @property
    def state_label(self) -> str:
        return STATE_LABELS[self.state]

    @property
    def latest_done(self) -> Any:
        return latest_done(self.runs)

    @property
    def judged(self) -> list[Study]:
        return [study for study in self.studies if study.answered]


@dataclass
class TopicContents:
    """What a topic has. Home shows many topics, so a stage makes no query of its own."""

    topic: Topic
    claims: int = 0
    # By status. Those written for one study are left out.
    texts: Counter[str] = field(default_factory=Counter)
    # How many its approved texts have between them.
    conditions: int = 0
    # The latest first, without inputs or results, and with every StageSpec's annotations.
    runs: list[Any] = field(default_factory=list)
    # Those of pairs, each with `answered`: it has answers that count. The next two likewise.
    studies: list[Any] = field(default_factory=list)
    experiments: list[Any] = field(default_factory=list)
    rating_studies: list[Any] = field(default_factory=list)
    # Those with personas, each with `size` and `testable` (the personas with held-out posts).
    panels: list[Any] = field(default_factory=list)
    post_sets: list[PostSet] = field(default_factory=list)

    def runs_of(self, *kinds: str) -> list[Run]:
        return [run for run in self.runs if run.kind in kinds]


@dataclass(frozen=True)
class StageSpec:
    # Stages go in rising order of this, from 10 for claims to 130 for the experiment.
    place: int
    describe: Callable[[TopicContents], Stage]
    # What else it needs to know of runs, as for QuerySet.annotate.
    annotations: Mapping[str, Any] = field(default_factory=dict)


def latest_done(runs: Sequence[Run]) -> Run | None:
    """A trial or a later dry run must not hide a result, or become the source of paid work."""
    done = [run for run in runs if run.status == Run.Status.DONE and not run.trial_of]
    return min(done, key=lambda run: run.is_rehearsal, default=None)
