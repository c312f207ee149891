"""The analysis by theme, in one step."""

from agents.kinds.themes.inputs import ThemeInputs, ThemeResults
from agents.kinds.themes.report import SCORE_COLUMNS, score_rows
from agents.models import Run
from agents.roles.crew import Crew
from agents.runs.lease import Lease


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    import pandas as pd

    from analysis.evaluation.themes import by_theme
    from analysis.results import as_json

    scores = pd.DataFrame(score_rows(run), columns=SCORE_COLUMNS)
    inputs = ThemeInputs.of(run)
    found = by_theme(scores, top=inputs.top, window=inputs.window, seed=run.seed)
    with lease.fenced():
        ThemeResults.model_validate(as_json(found)).save(run)
    return False


def progress(run: Run) -> tuple[int, int]:
    return int(ThemeResults.of(run).is_computed), 1
