"""Writing the grid of texts."""

from agents.models import Run
from agents.roles.crew import Crew
from agents.runs.lease import Lease


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    return False


def progress(run: Run) -> tuple[int, int]:
    return run.generations.count(), run.generations.count()
