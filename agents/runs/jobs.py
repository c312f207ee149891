"""What a kind of run declares. The engine, pages and commands know a kind by this alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from django.utils.module_loading import import_string

from agents.kinds import KINDS
from agents.models import Call, Run
from agents.roles.crew import Crew
from agents.roles.role import Role
from agents.runs.inputs import Inputs
from agents.runs.lease import Lease
from agents.runs.next_steps import NextStep, study_button
from agents.runs.stages import StageSpec
from agents.runs.workload import Workload
from analysis.document import Document
from analysis.old_paths import keep_old_names
from annotation.errors import InputError
from annotation.studies.scales.proposals import Proposal
from annotation.tables.writing import Rows

if TYPE_CHECKING:
    from agents.runs.forms import LaunchForm
    from annotation.admin.pages import Page

Report = dict[str, Any]


@dataclass(frozen=True)
class Export:
    """A table to download as CSV. It gains a `rehearsal` column, where it has none."""

    label: str
    # A function, where they depend on the run.
    columns: Sequence[str] | Callable[[Run], Sequence[str]]
    rows: Callable[[Run], Rows]
    # Holds persona material, refined prompts or raw calls.
    sensitive: bool = False


@dataclass(frozen=True)
class Job:
    # Does one short piece of work and saves it under the lease. False once none is left.
    step: Callable[[Run, Crew, Lease], bool]
    # Steps done, and the most that there can be.
    progress: Callable[[Run], tuple[int, int]]
    _: KW_ONLY
    label: str = "Run"
    # What `launch` is given, and `Run.inputs` keeps.
    inputs: type[Inputs] = Inputs
    # What a topic must have beside a model, by the names in `material.starters`.
    needs: Sequence[str] = ()
    # With none, the run has no model.
    roles: Sequence[Role] = ()
    # In place of `roles`, where a run that follows no other needs fewer.
    roles_alone: Sequence[Role] | None = None
    # It rates texts that are there already, so its messages speak of no refinement.
    rates_only: bool = False
    # Its result is a verdict on its model, so even a new address counts as a change of model.
    tests_its_model: bool = False
    # What becomes of a run whose study is deleted. It follows the run's name in a sentence.
    without_study: str = "keeps its calls, and no longer leads to a study."
    # Whether it would have a result without its stalled items. If not, it cannot leave them out.
    anything_left: Callable[[Run], bool] = lambda run: True
    # Whether a script's run, which has nobody to ask, leaves them out by itself.
    can_spare: Callable[[Run], bool] = lambda run: False
    # Once the run is cancelled, saves the texts that are paid for and that no step has saved. Its
    # crew raises `Unpaid` in place of a new call. It runs again if a reply comes late.
    keep_paid: Callable[[Run, Crew, Lease], None] | None = None
    # What a researcher who cancels is told, before and after.
    kept: str = "What it has finished stays in its report, and every reply among its calls."
    # All that the run asks of its models, from start to end.
    estimate: Callable[[Run], Workload] = lambda run: Workload()
    # Its keys of the JSON report, at any stage. Its "warnings" join the shared ones.
    report: Callable[[Run], Report] = lambda run: {}
    # For a report that takes seconds: all that it reads besides the run's state, found quickly.
    # The worker then computes it, and again only when this changes.
    rests_on: Callable[[Run], object] | None = None
    # Made from the whole JSON report. The report's warnings and the usage are added to it.
    document: Callable[[Run, Report], Document] = lambda run, report: Document((), (), ())
    # The document's summary alone, for a kind whose figures and tables take long to make.
    findings: Callable[[Run, Report], tuple[str, ...]] | None = None
    # Its own sentences of the methods paragraph, at any stage. Models and seed are added to them.
    methods: Callable[[Run, Report], Iterable[str]] = lambda run, report: ()
    # By the name of the file, without its ending.
    exports: Mapping[str, Export] = field(default_factory=dict)
    # Buttons for its own runs, the main one first, and for runs of other kinds that it can follow.
    next_steps: Callable[[Run], Sequence[NextStep]] = lambda run: ()
    offers: Callable[[Run], Sequence[NextStep]] = lambda run: ()
    # The experiment that a run proposes once it is done, for the button "Test on people".
    propose: Callable[[Run], Proposal] | None = None
    # Its rows on a topic's pipeline page.
    stages: Sequence[StageSpec] = ()
    # Its options, for the admin, the API and commands alike.
    form: "type[LaunchForm] | None" = None
    # In place of `form`, where a run of this kind may either stand alone or follow another.
    follow_up_form: "type[LaunchForm] | None" = None
    # The values of the form's own fields that would repeat a run. None: it cannot be cloned.
    clone: Callable[[Run], dict[str, Any]] | None = None
    # Further admin pages, under the runs' address. `<int:pk>` in a route gives the view its run.
    pages: "Sequence[Page]" = ()
    # The same, under the topics' address.
    topic_pages: "Sequence[Page]" = ()
    # Shown on the run's page below its report, with `run` and what `context` gives.
    template: str = ""
    context: Callable[[Run], dict[str, Any]] = lambda run: {}
    # Both are given the run's id, under the lock on its row: the first with calls that it may
    # still change, and the second with the key of a saved call that has been found invalid.
    before_saving: Callable[[int, Sequence[Call]], None] = lambda run_id, calls: None
    after_rejecting: Callable[[int, str], None] = lambda run_id, key: None

    def form_after(self, parent: Run | None) -> "type[LaunchForm] | None":
        return (parent and self.follow_up_form) or self.form

    def roles_after(self, parent: Run | int | None) -> Sequence[Role]:
        return self.roles if parent or self.roles_alone is None else self.roles_alone


class _Jobs(Mapping[str, Job]):
    def __getitem__(self, kind: str) -> Job:
        return import_string(KINDS[kind])

    def __iter__(self) -> Iterator[str]:
        return iter(KINDS)

    def __len__(self) -> int:
        return len(KINDS)


JOBS: Mapping[str, Job] = _Jobs()


def next_steps_of(run: Run) -> list[NextStep]:
    """The main step first, and each address once."""
    offered = (step for job in JOBS.values() for step in job.offers(run))
    study = [study_button(run.study_id)] if run.study_id else []
    steps: dict[str, NextStep] = {}
    for step in (*JOBS[run.kind].next_steps(run), *study, *offered):
        steps.setdefault(step.url, step)
    return list(steps.values())


def proposal_of(run: Run) -> Proposal:
    propose = JOBS[run.kind].propose
    if propose is None or run.status != Run.Status.DONE or run.trial_of:
        what = "trial" if run.trial_of else f"{run.kind} run that is {run.status}"
        raise InputError(
            f"Run {run.pk} is a {what}. An experiment is drafted from a whole simulation, or a "
            "model as judge, that is done."
        )
    return propose(run)


keep_old_names(__name__)
