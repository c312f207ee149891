"""What each kind of run does."""

from collections.abc import Callable
from dataclasses import dataclass

from agents.models import Run
from agents.refinement import steps, validation
from agents.roles.crew import Crew
from agents.runs.lease import Lease


@dataclass(frozen=True)
class Job:
    # Does one short piece of work and saves it under the lease. False once none is left.
    step: Callable[[Run, Crew, Lease], bool]
    # Steps done, and the most that there can be.
    progress: Callable[[Run], tuple[int, int]]


JOBS: dict[str, Job] = {
    Run.Kind.REFINEMENT: Job(steps.step, steps.progress),
    Run.Kind.VALIDATION: Job(validation.step, validation.progress),
}
