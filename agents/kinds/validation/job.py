"""Writing a validation study's texts, as a kind of run."""

from agents.kinds.refinement.follow_up.claims import claim_values
from agents.kinds.refinement.follow_up.next_steps import validation_offer
from agents.kinds.refinement.follow_up.pairs import PAIRS_EXPORT
from agents.kinds.refinement.follow_up.parent import after_refinement, has_raced
from agents.kinds.refinement.rounds.lineage import validations_of
from agents.kinds.validation import steps
from agents.kinds.validation.form import SourceForm
from agents.kinds.validation.inputs import ValidationInputs
from agents.kinds.validation.launch import estimate
from agents.kinds.validation.pages import draft_validation
from agents.kinds.validation.report import document, methods, report
from agents.models import Run
from agents.permissions import ADD_RUN, ADD_STUDY
from agents.roles.prompts import CHECKER, GENERATOR
from agents.runs.jobs import Job
from agents.runs.stages import Stage, StageSpec, TopicContents, latest_done
from annotation.admin.pages import Page
from annotation.models import Study


def _stage(contents: TopicContents) -> Stage:
    about = "People compare texts from the first and best prompts, or by the agents' scores."
    studies = [study for study in contents.studies if study.kind == Study.Kind.VALIDATION]
    designs = {"Validate by source": Run.Kind.VALIDATION, "Validate by score gap": "gap-validation"}
    # A run that is done speaks through its study.
    runs = [run for run in contents.runs_of(*designs.values()) if run.status in Run.RESUMABLE]
    stage = Stage("Validation", about, runs=runs, studies=studies)
    # Each refinement needs a validation of its own.
    refined = latest_done(contents.runs_of(Run.Kind.REFINEMENT))
    own = validations_of(refined, contents) if refined else studies
    stage.finished = any(study.status == Study.Status.CLOSED for study in own)
    if refined and has_raced(refined):
        del designs["Validate by score gap"]
        stage.about = "People compare texts from the first and best prompts."
    return after_refinement(stage, contents, designs, ADD_STUDY)


JOB = Job(
    steps.step,
    steps.progress,
    label="Validation texts",
    inputs=ValidationInputs,
    roles=(GENERATOR, CHECKER),
    anything_left=steps.anything_left,
    keep_paid=steps.keep_paid,
    kept=steps.KEPT,
    estimate=estimate,
    report=report,
    document=document,
    methods=methods,
    exports={"pairs": PAIRS_EXPORT},
    offers=validation_offer,
    stages=(StageSpec(90, _stage),),
    form=SourceForm,
    clone=lambda run: {"texts_each": ValidationInputs.of(run).texts_each} | claim_values(run),
    pages=[Page("<int:pk>/validate/", draft_validation, "run_validate", ADD_RUN)],
)
