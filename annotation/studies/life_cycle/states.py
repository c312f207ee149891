"""Where a study stands, and what that rules out."""

from django.db.models import Exists, OuterRef, QuerySet

from annotation.allocation import APPROVED
from annotation.allocation.locks import require_allocated
from annotation.allocation.shares import lease_ran_out
from annotation.errors import InputError
from annotation.models import (
    TAKING_PART,
    Assignment,
    CounterNarrative,
    Judgment,
    Participant,
    Rating,
    Response,
    Study,
    work_left,
)
from annotation.models.scales.words import words_of
from annotation.studies.allocating.marks import (
    Step,
    steps_of,
)
from annotation.studies.life_cycle.contents import paired_texts
from annotation.studies.life_cycle.scale_rules import require_ready_on_scales


def under_way(study: Study) -> QuerySet[Participant]:
    """Those who have agreed to take part, and have work left. A crowd's drop-outs are not."""
    people = study.participants.filter(TAKING_PART, work_left(study), consented_at__isnull=False)
    return people.exclude(lease_ran_out(study)) if study.is_pool else people


def answered_in_full(studies: QuerySet[Study]) -> QuerySet[Study]:
    """Those with no work left for anyone who is taking part, or for a free place."""
    behind = Participant.objects.filter(TAKING_PART, work_left(), study=OuterRef("pk"))
    return studies.filter(~Exists(behind))


def has_judgments(study: Study) -> bool:
    """Or responses, or ratings. Those that do not count too: exclusion deletes nothing."""
    if study.is_experiment:
        responses = Response.objects.filter(participant__study=study)
        return responses.exclude(before=None, after=None).exists()
    if study.is_rating_study:
        return Rating.objects.filter(participant__study=study).exists()
    answered = Assignment.objects.filter(participant__study=study, done=True)
    return answered.filter(Exists(Judgment.objects.filter(assignment=OuterRef("pk")))).exists()


def why_kept(study: Study) -> str:
    """What rules out deleting it or going back to draft, as in "It has ...". Empty if nothing."""
    if study.opened_at is None:
        return ""
    words = words_of(study)
    # Those made here exist nowhere else.
    if has_judgments(study):
        return f"{words.answer}s"
    # Their link is their way to the debrief, and drop-outs belong in the record.
    if study.uses_scales and study.allotments.filter(participant__withdrawn_at=None).exists():
        return f"shown its claims to {words.person}s"
    return ""


def is_deletable(study: Study) -> bool:
    return not why_kept(study)


def require_unjudged(study: Study) -> None:
    if reason := why_kept(study):
        raise InputError(
            f"The study “{study.name}” has {reason}, so it is kept as it was opened. "
            "To start again, close it and work on a copy."
        )


def require_pairs(study: Study) -> None:
    """For what an experiment or a rating study has no use for."""
    if study.uses_scales:
        raise InputError(
            f"“{study.name}” is {study.kind_in_words}, and that is only for studies in which "
            "people choose between two replies."
        )


def require_ready(draft: Study) -> None:
    """What opening asks of the claims and texts. Allocation checks the design."""
    require_draft(draft)
    texts = paired_texts(draft)
    if pending := texts.filter(status=CounterNarrative.Status.PENDING).count():
        raise InputError(f"Texts that still await review: {pending}. Approve or reject them first.")
    if blank := draft.claims.filter(text="").first():
        raise InputError(f"Claim {blank.key} has no wording to show to {words_of(draft).person}s.")
    if not draft.draws_pairs and (text := texts.filter(text="", status=APPROVED).first()):
        raise InputError(
            f"{text} of claim {text.claim.key} has no wording. Fill it in or reject it."
        )
    if draft.uses_scales:
        require_ready_on_scales(draft)


def require_written(study: Study) -> None:
    """Its texts, and its queues."""
    require_allocated(study)
    if study.status == Study.Status.BUILDING:
        raise InputError(
            f"The texts of the study “{study.name}” are unfinished. Its page says how they stand."
        )


def require_pages(study: Study) -> None:
    require_written(study)
    if study.kind == Study.Kind.IMPORTED or study.simulated:
        verb = "takes part in" if study.uses_scales else "judges"
        raise InputError(f"Nobody {verb} “{study.name}” here, so it has no pages to translate.")


def require_editable(study: Study) -> None:
    """A new design may take the place of one that is being allocated, once its pairs are there."""
    if not study.allocating or Step.COPY in steps_of(study):
        require_draft(study)


def require_draft(study: Study) -> None:
    require_written(study)
    if study.kind == Study.Kind.IMPORTED:
        raise InputError(f"The study “{study.name}” was imported, so its design is fixed.")
    if study.status != Study.Status.DRAFT:
        way_out = "A copy can be changed" if why_kept(study) else "As a draft it could change"
        raise InputError(f"The study “{study.name}” has opened, so its design is fixed. {way_out}.")
