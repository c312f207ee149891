"""A draft from a study that exists: a copy of it, or the study itself changed or taken back."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Max, OuterRef, Subquery

from annotation.allocation.auxiliary import drop_unused_notices
from annotation.allocation.bulk.clearing import are_many, clear, remove
from annotation.allocation.locks import with_lock_last
from annotation.allocation.material import design_pairs
from annotation.allocation.places import (
    PLACES,
    open_places,
    queues_if_few,
    retire_places,
    set_up_places,
)
from annotation.allocation.queues import PAIR_COLUMNS
from annotation.background import marker_warnings
from annotation.batches.writing import in_batches, insert
from annotation.errors import InputError, validate
from annotation.judging.language_checks import language_warnings, left_in_english
from annotation.judging.prolific import policy_warnings
from annotation.limits import limit_of, stored_past_limits
from annotation.models import (
    TAKING_PART,
    Assignment,
    Claim,
    CounterNarrative,
    OpeningPlan,
    Pair,
    Participant,
    Study,
)
from annotation.models.studies.scale_faults import foreign_fields
from annotation.studies import life_cycle
from annotation.studies.allocating.marks import Finish, Step, allocate_here, mark, needs_batches
from annotation.studies.scales import drafting
from annotation.worker.tasks import TaskLease

# What a script can change in a draft of any kind.
REDESIGNED = [
    "compares",
    "ties",
    "annotator_count",
    "pairs_per_claim",
    "claims_per_annotator",
    "allocation",
    "judges_per_pair",
    *life_cycle.SCALE_DESIGN,
]
# An invited annotator's place before they have followed its link.
UNVISITED: dict[str, object] = {
    "consented_at": None,
    "consent": None,
    "told_no_ai": False,
    "shares_comments": False,
    "briefed": False,
    "ineligible": False,
    "background": {},
    "practised": 0,
    "active_at": None,
    "has_finished": False,
    "shown_code": "",
}


def redesign(
    draft: Study, judges_per_pair: int | None = None, finish: Finish = allocate_here, **changes: Any
) -> None:
    """Change fields of `REDESIGNED`. A number of judges implies its allocation."""
    if not changes and judges_per_pair is None:
        raise InputError("Nothing was changed, since no setting was given.")
    if draft.uses_scales:
        _redesign_on_scales(draft, changes | {"judges_per_pair": judges_per_pair})
        return
    if changes.get("pairs_per_claim") and not draft.draws_pairs:
        raise InputError(f"The study “{draft.name}” has ready-made pairs. Give no number of them.")
    for name, value in changes.items():
        setattr(draft, name, value)
    if judges_per_pair is not None:
        if changes.get("allocation") not in (None, Study.Allocation.SHARED):
            raise InputError("A number of annotators a pair needs a shared allocation.")
        draft.set_judges(judges_per_pair)
    life_cycle.save_design(draft, list(draft.claims.all()), life_cycle.asked_kpis(draft), finish)


def _redesign_on_scales(draft: Study, changes: dict[str, Any]) -> None:
    for name, value in changes.items():
        if name not in foreign_fields(draft):
            setattr(draft, name, value)
        elif value is not None:
            raise InputError(f"{name} does not apply to {draft.kind_in_words}. Leave it out.")
    drafting.save_again(draft)


def settings_warnings(study: Study) -> list[str]:
    """For whoever has just saved its settings."""
    # A draft's leftovers are listed before it opens, with those among its claims and texts.
    leftovers = left_in_english(study, [], []) if study.opened_at else []
    found = language_warnings(study, [], leftovers)
    about_language = [found[name] for name in ("english", "set_aside") if name in found]
    return policy_warnings(study) + about_language + marker_warnings(study.background_questions)


def require_copyable(study: Study) -> None:
    if study.kind == Study.Kind.IMPORTED:
        raise InputError(
            f"The study “{study.name}” was imported, so it has no design to copy. "
            f"Start a new study of its topic{'' if study.uses_scales else ', or import its pairs'}."
        )
    life_cycle.require_written(study)
    if study.drafted_texts.filter(status=CounterNarrative.Status.PENDING).exists():
        raise InputError(
            f"A copy would share the texts of the study “{study.name}”. Review them first."
        )


def copy_study(study: Study, name: str, slug: str = "", finish: Finish = allocate_here) -> Study:
    """The same settings under a new seed. Ready-made pairs are kept, and others drawn anew."""

    def change(original: Study, lock: Callable[[], None]) -> Study:
        require_copyable(original)
        same = ["topic", "kind", "rehearsal", *life_cycle.DESIGN, *life_cycle.SETTINGS]
        same += life_cycle.SCALE_DESIGN + life_cycle.PHRASES
        copy = Study(**{field: getattr(original, field) for field in same})
        copy.name, copy.slug = name, slug or life_cycle.unused_slug(name)
        copy.seed = life_cycle.unused_seed()
        for field in stored_past_limits(original):
            setattr(copy, field, limit_of(Study, field).high)
        validate(copy)
        claims = list(original.claims.all())
        fill = _filling(copy, claims)
        with transaction.atomic():
            lock()
            validate(copy)
            copy.save()
            copy.claims.set(claims)
            life_cycle.copy_questions(copy, life_cycle.asked_kpis(original))
            if copy.uses_scales:
                drafting.copy_design(original, copy)
            elif not copy.draws_pairs:
                last = original.pairs.aggregate(last=Max("pk"))["last"] or 0
                if are_many(design_pairs(original)):
                    mark(copy, Step.CLEAR, Step.COPY, original=original.pk, last=last)
                else:
                    copy_pairs(original, copy, last)
            fill(copy)
        return copy

    copy = with_lock_last(study, change)
    if copy.allocating:
        finish(copy)
    return copy


def copy_pairs(original: Study, copy: Study, last: int, lease: TaskLease | None = None) -> None:
    pairs = design_pairs(original).filter(pk__lte=last).order_by("pk")
    rows = [(copy.pk, *row) for row in pairs.values_list(*PAIR_COLUMNS)]
    in_batches(rows, partial(insert, Pair, ("study", *PAIR_COLUMNS)), lease, "Copying pairs")


def require_returnable(study: Study) -> None:
    if study.opened_at is None:
        raise InputError(f"The study “{study.name}” has not been opened here.")
    life_cycle.require_unjudged(study)


def return_to_draft(study: Study, finish: Finish = allocate_here) -> None:
    """Everyone starts afresh, since what they agreed to may change.

    The versions of the consent stay, so that no page held open passes for a later one. Queues are
    made anew for the same reason: an answer to the old wording must find no pair to be saved on.
    """

    def change(draft: Study, lock: Callable[[], None]) -> Study:
        require_returnable(draft)
        fill = _filling(draft, list(draft.claims.all()))
        with transaction.atomic():
            lock()
            life_cycle.release_annotators(draft)
            OpeningPlan.objects.filter(study=draft).delete()
            if draft.uses_scales:
                drafting.reopen_design(draft)
                reset_places(draft)
            elif needs_batches(draft):
                _remove_pairs_on_screen(draft)
                mark(draft, Step.CLEAR, Step.RESET, last_own=0)
            else:
                clear(draft)
                drop_unused_notices(draft)
                reset_places(draft)
            draft.status, draft.opened_at, draft.resumed_at = Study.Status.DRAFT, None, None
            draft.refit_basis, draft.refit = "", {}
            draft.save()
            fill(draft)
        return draft

    if (draft := with_lock_last(study, change)).allocating:
        finish(draft)


def reset_places(study: Study, lease: TaskLease | None = None) -> None:
    """A link that has ended stays ended, and none leads to a place that a stranger may take.

    The record of a withdrawal stays: it bars a second enrolment, and discounts imported copies.
    """

    def reset(some: Sequence[int]) -> None:
        Participant.objects.filter(pk__in=some).update(**UNVISITED)

    places = study.participants.filter(withdrawn_at=None).values_list("pk", flat=True)
    kept = places.filter(TAKING_PART)
    staying = list(kept.filter(consented_at=None) if study.is_pool else kept)
    going = sorted({*places} - {*staying})
    in_batches(staying, reset, lease, PLACES)
    # Before the others go, since other studies may know people by their numbers here.
    open_places(study, study.annotator_count - len(staying), lease)
    retire_places(study, going, lease)


def _remove_pairs_on_screen(study: Study) -> None:
    """An answer may be on its way for these. The rest of the queues can go later."""
    queue = Assignment.objects.filter(participant=OuterRef("pk"), done=False).order_by("position")
    judging = study.participants.exclude(consented_at=None)
    remove(Assignment.objects.filter(pk__in=judging.values(at=Subquery(queue.values("pk")[:1]))))
    remove(Assignment.objects.filter(participant__in=judging, done=True))


def _filling(draft: Study, claims: Sequence[Claim]) -> Callable[[Study], None]:
    """Draws now, with no lock. What it returns gives the locked draft its places and queues."""
    if draft.draws_pairs and claims:
        # If the texts no longer allow the design, only a draft can mend it. Opening says why.
        with suppress(InputError):
            return partial(life_cycle.redraw, queues=queues_if_few(draft, claims))
    return _set_up_unallocated


def _set_up_unallocated(draft: Study) -> None:
    if not draft.allocating:
        set_up_places(draft)
        if draft.draws_pairs:
            life_cycle.label_drawn(draft)
