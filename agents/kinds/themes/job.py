"""The analysis by theme as a kind of run. It calls no model."""

from agents.kinds.refinement.follow_up.next_steps import main_step, validation_offer
from agents.kinds.refinement.follow_up.parent import (
    after_refinement,
    has_iterations,
    offer,
    parent_of,
)
from agents.kinds.themes.document import document, findings
from agents.kinds.themes.form import AnalysisForm, cloned_values
from agents.kinds.themes.inputs import ThemeInputs, ThemeResults
from agents.kinds.themes.launch import KIND
from agents.kinds.themes.methods import methods
from agents.kinds.themes.report import SCORE_COLUMNS, claim_rows, report, score_rows
from agents.kinds.themes.steps import progress, step
from agents.models import Run
from agents.runs.jobs import Export, Job
from agents.runs.next_steps import NextStep
from agents.runs.stages import Stage, StageSpec, TopicContents


def _stage(contents: TopicContents) -> Stage:
    about = "Curves, peaks and deltas, for each theme of claims."
    stage = Stage(
        "Analysis by theme", about, runs=contents.runs_of(KIND), optional=True, aside=True
    )
    return after_refinement(stage, contents, {"Analyse by theme": KIND}, needs_iterations=True)


def _next_steps(run: Run) -> list[NextStep]:
    return [*main_step(parent_of(run)), *validation_offer(parent_of(run))]


_CLAIM_COLUMNS = ("kpi", "theme", "claim", "iterations", "best_iteration", "peak", "delta")
JOB = Job(
    step,
    progress,
    label="Analysis by theme",
    inputs=ThemeInputs,
    report=report,
    document=document,
    findings=findings,
    methods=methods,
    exports={
        "scores": Export("Scores", SCORE_COLUMNS, score_rows),
        "curves": Export(
            "Curves",
            ("kpi", "theme", "iteration", "n", "mean", "sd"),
            lambda run: ThemeResults.of(run).curves,
        ),
        "claims": Export("Peaks and deltas", (*_CLAIM_COLUMNS, "chance_delta"), claim_rows),
        "tests": Export(
            "Tests",
            ("kpi", "measure", "n_themes", "n", "h", "p"),
            lambda run: ThemeResults.of(run).theme_tests,
        ),
        "pairs": Export(
            "Dunn's tests",
            ("kpi", "measure", "theme", "other_theme", "p_holm"),
            lambda run: ThemeResults.of(run).theme_pairs,
        ),
    },
    next_steps=_next_steps,
    offers=lambda run: offer(run, KIND, "Analyse by theme") if has_iterations(run) else [],
    stages=(StageSpec(105, _stage),),
    form=AnalysisForm,
    clone=cloned_values,
)
