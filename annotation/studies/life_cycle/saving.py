"""Saving a study's design, settings and phrases."""

from collections.abc import Sequence

from django.db import transaction

from annotation.allocation.dealing import require_dealable
from annotation.allocation.locks import current, locked, require_allocated
from annotation.allocation.places import allocate, queues_if_few, set_up_places
from annotation.allocation.queues import Queues
from annotation.errors import InputError, validate
from annotation.judging.consent import publish_consent
from annotation.models import (
    Claim,
    ConsentVersion,
    Kpi,
    Study,
)
from annotation.studies.allocating.marks import (
    Finish,
    Step,
    allocate_here,
    mark,
    needs_batches,
    stop_work,
)
from annotation.studies.life_cycle.contents import (
    PHRASES,
    SETTINGS,
    copy_questions,
    label_drawn,
    pairs_to_deal,
)
from annotation.studies.life_cycle.states import (
    require_editable,
    require_pages,
    require_pairs,
)


def save_design(
    study: Study, claims: Sequence[Claim], kpis: Sequence[Kpi], finish: Finish = allocate_here
) -> None:
    """Save a new study or a draft. Drawn pairs are allocated now, for checking.

    A large draft is only marked, and `finish` sees to the rest.
    """
    if study.pk:
        require_editable(current(study))
    validate(study)
    require_pairs(study)
    if not claims:
        raise InputError(f"The topic {study.topic.slug} has no approved texts. Import some first.")
    if not kpis:
        raise InputError(f"The topic {study.topic.slug} has no KPIs. Add one first.")
    queues = queues_if_few(study, list(set(claims))) if study.draws_pairs else None
    if study.pk and not study.draws_pairs and (pairs := pairs_to_deal(study)).exists():
        require_dealable(study, pairs)
    with transaction.atomic():
        if study.pk:
            require_editable(stored := locked(study))
            stop_work(stored)
            study.allocating = stored.allocating
        study.allocation_failure = ""
        study.save()
        study.claims.set(claims)
        copy_questions(study, kpis)
        if study.draws_pairs:
            redraw(study, queues)
        elif study.allocating:
            mark(study, Step.CLEAR)
        elif study.participants.exists():
            set_up_places(study)
    if study.allocating:
        finish(study)


def redraw(draft: Study, queues: Queues | None) -> None:
    """With the draft locked: store the queues if they are few, and else mark it."""
    if queues is None or needs_batches(draft):
        mark(draft, Step.CLEAR, Step.ALLOCATE)
    else:
        allocate(draft, queues)
        label_drawn(draft)


@transaction.atomic
def save_settings(study: Study) -> None:
    """Save SETTINGS and PHRASES. Changed consent is a new version, for those yet to agree."""
    stored = locked(study)
    require_allocated(stored)
    if stored.opened_at and stored.language:
        study.language = study.language or study.topic.language
    validate(study)
    study.save(update_fields=SETTINGS + PHRASES)
    if stored.opened_at:
        publish_consent(study)


@transaction.atomic
def save_phrases(study: Study, phrases: object) -> ConsentVersion | None:
    """Replace its own phrases. Returns the version of the consent that this adds, if any."""
    study = locked(study)
    require_pages(study)
    before = study.consent_versions.last()
    study.set_phrases(phrases)
    study.save(update_fields=PHRASES)
    version = publish_consent(study) if study.opened_at else before
    return None if version == before else version
