"""The way on from a finished refinement: validation, then safety, then the simulation."""

from agents.kinds.refinement.follow_up.generators import count_unchanged, generators_of
from agents.kinds.refinement.follow_up.parent import is_finished_refinement, offer
from agents.models import Run
from agents.permissions import ADD_RUN, ADD_STUDY
from agents.runs.next_steps import NextStep, launch_url, study_button
from annotation.models import Study

_AFTER_VALIDATION = {
    "safety": ("Check safety", "Next, check that refinement did not make the replies harmful."),
    "simulation": (
        "Run the simulation",
        "Next, test whether the replies lower how a panel rates the claims.",
    ),
}
_STUDY_NOTES: dict[str, str] = {
    Study.Status.DRAFT: "Next, review the validation study's texts, and open it to annotators.",
    Study.Status.OPEN: "The validation study is open. Its report will show what people prefer.",
}


def main_step(refinement: Run) -> list[NextStep]:
    """The first thing that has not been done with its prompts. A dry run counts for no real one."""
    if not is_finished_refinement(refinement):
        return []
    children = refinement.children.exclude(status=Run.Status.CANCELLED).select_related("study")
    later = [run for run in children if run.is_rehearsal == refinement.is_rehearsal]
    writers = [run for run in later if run.kind == Run.Kind.VALIDATION] + [refinement]
    study = next((run.study for run in writers if run.study), None)
    if study is None:
        return _another_try(refinement) or validation_offer(refinement)
    if study.status == Study.Status.CLOSED:
        for kind, (label, note) in _AFTER_VALIDATION.items():
            if not any(run.kind == kind and _has_result(run) for run in later):
                return offer(refinement, kind, label, note=note)
    return [study_button(study.pk, _STUDY_NOTES.get(study.status, ""))]


def validation_offer(refinement: Run) -> list[NextStep]:
    """None for a later round, which drafts its own."""
    if refinement.study_id:
        return []
    note = "Next, ask people whether the best prompts write better texts than the first."
    return offer(refinement, Run.Kind.VALIDATION, "Draft a validation study", ADD_STUDY, note=note)


def _has_result(run: Run) -> bool:
    """Or may yet have. A safety analysis with no classifier only writes texts."""
    return run.kind != "safety" or not run.safety_texts.filter(scores={}).exists()


def _another_try(refinement: Run) -> list[NextStep]:
    """Annotators would be paid for pairs of which none counts. A rehearsal tries every step."""
    generators = generators_of(refinement)
    if refinement.is_rehearsal or count_unchanged(generators) < len(generators):
        return []
    note = "Every first prompt stood as the best, so a validation would have nothing to compare."
    url = launch_url(refinement.kind, clone=refinement.pk)
    return [NextStep("Refine with other settings", url, note=note, permissions=[ADD_RUN])]
