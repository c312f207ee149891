"""Calibration as a kind of run: a model as judge, launched to test a panel."""

from dataclasses import replace

from agents.kinds.calibration import launch
from agents.kinds.calibration.form import CalibrationForm
from agents.kinds.calibration.inputs import CalibrationInputs
from agents.kinds.judge import job as judge
from agents.permissions import VIEW_STUDY
from agents.runs.next_steps import launch_button
from agents.runs.stages import Stage, StageSpec, TopicContents


def _stage(contents: TopicContents) -> Stage:
    about = "A panel judges the pairs that people judged, to show whether it can be trusted."
    stage = Stage("Calibration", about, runs=contents.runs_of(launch.KIND), optional=True)
    return stage.needs(
        "a panel, and a study with judgments",
        bool(contents.panels) and any(study.answered for study in contents.studies),
        launch_button("Calibrate a panel", launch.KIND, VIEW_STUDY, topic=contents.topic.slug),
    )


JOB = replace(
    judge.JOB,
    label="Calibration",
    inputs=CalibrationInputs,
    # It is a step towards a refinement.
    rates_only=False,
    without_study="is emptied: the ratings that you paid for will have no people's judgments to "
    "be compared with, even if the study is made again.",
    stages=(StageSpec(60, _stage),),
    form=CalibrationForm,
    # The judge's own serve both kinds.
    pages=(),
)
