"""A study's life: draft, open, closed."""

from collections.abc import Sequence
from itertools import chain, count

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.text import slugify

from annotation.allocation import allocate, approved_pairs, pilot_texts
from annotation.errors import InputError, validate
from annotation.models import Claim, CounterNarrative, Kpi, Question, Study, Topic


def claims_with_texts(topic: Topic) -> QuerySet[Claim]:
    return topic.claims.filter(pk__in=pilot_texts().values("claim"))


def unused_slug(name: str) -> str:
    stem = slugify(name)[:90] or "study"
    taken = set(Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    slugs = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(slug for slug in slugs if slug not in taken)


def paired_texts(study: Study) -> QuerySet[CounterNarrative]:
    pairs = study.pairs.all()
    return CounterNarrative.objects.filter(
        Q(pk__in=pairs.values("first_id")) | Q(pk__in=pairs.values("second_id"))
    )


def is_rehearsal(study: Study) -> bool:
    """The texts count too, so that the label does not hang on whoever built the study."""
    placeholders = paired_texts(study).filter(origin=CounterNarrative.Origin.REHEARSAL)
    return study.rehearsal or placeholders.exists()


@transaction.atomic
def save_design(study: Study, claims: Sequence[Claim], kpis: Sequence[Kpi]) -> None:
    """Save a new study or a draft. A pilot is allocated at once, so that it can be checked."""
    if study.pk:
        _require_draft(_locked(study))
    validate(study)
    if not claims:
        raise InputError(f"The topic {study.topic.slug} has no approved texts. Import some first.")
    if not kpis:
        raise InputError(f"The topic {study.topic.slug} has no KPIs. Add one first.")
    study.save()
    study.claims.set(claims)
    _copy_questions(study, kpis)
    if study.kind == Study.Kind.PILOT:
        allocate(study)
        study.rehearsal = False
        study.rehearsal = is_rehearsal(study)
        study.save(update_fields=["rehearsal"])


@transaction.atomic
def open_study(study: Study) -> None:
    """Let annotators in, to a draft or to a study that was closed. This freezes the wording."""
    _locked(study)
    study.refresh_from_db()
    if study.kind == Study.Kind.IMPORTED:
        raise InputError("An imported study has no annotators to open to.")
    if study.opened_at is None:
        _require_draft(study)
        _finalise(study)
        study.opened_at = timezone.now()
    study.status = Study.Status.OPEN
    study.save()


def close_study(study: Study) -> None:
    open_now = Study.objects.filter(pk=study.pk, status=Study.Status.OPEN)
    if not open_now.update(status=Study.Status.CLOSED):
        raise InputError("Only an open study can be closed.")
    study.refresh_from_db()


def is_deletable(study: Study) -> bool:
    """People's judgments exist nowhere else, so a study that has opened is kept."""
    return study.opened_at is None


@transaction.atomic
def delete_study(study: Study) -> None:
    if not is_deletable(_locked(study)):
        raise InputError("This study has opened, so it is kept.")
    study.delete()


def _finalise(study: Study) -> None:
    texts = paired_texts(study)
    if pending := texts.filter(status=CounterNarrative.Status.PENDING).count():
        raise InputError(f"Texts that still await review: {pending}. Approve or reject them first.")
    if blank := study.claims.filter(text="").first():
        raise InputError(f"Claim {blank.key} has no wording to show to annotators.")
    # A pilot keeps the allocation that was previewed, unless a text has been rejected since.
    if study.kind != Study.Kind.PILOT or approved_pairs(study).count() < study.pairs.count():
        allocate(study)
    _copy_questions(study, [question.kpi for question in study.questions.select_related("kpi")])
    study.rehearsal = is_rehearsal(study)


def _copy_questions(study: Study, kpis: Sequence[Kpi]) -> None:
    study.questions.all().delete()
    Question.objects.bulk_create(
        Question(study=study, kpi=kpi, wording=kpi.question) for kpi in kpis
    )


def _locked(study: Study) -> Study:
    return Study.objects.select_for_update().get(pk=study.pk)


def _require_draft(study: Study) -> None:
    if study.status == Study.Status.BUILDING:
        raise InputError("This study's texts are still being written.")
    if study.status != Study.Status.DRAFT:
        raise InputError("This study has opened, so its design is fixed.")
