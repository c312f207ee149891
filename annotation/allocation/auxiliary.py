"""Practice pairs, attention checks and repeated pairs, and what a skip does to them."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from django.db.models import F, Q, QuerySet

from annotation.allocation.material import APPROVED, Dealt, Shares
from annotation.batches.reach import in_no_pair
from annotation.batches.writing import in_batches
from annotation.models import Assignment, CounterNarrative, Pair, Study
from annotation.models.judgments import PASSED_OVER
from annotation.naming import first_unused
from annotation.worker.tasks import TaskLease

CHECK = CounterNarrative.Origin.CHECK
_TRIES_FOR_AN_UNUSED_PAIR = 20
_SHOWN = ("pair__pair_type", "left", "right", "pair__gold")


class QualityPairs:
    """Slips a study's checks and repeats into queues. It writes nothing.

    So minus its claim's id stands in for a check's notice, until the check is stored.
    """

    def __init__(self, study: Study, rng: random.Random) -> None:
        self._study = study
        self._rng = rng

    def add_to(self, queue: Sequence[Dealt]) -> list[Dealt]:
        placed: list[tuple[float, Dealt]] = list(enumerate(queue))
        placed += self._repeats(queue) + self._checks(queue)
        return [assignment for _, assignment in sorted(placed, key=lambda entry: entry[0])]

    def _repeats(self, queue: Sequence[Dealt]) -> list[tuple[float, Dealt]]:
        """From the first half of a claim's pairs to its last quarter, so as not to be recalled.

        A crowd may get a single pair of a claim, so there the whole queue is one block.
        """
        whole = self._study.deals_claims and self._study.kind != Study.Kind.PILOT
        block_of = [0 if whole else assignment.pair.claim_id for assignment in queue]
        blocks = defaultdict(list)
        for place, key in enumerate(block_of):
            blocks[key].append(place)
        early = [place for block in blocks.values() for place in block[: (len(block) + 1) // 2]]
        repeats = []
        for place in self._rng.sample(early, min(self._study.repeat_pairs, len(early))):
            original = queue[place]
            original.provisional = False
            block = blocks[block_of[place]]
            pair = self._like(original, original.left_id, original.right_id, Pair.Type.REPEAT)
            later = self._rng.choice(block[len(block) * 3 // 4 :])
            repeats.append((later + 0.5, Dealt(pair, original.right_id)))
        return repeats

    def _checks(self, queue: Sequence[Dealt]) -> list[tuple[float, Dealt]]:
        """One in each stretch of the queue. Sides alternate, so one-sided clicking fails half."""
        wanted = min(self._study.check_pairs, len(queue))
        checks, used = [], set()
        for turn, stretch in enumerate(range(wanted), start=self._rng.randrange(2)):
            places = range(stretch * len(queue) // wanted, (stretch + 1) * len(queue) // wanted)
            options = [
                (place, text)
                for place in places
                for text in (queue[place].left_id, queue[place].right_id)
                if text not in used
            ]
            if not options:
                continue
            place, reply = self._rng.choice(options)
            used.add(reply)
            notice = -queue[place].pair.claim_id
            pair = self._like(queue[place], reply, notice, Pair.Type.CHECK)
            pair.gold_id = reply
            checks.append((place + 0.25, Dealt(pair, reply if turn % 2 else notice)))
        return checks

    def _like(self, model: Dealt, first_id: int, second_id: int, pair_type: str) -> Pair:
        return Pair(
            claim_id=model.pair.claim_id,
            kpi_id=model.pair.kpi_id,
            first_id=first_id,
            second_id=second_id,
            pair_type=pair_type,
        )


def notice_for(study: Study, claim_id: int) -> int:
    """The text that the study's attention checks show beside a reply to this claim."""
    texts = CounterNarrative.objects.filter(claim_id=claim_id)
    wanted = {"origin": CHECK, "text": study.shown_check, "status": APPROVED}
    notice = texts.filter(**wanted).first()
    if notice is None:
        taken = set(texts.filter(key__startswith="check").values_list("key", flat=True))
        notice = texts.create(claim_id=claim_id, key=first_unused("check", taken), **wanted)
    return notice.pk


def pass_over_skipped(participant_id: int) -> None:
    """Bring their queue in line with their skips, also after one has been undone.

    A skip extends to the same two replies, as in a repeat or on another KPI, and to a check that
    shows one of them. Those are stored as skips too, so that every count takes them as done.
    """
    queue = Assignment.objects.filter(participant=participant_id)
    skips = queue.filter(skipped=True).exclude(PASSED_OVER)
    skipped = {_replies(*row) for row in skips.values_list(*_SHOWN)}
    replies = frozenset[int]().union(*skipped)
    passed: list[int] = []
    restored: list[int] = []
    unseen = queue.filter(Q(done=False) | PASSED_OVER)
    for pk, done, *row in unseen.values_list("pk", "done", *_SHOWN):
        shown = _replies(*row)
        distressing = shown <= replies if len(shown) == 1 else shown in skipped
        if distressing != done:
            (passed if distressing else restored).append(pk)
    queue.filter(pk__in=passed, done=False).update(done=True, skipped=True)
    queue.filter(pk__in=restored).update(done=False, skipped=False)


def _replies(pair_type: str, left: int, right: int, gold: int) -> frozenset[int]:
    """A check has one reply. Its other text is a notice, which all checks of the claim share."""
    return frozenset([gold] if pair_type == Pair.Type.CHECK else [left, right])


def practice_pairs(study: Study, shares: Shares) -> list[Pair]:
    """Real texts, and where there is room in pairings that nobody will judge."""
    rng = random.Random(f"{study.seed}/practice")
    if not study.practice_pairs:
        return []
    pairs = [assignment.pair for share in shares for assignment in share]
    taken = {frozenset((pair.first_id, pair.second_id)) for pair in pairs}
    by_claim: defaultdict[int, list[int]] = defaultdict(list)
    for pair in pairs:
        by_claim[pair.claim_id] += [pair.first_id, pair.second_id]
    practice = []
    for model in rng.choices(pairs, k=study.practice_pairs):
        others = rng.choices(by_claim[model.claim_id], k=_TRIES_FOR_AN_UNUSED_PAIR)
        unused = (t for t in others if t != model.first_id and {model.first_id, t} not in taken)
        pair = Pair(
            claim_id=model.claim_id,
            kpi_id=model.kpi_id,
            first_id=model.first_id,
            second_id=next(unused, model.second_id),
            pair_type=Pair.Type.PRACTICE,
        )
        taken.add(frozenset((pair.first_id, pair.second_id)))
        practice.append(pair)
    return practice


def stale_checks(draft: Study) -> QuerySet[Pair]:
    """Its language may have changed since its checks were allocated."""
    notices = CounterNarrative.objects.filter(origin=CHECK, claim__topic=draft.topic_id)
    stale = notices.exclude(text=draft.shown_check)
    return draft.pairs.filter(pair_type=Pair.Type.CHECK, second__in=stale)


def reword_checks(draft: Study, lease: TaskLease | None = None) -> None:
    """Their places stay."""

    def reword(checks: Sequence[tuple[int, int, int]]) -> None:
        for (old, claim), own in groupby(checks, key=lambda check: check[:2]):
            new, pairs = notice_for(draft, claim), [pk for *_, pk in own]
            for side in ("left", "right"):
                # The sum keeps the database from going by the notice, which has far more rows.
                shown = Assignment.objects.filter(pair__in=pairs).alias(text=F(side) + 0)
                shown.filter(text=old).update(**{side: new})
            Pair.objects.filter(pk__in=pairs).update(second=new)

    checks = sorted(stale_checks(draft).values_list("second", "claim", "pk"))
    in_batches(checks, reword, lease, "Rewording the attention checks")
    drop_unused_notices(draft)


def drop_unused_notices(study: Study) -> None:
    notices = CounterNarrative.objects.filter(claim__topic=study.topic_id, origin=CHECK)
    if unused := list(notices.filter(in_no_pair()).values_list("pk", flat=True)):
        notices.filter(in_no_pair(), pk__in=unused).delete()
