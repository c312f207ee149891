"""Pairs joining and texts leaving a study that has opened."""

from collections.abc import Callable, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from analysis.phrases import count, listed
from annotation.allocation.bulk.clearing import are_many, remove
from annotation.allocation.bulk.limits import require_room_for
from annotation.allocation.dealing import deal_further
from annotation.allocation.drawing import draw_further
from annotation.allocation.locks import require_opened, with_lock_last
from annotation.allocation.material import APPROVED, approved_pairs, design_pairs, judges_per_pair
from annotation.allocation.systems.lineup import (
    lineup,
    pair_counts,
    pairs_of,
    require_contested,
    require_known,
)
from annotation.batches.writing import in_batches
from annotation.errors import InputError, required_reason
from annotation.models import Assignment, Claim, CounterNarrative, Pair, Study, Task
from annotation.models.scales.words import words_of
from annotation.models.studies import MAX_ANNOTATORS, MAX_ASSIGNMENTS
from annotation.studies.allocating.additions import hand_out, taking_part
from annotation.studies.life_cycle import paired_texts
from annotation.studies.scales.changes import pages_waiting
from annotation.worker import tasks
from annotation.worker.tasks import TaskLease


def add_pairs(
    study: Study, pairs_per_claim: int, claims: Sequence[Claim] = (), new_annotators: int = 0
) -> int:
    """Draw more pairs from the texts that are approved now. Returns how many.

    They go to `new_annotators` new places, or else to those who are still taking part.
    """

    def change(study: Study, lock: Callable[[], None]) -> int:
        require_takes_pairs(study)
        if study.kind == Study.Kind.SYSTEMS:
            raise InputError(
                f"In the study “{study.name}”, the systems decide the pairs. "
                "Give no number of them."
            )
        if study.kind != Study.Kind.PILOT:
            raise InputError(
                f"The study “{study.name}” has ready-made pairs. To add more, import them into it."
            )
        chosen = list(dict.fromkeys(claims or study.claims.all()))
        present = takers(study, new_annotators)
        annotators = new_annotators or len(present)
        shares = draw_further(study, chosen, annotators, pairs_per_claim, bool(present))
        return hand_out(study, lock, present, shares, chosen)

    return with_lock_last(study, change)


def add_meetings(
    study: Study,
    claims: Sequence[Claim] = (),
    conditions: Sequence[str] = (),
    new_annotators: int = 0,
) -> int:
    """Give a comparison of systems the pairs that it lacks, and return how many.

    The `claims` and `conditions` join its own, and all meet with the texts that are approved now.
    """

    def change(study: Study, lock: Callable[[], None]) -> int:
        _require_comparison(study)
        require_known(study.topic, conditions)
        study.conditions = sorted({*systems_in(study), *conditions})
        own = set(study.claims.all())
        systems = lineup(study, [*own, *claims])
        require_contested({claim: systems[claim] for claim in claims if claim not in own})
        if (due := sum(pair_counts(systems))) > MAX_ASSIGNMENTS:
            raise InputError(
                f"These systems make {due:,} pairs on these claims, and a study can hand out up "
                f"to {MAX_ASSIGNMENTS:,}. Choose fewer claims or systems."
            )
        pairs = pairs_of(study, systems, approved_pairs(study).values_list("first", "second"))
        if not pairs:
            raise InputError(
                "Every two of these systems have met on each of these claims. Choose a new claim "
                "or system, or have more annotators judge the same pairs."
            )
        present = takers(study, new_annotators)
        require_room_for(study, len(pairs), new_annotators)
        judges = judges_per_pair(study, new_annotators or len(present))
        # A few further pairs are not spread thin: those present who get none have lost nothing.
        present = present[: len(pairs) * judges]
        shares = deal_further(study, pairs, new_annotators or len(present), judges)
        return hand_out(study, lock, present, shares, claims)

    return with_lock_last(study, change)


def add_judges(study: Study, more: int, new_annotators: int, seen: int | None = None) -> int:
    """Give each pair of a comparison of systems to `more` new annotators. Returns the pairs.

    `seen` is how many annotators a pair the researcher took it to have.
    """

    def change(study: Study, lock: Callable[[], None]) -> int:
        _require_comparison(study)
        judges = judges_per_pair(study, study.annotator_count)
        if seen not in (None, judges):
            raise InputError(
                f"Annotators have been added since this page was opened, and each pair now has "
                f"{judges:,}. Press the button again if you want more still."
            )
        if min(more, new_annotators) < 1:
            raise InputError(
                "Say how many new annotators there are, and how many of them judge a pair."
            )
        if not (stored := approved_pairs(study).count()):
            raise InputError(f"The study “{study.name}” has no pair whose texts are both approved.")
        study.set_judges(judges + more)
        takers(study, new_annotators)
        require_room_for(study, stored, new_annotators, more)
        pairs = list(approved_pairs(study).select_related("first", "second").order_by("pk"))
        return hand_out(study, lock, [], deal_further(study, pairs, new_annotators, more))

    return with_lock_last(study, change)


def systems_in(study: Study) -> list[str]:
    """Those that have texts in its pairs, whatever they have been renamed to since."""
    texts = paired_texts(study).exclude(condition="")
    return sorted(set(texts.values_list("condition", flat=True)))


def require_takes_pairs(study: Study) -> None:
    if study.uses_scales:
        raise InputError(
            f"The study “{study.name}” shows one reply at a time. To enlarge it, add "
            f"{words_of(study).person}s: on its page, or with the command add_participants."
        )
    require_opened(study)


def _require_comparison(study: Study) -> None:
    require_takes_pairs(study)
    if study.kind != Study.Kind.SYSTEMS:
        raise InputError(f"The study “{study.name}” is not a comparison of systems.")


def add_ready_pairs(study: Study, pairs: Sequence[Pair], new_annotators: int = 0) -> int:
    """Like `add_pairs`, for unsaved pairs that the caller has chosen."""

    def change(study: Study, lock: Callable[[], None]) -> int:
        require_takes_pairs(study)
        _check_ready_pairs(study, pairs)
        present = takers(study, new_annotators)
        require_room_for(study, len(pairs), new_annotators)
        shares = deal_further(study, pairs, new_annotators or len(present))
        return hand_out(study, lock, present, shares, {pair.claim_id for pair in pairs})

    return with_lock_last(study, change)


def _check_ready_pairs(study: Study, pairs: Sequence[Pair]) -> None:
    asked = {None, *study.questions.values_list("kpi_id", flat=True)}
    texts = {text for pair in pairs for text in (pair.first_id, pair.second_id)}
    # The pairs' own texts may have been read before a withdrawal.
    of_claims = CounterNarrative.objects.filter(claim__in={pair.first.claim_id for pair in pairs})
    unapproved = texts & {*of_claims.exclude(status=APPROVED).values_list("pk", flat=True)}
    made = design_pairs(study).filter(first__in=of_claims).values_list("first", "second", "kpi")
    taken: set[object] = {(frozenset(both), kpi_id) for *both, kpi_id in made if {*both} <= texts}
    for pair in pairs:
        name = f"The pair of {pair.first.key} and {pair.second.key}"
        both = frozenset((pair.first_id, pair.second_id))
        if pair.first_id == pair.second_id or pair.first.claim_id != pair.second.claim_id:
            raise InputError(f"{name} is not two replies to one claim.")
        if pair.first.claim.topic_id != study.topic_id or pair.kpi_id not in asked:
            raise InputError(f"{name} has a claim or a KPI that this study cannot ask about.")
        if both & unapproved:
            raise InputError(f"{name} has a text that is not approved.")
        overlapping = asked if pair.kpi_id is None else (None, pair.kpi_id)
        if any((both, kpi_id) in taken for kpi_id in overlapping):
            raise InputError(f"{name} is in the study already.")
        taken.add((both, pair.kpi_id))
        pair.claim_id = pair.first.claim_id


def withdraw_text(text: CounterNarrative, reason: str, reviewer_id: int | None = None) -> int:
    """Take a text out of every queue, and return how many pairs or pages went. Answers stay."""
    reason = required_reason(reason)
    with transaction.atomic():
        # The locks keep a newcomer from being handed a copy of a pair that is about to go.
        studies = Study.objects.filter(topic__claims=text.claim_id).order_by("pk")
        list(studies.select_for_update(of=["self"], no_key=True))
        CounterNarrative.objects.filter(pk=text.pk).update(
            status=CounterNarrative.Status.REJECTED,
            withdrawal_reason=reason,
            reviewed_by=reviewer_id,
            reviewed_at=timezone.now(),
        )
        pages = pages_waiting(text)
        if not are_many(queued := _queued(text.pk)):
            return pages + _remove_unanswered(queued)
        waiting = pages + queued.count()
        # So that a worker does the rest, should this process die.
        tasks.request(Task.WITHDRAW, text.pk)
    try:
        tasks.do_here(Task.WITHDRAW, text.pk, take_out_of_queues)
    except BaseException:
        tasks.request(Task.WITHDRAW, text.pk)
        raise
    return waiting


def say_taken_out(text: CounterNarrative, removed: int) -> str:
    """Of what `withdraw_text` returned."""
    studies = CounterNarrative.objects.filter(pk=text.pk).studies()
    kinds = sorted({f"{words_of(study).page}s" for study in studies}, reverse=True) or ["pairs"]
    return f"{listed(kinds).capitalize()} taken out of queues: {removed:,}."


def take_out_of_queues(lease: TaskLease) -> None:
    """A withdrawn text's many pairs. None is shown meanwhile, but they count as still to do."""

    def take_out(some: Sequence[int]) -> None:
        _remove_unanswered(Assignment.objects.filter(pk__in=some))

    queued = _queued(lease.task.subject).order_by("position").values_list("pk", flat=True)
    in_batches(list(queued), take_out, lease)


def finish_withdrawals() -> None:
    """After a restore, since no task is in a backup."""
    withdrawn = CounterNarrative.objects.exclude(withdrawal_reason="").exclude(status=APPROVED)
    for text in withdrawn.values_list("pk", flat=True):
        # Whoever withdrew has their answered pairs as unanswered ones, and is shown none.
        remove(_queued(text).filter(participant__withdrawn_at=None))


def _queued(text: int) -> QuerySet[Assignment]:
    paired = Pair.objects.filter(Q(first=text) | Q(second=text))
    # A draft is allocated afresh when it opens.
    return Assignment.objects.filter(pair__in=paired.exclude(study__opened_at=None), done=False)


def _remove_unanswered(assignments: QuerySet[Assignment]) -> int:
    # Unlocked, one could be answered between this reading and its deletion.
    return remove(assignments.filter(done=False).select_for_update())


def takers(study: Study, new_annotators: int) -> list[int]:
    """The places that get further pairs, or none where those go to new annotators."""
    if not 0 <= new_annotators <= MAX_ANNOTATORS - study.annotator_count:
        raise InputError(
            f"New annotators must number from 0 to {MAX_ANNOTATORS - study.annotator_count:,}."
        )
    if new_annotators:
        return []
    if study.is_pool:
        raise InputError("A crowd does not come back, so say how many new places to open.")
    if limit := study.claims_per_annotator:
        raise InputError(
            f"Each annotator sees only {count(limit, 'claim')}, so further pairs go to new "
            "annotators. Say how many to add."
        )
    if present := taking_part(study):
        return present
    raise InputError("Nobody is still taking part. Say how many new annotators to add.")
