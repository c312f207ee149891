"""What a kind of run declares. The engine, pages and commands know a kind by this alone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from django.urls import reverse
from django.utils.http import urlencode
from django.utils.module_loading import import_string

from agents.kinds import KINDS
from agents.models import Run
from agents.roles.crew import Crew
from agents.roles.role import Role
from agents.runs.lease import Lease
from agents.runs.workload import Workload
from analysis.document import Document
from annotation.tables.writing import Rows

if TYPE_CHECKING:
    from agents.runs.forms import LaunchForm
    from annotation.admin.pages import Page

Report = dict[str, Any]


@dataclass(frozen=True)
class Export:
    """A table to download as CSV. It gains a `rehearsal` column, where it has none."""

    label: str
    columns: Sequence[str]
    rows: Callable[[Run], Rows]
    # Holds persona material, refined prompts or raw calls.
    sensitive: bool = False


@dataclass(frozen=True)
class NextStep:
    """A button on a run's page."""

    label: str
    url: str
    _: KW_ONLY
    # A sentence to show above the buttons.
    note: str = ""
    post: bool = False
    permissions: Sequence[str] = ()


@dataclass(frozen=True)
class Job:
    # Does one short piece of work and saves it under the lease. False once none is left.
    step: Callable[[Run, Crew, Lease], bool]
    # Steps done, and the most that there can be.
    progress: Callable[[Run], tuple[int, int]]
    _: KW_ONLY
    label: str = "Run"
    # With none, the run has no model.
    roles: Sequence[Role] = ()
    # Its result is a verdict on its model, so even a new address counts as a change of model.
    tests_its_model: bool = False
    # All that the run asks of its models, from start to end.
    estimate: Callable[[Run], Workload] = lambda run: Workload()
    # Its keys of the JSON report, at any stage. Its "warnings" join the shared ones.
    report: Callable[[Run], Report] = lambda run: {}
    # Made from the whole JSON report. The report's warnings and the usage are added to it.
    document: Callable[[Run, Report], Document] = lambda run, report: Document((), (), ())
    # By the name of the file, without its ending.
    exports: Mapping[str, Export] = field(default_factory=dict)
    # Buttons for its own runs, and for the runs of other kinds that it can follow.
    next_steps: Callable[[Run], Sequence[NextStep]] = lambda run: ()
    offers: Callable[[Run], Sequence[NextStep]] = lambda run: ()
    form: "type[LaunchForm] | None" = None
    # In place of `form`, where a run of this kind may either stand alone or follow another.
    follow_up_form: "type[LaunchForm] | None" = None
    # The values of the form's own fields that would repeat a run. None: it cannot be cloned.
    clone: Callable[[Run], dict[str, Any]] | None = None
    # Further admin pages, under the runs' address. `<int:pk>` in a route gives the view its run.
    pages: "Sequence[Page]" = ()
    # Shown on the run's page below its report, with `run` and what `context` gives.
    template: str = ""
    context: Callable[[Run], dict[str, Any]] = lambda run: {}

    def form_after(self, parent: Run | None) -> "type[LaunchForm] | None":
        return (parent and self.follow_up_form) or self.form


class _Jobs(Mapping[str, Job]):
    def __getitem__(self, kind: str) -> Job:
        return import_string(KINDS[kind])

    def __iter__(self) -> Iterator[str]:
        return iter(KINDS)

    def __len__(self) -> int:
        return len(KINDS)


JOBS: Mapping[str, Job] = _Jobs()


def launch_url(kind: str, **query: Any) -> str:
    """The launch form. It takes `topic` (a slug), `parent` (a run's id) and its fields' values."""
    address = reverse("admin:run_launch", args=[kind])
    return f"{address}?{urlencode(query, doseq=True)}" if query else address
