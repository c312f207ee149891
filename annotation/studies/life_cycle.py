"""A study's life: draft, open, paused, closed."""

import re
import secrets
from collections.abc import Callable, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.allocation import APPROVED, pilot_texts
from annotation.allocation.auxiliary import CHECK, drop_unused_notices, reword_checks, stale_checks
from annotation.allocation.bulk.clearing import are_many
from annotation.allocation.dealing import require_dealable
from annotation.allocation.locks import current, locked, require_allocated, with_lock_last
from annotation.allocation.material import design_pairs, replies
from annotation.allocation.places import allocate, queues_if_few, set_up_places
from annotation.allocation.queues import Queues
from annotation.allocation.shares import lease_ran_out
from annotation.allocation.systems.lineup import contested_claims, lineup, pairs_of
from annotation.batches.deleting import delete
from annotation.errors import InputError, validate
from annotation.judging.consent import publish_consent
from annotation.models import (
    TAKING_PART,
    Assignment,
    Claim,
    ConsentVersion,
    CounterNarrative,
    Judgment,
    Kpi,
    Pair,
    Participant,
    Question,
    Study,
    Task,
    Topic,
)
from annotation.naming import first_unused, short_form
from annotation.signals import withdrawing
from annotation.studies.allocating.marks import (
    Finish,
    Step,
    allocate_here,
    mark,
    needs_batches,
    steps_of,
    stop_work,
)
from annotation.studies.version import digest
from annotation.worker import tasks

# What opening a study fixes.
DESIGN = [
    "compares",
    "conditions",
    "ties",
    "annotator_count",
    "pairs_per_claim",
    "claims_per_annotator",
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
    "written_by",
    "hides_source",
    "lease_minutes",
    "completion_code",
    "screen_out_code",
    "reward",
    "screen_out_reward",
    "screen_out_after",
    "min_seconds",
]
# These may change too, through `Study.set_phrases`.
PHRASES = ["phrases", "phrases_language"]


def claims_with_texts(topic: Topic) -> QuerySet[Claim]:
    return topic.claims.filter(pk__in=pilot_texts().values("claim"))


def default_claims(study: Study) -> list[Claim]:
    if study.kind == Study.Kind.SYSTEMS:
        return contested_claims(study.topic, study.conditions)
    return list(claims_with_texts(study.topic))


def unused_slug(name: str, renamed: Study | None = None) -> str:
    # Of a name in another script, only the numbers are kept.
    stem = (short_form(name) or "-".join(["study", *re.findall("[0-9]+", name)]))[:90]
    others = Study.objects.filter(slug__startswith=stem)
    if renamed and renamed.pk:
        others = others.exclude(pk=renamed.pk)
    return first_unused(stem, set(others.values_list("slug", flat=True)))


def unused_seed() -> int:
    """For a study that must not repeat an earlier one's pairs, order and sides."""
    taken = set(Study.objects.values_list("seed", flat=True))
    while (seed := secrets.randbelow(1_000_000) + 1) in taken:
        pass
    return seed


def asked_kpis(study: Study) -> list[Kpi]:
    return [question.kpi for question in study.questions.select_related("kpi")]


def paired_texts(study: Study) -> QuerySet[CounterNarrative]:
    return CounterNarrative.objects.paired_in(study)


def is_rehearsal(study: Study) -> bool:
    """The texts count too, so that the label does not hang on whoever built the study."""
    placeholder = CounterNarrative.Origin.REHEARSAL
    return study.rehearsal or paired_texts(study).filter(origin=placeholder).exists()


def label_drawn(draft: Study) -> None:
    """Call it after drawing: a draft is a rehearsal only by the texts that it pairs now."""
    draft.rehearsal = False
    draft.rehearsal = is_rehearsal(draft)
    draft.save(update_fields=["rehearsal"])


def save_design(
    study: Study, claims: Sequence[Claim], kpis: Sequence[Kpi], finish: Finish = allocate_here
) -> None:
    """Save a new study or a draft. Drawn pairs are allocated now, for checking.

    A large draft is only marked, and `finish` sees to the rest.
    """
    if study.pk:
        require_editable(current(study))
    validate(study)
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
            f"The study “{study.name}” was imported, so it has no annotators to open to."
        )
    if study.simulated:
        raise InputError(
            f"The judgments of “{study.name}” are simulated, so people's cannot join them."
        )


def _still_to_write(draft: Study) -> tuple[Queues | None, list[Step]]:
    """What opening must store: a few queues at once, or else by these steps."""
    require_ready(draft)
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
    if study.opened_at is None:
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
    )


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


def under_way(study: Study) -> QuerySet[Participant]:
    """Those who have agreed to take part, and have pairs left. A crowd's drop-outs are not."""
    queued = Assignment.objects.filter(participant=OuterRef("pk"), done=False)
    people = study.participants.filter(TAKING_PART, Exists(queued), consented_at__isnull=False)
    return people.exclude(lease_ran_out(study)) if study.is_pool else people


def answered_in_full(studies: QuerySet[Study]) -> QuerySet[Study]:
    """Those with no pair left for anyone who is taking part, or for a free place."""
    queued = Assignment.objects.filter(participant=OuterRef("pk"), done=False)
    behind = Participant.objects.filter(TAKING_PART, Exists(queued), study=OuterRef("pk"))
    return studies.filter(~Exists(behind))


def has_judgments(study: Study) -> bool:
    """Those that do not count too: exclusion deletes nothing."""
    answered = Assignment.objects.filter(participant__study=study, done=True)
    return answered.filter(Exists(Judgment.objects.filter(assignment=OuterRef("pk")))).exists()


def is_deletable(study: Study) -> bool:
    """Judgments made here exist nowhere else, so their study is kept."""
    return study.opened_at is None or not has_judgments(study)


def require_unjudged(study: Study) -> None:
    if not is_deletable(study):
        raise InputError(
            f"The study “{study.name}” has judgments, so it is kept as it was opened. "
            "To start again, close it and work on a copy."
        )


def release_annotators(study: Study) -> Study:
    """In a transaction that erases what they gave. Returns the study, locked and unjudged."""
    study = locked(study)
    stop_work(study)
    if study.opened_at:
        # With these locks, an answer either comes first and keeps the study, or finds no pair.
        list(study.participants.select_for_update(no_key=True).values_list("pk"))
        require_unjudged(study)
        for person in study.participants.exclude(consented_at=None):
            withdrawing.send(Participant, participant=person)
        tasks.cancel(Task.REFIT, study.pk)
    return study


@transaction.atomic
def delete_study(study: Study) -> int | None:
    """Returns the id of a staging topic, where a worker has yet to discard its rows."""
    release_annotators(study)
    written = study.drafted_texts.all()
    sharing = Pair.objects.filter(Q(first__in=written) | Q(second__in=written))
    if pair := sharing.filter(study__in=Study.objects.exclude(pk=study.pk)).first():
        raise InputError(
            f"The study “{pair.study.name}” uses texts that were written for “{study.name}”, and "
            "that would go with it. Delete that study first, or keep both."
        )
    staging_id = delete(Study.objects.filter(pk=study.pk))
    drop_unused_notices(study)
    return staging_id


def require_ready(draft: Study) -> None:
    """What opening asks of the claims and texts. Allocation checks the design."""
    require_draft(draft)
    texts = paired_texts(draft)
    if pending := texts.filter(status=CounterNarrative.Status.PENDING).count():
        raise InputError(f"Texts that still await review: {pending}. Approve or reject them first.")
    if blank := draft.claims.filter(text="").first():
        raise InputError(f"Claim {blank.key} has no wording to show to annotators.")
    if not draft.draws_pairs and (text := texts.filter(text="", status=APPROVED).first()):
        raise InputError(
            f"{text} of claim {text.claim.key} has no wording. Fill it in or reject it."
        )


def needs_drawing(draft: Study) -> bool:
    """A draft keeps the allocation that was previewed, unless a text of it cannot be shown.

    Systems must all meet, so their pairs are also drawn again for a new or relabelled text.
    """
    if draft.kind == Study.Kind.SYSTEMS:
        due = pairs_of(draft, lineup(draft, draft.claims.all()))
        made = set(design_pairs(draft).values_list("first", "second"))
        return not made or made != {(pair.first_id, pair.second_id) for pair in due}
    paired = paired_texts(draft) & replies()
    return not draft.pairs.exists() or paired.exclude(pk__in=pilot_texts()).exists()


def pairs_to_deal(study: Study) -> QuerySet[Pair]:
    """A draft's ready-made pairs, if every text that awaits review is approved."""
    rejected = CounterNarrative.Status.REJECTED
    return design_pairs(study).exclude(Q(first__status=rejected) | Q(second__status=rejected))


def copy_questions(study: Study, kpis: Sequence[Kpi]) -> None:
    study.questions.all().delete()
    shown = study.phrasebook.as_shown
    Question.objects.bulk_create(
        Question(study=study, kpi=kpi, wording=shown(kpi.question)) for kpi in kpis
    )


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
        raise InputError(f"Nobody judges “{study.name}” here, so it has no pages to translate.")


def require_editable(study: Study) -> None:
    """A new design may take the place of one that is being allocated, once its pairs are there."""
    if not study.allocating or Step.COPY in steps_of(study):
        require_draft(study)


def require_draft(study: Study) -> None:
    require_written(study)
    if study.kind == Study.Kind.IMPORTED:
        raise InputError(f"The study “{study.name}” was imported, so its design is fixed.")
    if study.status != Study.Status.DRAFT:
        way_out = "A copy can be changed" if has_judgments(study) else "As a draft it could change"
        raise InputError(f"The study “{study.name}” has opened, so its design is fixed. {way_out}.")
