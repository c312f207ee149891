"""Which round a refinement is, which studies tested it, and what it was told."""

from typing import Any

from django.db.models import Q, QuerySet

from agents.kinds.refinement.follow_up.by_source import tested_generators
from agents.kinds.refinement.follow_up.claims import NAMED_CLAIMS, coverage_warnings
from agents.kinds.refinement.follow_up.warnings import unchanged_warnings
from agents.kinds.refinement.inputs import RefinementInputs
from agents.models import Quote, Run
from agents.runs.stages import TopicContents
from analysis.phrases import count, some_of
from annotation.models import Assignment, Study

BY_SOURCE = (Run.Kind.VALIDATION,)
EITHER_DESIGN = (*BY_SOURCE, "gap-validation")


def round_of(refinement: Run) -> int:
    return RefinementInputs.of(refinement).round


def studies_of(refinement: Run, kinds: tuple[str, ...] = EITHER_DESIGN) -> QuerySet[Study]:
    """The validation studies of its prompts, oldest first. A later round drafts its own."""
    writers = Run.objects.filter(Q(pk=refinement.pk) | Q(parent=refinement, kind__in=kinds))
    return Study.objects.filter(pk__in=writers.values("study")).order_by("pk")


def validations_of(refinement: Run | None, contents: TopicContents) -> list[Any]:
    """As `studies_of`, from the rows at hand."""
    if refinement is None:
        return []
    drafts = [run for run in contents.runs_of(*EITHER_DESIGN) if run.parent_id == refinement.pk]
    drafted = {run.study_id for run in (refinement, *drafts)}
    return [study for study in contents.studies if study.pk in drafted]


def judged_studies_of(refinement: Run) -> QuerySet[Study]:
    answers = Assignment.objects.counted()
    judged = [
        each.pk for each in studies_of(refinement) if answers.filter(pair__study=each).exists()
    ]
    return Study.objects.filter(pk__in=judged).order_by("pk")


def round_coverage(run: Run) -> list[str]:
    """Which claims a later round starts from, and which of them nobody had judged."""
    unjudged = RefinementInputs.of(run).claims_without_feedback
    warning = (
        f"People's feedback had no pair on {count(len(unjudged), 'claim')}, which the panel alone "
        f"guided: {some_of(unjudged, NAMED_CLAIMS)}."
    )
    return coverage_warnings(run) + [warning] * bool(unjudged)


def round_report(run: Run) -> dict[str, Any]:
    """Its keys of a refinement's report. They count annotators' words, and hold none."""
    if run.parent_id is None:
        return {"round": 1, "warnings": []}
    told = list(run.generators.values_list("testimony", flat=True))
    feedback = {name: sum(len(each[name]) for each in told) for name in ("losses", "flags")}
    for name in ("comments", "comments_unshared", "left_out"):
        feedback[name] = sum(each[name] for each in told)
    erased = feedback["comments"] - Quote.objects.filter(generator__run=run).count()
    notes = (
        (feedback["comments_unshared"], "comment", "Kept from the model, for lack of consent"),
        (feedback["left_out"], "item", "Left out of the feedback, to keep prompts short"),
        (erased, "comment", "Erased since, on an annotator's withdrawal"),
    )
    warnings = round_coverage(run)
    warnings += [f"{why}: {count(number, noun)}." for number, noun, why in notes if number]
    tested = tested_generators(run)
    if run.status == Run.Status.DONE:
        warnings += unchanged_warnings(tested, "Their pairs count in no win rate.")
    return {
        "round": round_of(run),
        "from_run": run.parent_id,
        "study": run.study and run.study.slug,
        "covered_claims": list(dict.fromkeys(each.claim.key for each in tested)),
        "feedback": feedback | {"comments_erased": erased},
        "warnings": warnings,
    }
