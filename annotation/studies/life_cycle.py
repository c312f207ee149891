"""A study's life: draft, open, paused, closed."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.text import slugify

from annotation.allocation import APPROVED, allocate, pilot_texts
from annotation.allocation.auxiliary import drop_unused_notices
from annotation.allocation.drawing import draw
from annotation.allocation.locks import locked
from annotation.allocation.places import set_up_places
from annotation.errors import InputError, validate
from annotation.models import (
    TAKING_PART,
    Assignment,
    Claim,
    CounterNarrative,
    Kpi,
    Participant,
    Question,
    Study,
    Topic,
)
from annotation.naming import first_unused
from annotation.tables.text import tidy

# What opening a study fixes.
DESIGN = [
    "annotator_count",
    "pairs_per_claim",
    "allocation",
    "judges_per_pair",
    "anchor_pairs",
    "adaptive_aim",
    "best_few",
    "fixed_percent",
    "seed",
    "enrolment",
    "practice_pairs",
    "check_pairs",
    "check_text",
    "repeat_pairs",
]
# What a researcher may still change once a study has opened.
SETTINGS = [
    "name",
    "consent_text",
    "instructions",
    "background_questions",
    "debrief",
    "language",
    "lease_minutes",
    "completion_code",
    "screen_out_code",
    "screen_out_after",
    "min_seconds",
]


def claims_with_texts(topic: Topic) -> QuerySet[Claim]:
    return topic.claims.filter(pk__in=pilot_texts().values("claim"))


def unused_slug(name: str) -> str:
    stem = slugify(name)[:90] or "study"
    taken = set(Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return first_unused(stem, taken)


def paired_texts(study: Study) -> QuerySet[CounterNarrative]:
    """Two index look-ups for each text, however many pairs there are."""
    first, second = (study.pairs.filter(**{side: OuterRef("pk")}) for side in ("first", "second"))
    claims = Claim.objects.filter(topic=study.topic_id)
    return CounterNarrative.objects.filter(Exists(first) | Exists(second), claim__in=claims)


def is_rehearsal(study: Study) -> bool:
    """The texts count too, so that the label does not hang on whoever built the study."""
    placeholder = CounterNarrative.Origin.REHEARSAL
    return study.rehearsal or paired_texts(study).filter(origin=placeholder).exists()


def save_design(study: Study, claims: Sequence[Claim], kpis: Sequence[Kpi]) -> None:
    """Save a new study or a draft. A pilot is allocated at once, so that it can be checked."""
    if study.pk:
        require_draft(Study.objects.get(pk=study.pk))
    validate(study)
    if not claims:
        raise InputError(f"The topic {study.topic.slug} has no approved texts. Import some first.")
    if not kpis:
        raise InputError(f"The topic {study.topic.slug} has no KPIs. Add one first.")
    drawn = draw(study, set(claims)) if study.kind == Study.Kind.PILOT else None
    with transaction.atomic():
        if study.pk:
            require_draft(locked(study))
        study.save()
        if study.is_pool:
            # A stranger would otherwise take the place, and name, of someone invited again.
            study.participants.filter(pseudonym__contains="/").delete()
        study.claims.set(claims)
        _copy_questions(study, kpis)
        if drawn:
            allocate(study, drawn)
            study.rehearsal = False
            study.rehearsal = is_rehearsal(study)
            study.save(update_fields=["rehearsal"])
        elif study.participants.exists():
            set_up_places(study)


@transaction.atomic
def save_settings(study: Study) -> None:
    """Save the fields in SETTINGS. Changed consent is a new version, for those yet to agree."""
    opened = locked(study).opened_at
    validate(study)
    study.save(update_fields=SETTINGS)
    if opened:
        _publish_consent(study)


@transaction.atomic
def open_study(study: Study) -> None:
    """Let annotators in, for the first time or again. This freezes the wording."""
    locked(study)
    study.refresh_from_db()
    if study.kind == Study.Kind.IMPORTED:
        raise InputError("An imported study has no annotators to open to.")
    if study.simulated:
        raise InputError("This study's judgments are simulated, so people's cannot join them.")
    if study.opened_at is None:
        require_draft(study)
        _finalise(study)
        study.opened_at = timezone.now()
    if study.status != Study.Status.OPEN:
        study.status, study.resumed_at = Study.Status.OPEN, timezone.now()
    study.save()


def pause_study(study: Study) -> None:
    """Annotators are asked to come back later, and keep their places."""
    _change_status(study, Study.Status.PAUSED, "Only an open study can be paused.")


def close_study(study: Study) -> None:
    _change_status(study, Study.Status.CLOSED, "Only an open or paused study can be closed.")


def _change_status(study: Study, status: Study.Status, refusal: str) -> None:
    running = {Study.Status.OPEN, Study.Status.PAUSED} - {status}
    if not Study.objects.filter(pk=study.pk, status__in=running).update(status=status):
        raise InputError(refusal)
    study.refresh_from_db()


def answered_in_full(studies: QuerySet[Study]) -> QuerySet[Study]:
    """Those with no pair left for anyone who is taking part, or for a free place."""
    queued = Assignment.objects.filter(participant=OuterRef("pk"), done=False)
    behind = Participant.objects.filter(TAKING_PART, Exists(queued), study=OuterRef("pk"))
    return studies.filter(~Exists(behind))


def is_deletable(study: Study) -> bool:
    """People's judgments exist nowhere else, so a study that has opened is kept."""
    return study.opened_at is None


@transaction.atomic
def delete_study(study: Study) -> None:
    if not is_deletable(locked(study)):
        raise InputError("This study has opened, so it is kept.")
    study.delete()
    drop_unused_notices(study)


def _finalise(study: Study) -> None:
    texts = paired_texts(study)
    if pending := texts.filter(status=CounterNarrative.Status.PENDING).count():
        raise InputError(f"Texts that still await review: {pending}. Approve or reject them first.")
    if blank := study.claims.filter(text="").first():
        raise InputError(f"Claim {blank.key} has no wording to show to annotators.")
    # A pilot keeps the allocation that was previewed, unless a text has been rejected since.
    if study.kind != Study.Kind.PILOT or texts.exclude(status=APPROVED).exists():
        allocate(study)
    _copy_questions(study, [question.kpi for question in study.questions.select_related("kpi")])
    study.rehearsal = is_rehearsal(study)
    _publish_consent(study)


def _publish_consent(study: Study) -> None:
    latest, text = study.consent_versions.last(), tidy(study.consent_text)
    if latest is None or tidy(latest.text) != text:
        study.consent_versions.create(number=latest.number + 1 if latest else 1, text=text)


def _copy_questions(study: Study, kpis: Sequence[Kpi]) -> None:
    study.questions.all().delete()
    Question.objects.bulk_create(
        Question(study=study, kpi=kpi, wording=kpi.question) for kpi in kpis
    )


def require_draft(study: Study) -> None:
    if study.status == Study.Status.BUILDING:
        raise InputError("This study's texts are still being written.")
    if study.status != Study.Status.DRAFT:
        raise InputError("This study has opened, so its design is fixed.")
