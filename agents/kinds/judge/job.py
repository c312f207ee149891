"""A model as judge, as a kind of run."""

from agents.kinds.judge import launch, report, steps
from agents.kinds.judge.form import JudgeForm, cloned_values
from agents.kinds.judge.inputs import JudgeInputs
from agents.kinds.judge.next_steps import next_steps
from agents.kinds.judge.presentation import comparing, document
from agents.kinds.judge.presentation.exports import EXPORTS
from agents.kinds.judge.presentation.methods import methods
from agents.kinds.judge.reporting import experiment
from agents.kinds.judge.roles import JUDGE
from agents.kinds.refusals import mostly_done
from agents.permissions import VIEW_RUN, VIEW_STUDY
from agents.runs.jobs import Job
from agents.runs.next_steps import launch_button
from agents.runs.stages import Stage, StageSpec, TopicContents
from annotation.admin.pages import Page


def _stage(contents: TopicContents) -> Stage:
    about = "A model judges a study's pairs, before people do or beside them."
    runs = contents.runs_of(launch.KIND)
    stage = Stage("Model as judge", about, runs=runs, optional=True, aside=True)
    return stage.needs(
        "a study, even a draft",
        bool(contents.studies and contents.claims),
        launch_button("Have a model judge", launch.KIND, VIEW_STUDY, topic=contents.topic.slug),
    )


JOB = Job(
    steps.step,
    steps.progress,
    label="Model as judge",
    inputs=JudgeInputs,
    roles=(JUDGE,),
    rates_only=True,
    tests_its_model=True,
    without_study="keeps the model's verdicts, and can no longer be compared with people, even if "
    "the study is made again.",
    anything_left=steps.anything_left,
    can_spare=mostly_done,
    estimate=launch.estimate,
    report=report.report,
    rests_on=report.rests_on,
    document=document.document,
    findings=document.findings,
    methods=methods,
    exports=EXPORTS,
    next_steps=next_steps,
    propose=experiment.propose,
    stages=(StageSpec(35, _stage),),
    form=JudgeForm,
    clone=cloned_values,
    pages=[Page("<int:pk>/calibrations/", comparing.side_by_side, "run_calibrations", VIEW_RUN)],
)
