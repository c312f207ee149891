"""Opening, pausing and closing a study."""

from collections.abc import Callable

from django.db import transaction
from django.utils import timezone

from annotation.allocation import pilot_texts
from annotation.allocation.auxiliary import CHECK, reword_checks, stale_checks
from annotation.allocation.bulk.clearing import are_many
from annotation.allocation.locks import with_lock_last
from annotation.allocation.material import design_pairs
from annotation.allocation.places import allocate, queues_if_few
from annotation.allocation.queues import Queues
from annotation.errors import InputError
from annotation.judging.consent import publish_consent
from annotation.models import (
    Assignment,
    Study,
)
from annotation.models.scales.words import words_of
from annotation.studies.allocating.marks import (
    Finish,
    Step,
    allocate_here,
    mark,
    needs_batches,
)
from annotation.studies.life_cycle.contents import (
    DESIGN,
    PHRASES,
    SCALE_DESIGN,
    SETTINGS,
    asked_kpis,
    copy_questions,
    is_rehearsal,
    needs_drawing,
    paired_texts,
)
from annotation.studies.life_cycle.scale_rules import freeze
from annotation.studies.life_cycle.states import require_ready
from annotation.studies.plan import store_plan
from annotation.studies.version import digest


def open_study(study: Study, finish: Finish = allocate_here) -> None:
    """Let annotators in, for the first time or again. This freezes the wording."""
    open_if(study, lambda _: True, finish)


def open_if(study: Study, agreed: Callable[[Study], bool], finish: Finish) -> bool:
    """False where the study as it is now is not `agreed` to. A large one opens when it is whole."""

    def change(now: Study, lock: Callable[[], None]) -> bool:
        if not agreed(now):
            return False
        _require_people(now)
        queues, steps = (None, []) if now.opened_at else _still_to_write(now)
        seen = as_opened(now) if steps else ""
        with transaction.atomic():
            lock()
            if steps:
                mark(now, *steps, seen=seen)
                return True
            if queues:
                allocate(now, queues)
            let_in(now)
        return True

    opened = with_lock_last(study, change)
    study.refresh_from_db()
    if opened and study.allocating:
        finish(study)
    return opened


def _require_people(study: Study) -> None:
    if study.kind == Study.Kind.IMPORTED:
        raise InputError(
            f"The study “{study.name}” was imported, so it has no {words_of(study).person}s "
            "to open to."
        )
    if study.simulated:
        raise InputError(
            f"The {words_of(study).answer}s of “{study.name}” are simulated, so people's cannot "
            "join them."
        )


def _still_to_write(draft: Study) -> tuple[Queues | None, list[Step]]:
    """What opening must store: a few queues at once, or else by these steps."""
    require_ready(draft)
    if draft.uses_scales:
        return None, []
    if draft.draws_pairs and not needs_drawing(draft):
        checks = Assignment.objects.filter(pair__in=stale_checks(draft))
        return None, [Step.OPEN] * are_many(checks)
    queues = queues_if_few(draft)
    if queues is None or needs_batches(draft):
        return None, [Step.CLEAR, Step.ALLOCATE, Step.OPEN]
    return queues, []


def let_in(study: Study) -> None:
    """The last step of opening, with the study locked and its queues whole."""
    changed = ["status", "resumed_at"]
    if is_first := study.opened_at is None:
        if study.uses_scales:
            freeze(study)
        else:
            reword_checks(study)
            copy_questions(study, asked_kpis(study))
        study.rehearsal = is_rehearsal(study)
        study.language, study.frozen_check = study.shown_language, study.shown_check
        publish_consent(study)
        study.opened_at, study.allocation_failure = timezone.now(), ""
        changed += ["rehearsal", "language", "frozen_check", "opened_at", "allocation_failure"]
    if study.status != Study.Status.OPEN:
        study.status, study.resumed_at = Study.Status.OPEN, timezone.now()
    study.save(update_fields=changed)
    if is_first:
        store_plan(study)


def as_opened(draft: Study) -> str:
    """A digest of all that opening would freeze, which its allocation leaves as it is."""
    texts = pilot_texts().filter(claim__studies=draft) if draft.draws_pairs else paired_texts(draft)
    return digest(
        [getattr(draft, name) for name in DESIGN + SETTINGS + PHRASES],
        draft.shown_language,
        [(asked.kpi_id, asked.wording) for asked in draft.asked_questions()],
        list(draft.claims.order_by("pk").values_list("pk", "text")),
        list(texts.exclude(origin=CHECK).values_list("pk", "text", "status", "condition")),
        draft.draws_pairs or design_pairs(draft).count(),
        *scales_as_opened(draft),
    )


def scales_as_opened(draft: Study) -> list[object]:
    """What an experiment or a rating study adds to that."""
    if not draft.uses_scales:
        return []
    return [
        [getattr(draft, name) for name in SCALE_DESIGN],
        [
            (one.slug, one.name, one.wording, one.lowest, one.highest, one.labels, one.aim)
            for one in draft.asked_scales()
        ],
        list(draft.stimuli.values_list("text", "arm__name")),
        list(draft.claims.order_by("pk").values_list("correction")),
    ]


def pause_study(study: Study) -> None:
    """Annotators are asked to come back later, and keep their places."""
    _change_status(study, Study.Status.PAUSED, "only an open study can be paused")


def close_study(study: Study) -> None:
    _change_status(study, Study.Status.CLOSED, "only an open or paused study can be closed")


def _change_status(study: Study, status: Study.Status, refusal: str) -> None:
    running = {Study.Status.OPEN, Study.Status.PAUSED} - {status}
    changed = Study.objects.filter(pk=study.pk, status__in=running).update(status=status)
    study.refresh_from_db()
    if not changed:
        state = "a draft" if study.status == Study.Status.DRAFT else study.status
        raise InputError(f"The study “{study.name}” is {state}, and {refusal}.")
