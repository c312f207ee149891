"""The pages that one person gets. Nothing here is stored."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Count, QuerySet

from analysis.ratings.shares import loads, share
from annotation.allocation.material import APPROVED
from annotation.allocation.scales import chance
from annotation.models import Arm, Claim, CounterNarrative, Item, Stimulus, Study

Kind = Item.Kind

# Rough times, for planning pay.
SECONDS_TO_ANSWER = 6
SECONDS_FOR_CLAIM = 6
SECONDS_FOR_REPLY = 20
# Consent, instructions and the debrief.
SECONDS_AROUND = 60


class Page(NamedTuple):
    kind: str
    claim_id: int | None = None
    # On an AFTER page, the text that was read. It is not shown again.
    text_id: int | None = None


def showable(study: Study) -> QuerySet[Stimulus]:
    """A withdrawn text is no longer dealt."""
    return study.stimuli.filter(text__status=APPROVED)


def dealable_claims(study: Study) -> QuerySet[Claim]:
    """In an experiment, a claim for which one arm has no text left is dealt to no arm."""
    return _claims_of(study, showable(study))


def _expected(study: Study) -> QuerySet[Stimulus]:
    """A draft's size is that which it has if the texts that await review are approved."""
    if study.opened_at:
        return showable(study)
    return study.stimuli.exclude(text__status=CounterNarrative.Status.REJECTED)


def _claims_of(study: Study, stimuli: QuerySet[Stimulus]) -> QuerySet[Claim]:
    by_claim = stimuli.order_by().values("text__claim")
    if study.is_experiment:
        with_replies = sum(not arm.is_control for arm in study.arms.all())
        by_claim = by_claim.alias(arms=Count("arm", distinct=True)).filter(arms=with_replies)
    return study.claims.filter(pk__in=by_claim.values("text__claim")).order_by("pk")


def claims_each(study: Study) -> int:
    """How many an experiment's participant sees."""
    return study.claims_each(_claims_of(study, _expected(study)).count())


def texts_each(study: Study) -> int:
    """The most that a rating study's annotator rates."""
    left = _expected(study).count()
    # Opening drops rejected texts. One that is withdrawn later keeps its place in the shares.
    dealt = study.stimuli.count() if study.opened_at else left
    return min(left, loads(dealt, study.annotator_count, study.ratings_per_text or 1)[1])


def queue_length(study: Study) -> int:
    """The most pages that a person gets, from the first claim to the last."""
    if study.is_experiment:
        return claims_each(study) * (2 + study.asks_before) + study.check_pairs
    return texts_each(study) + study.check_pairs


def expected_seconds(study: Study) -> int:
    """For one person who reads replies, from consent to the debrief. It is a guess."""
    replies = claims_each(study) if study.is_experiment else texts_each(study)
    asks_before = study.is_experiment and study.asks_before
    return seconds_for(replies, study.scales.count(), study.check_pairs, asks_before)


def seconds_for(replies: int, scales: int, checks: int, asks_before: bool) -> int:
    """The same for a design that need not exist."""
    rating = SECONDS_FOR_CLAIM + SECONDS_TO_ANSWER * scales
    own = replies * (SECONDS_FOR_REPLY + rating * (1 + asks_before))
    return SECONDS_AROUND + own + SECONDS_TO_ANSWER * checks


def experiment_queue(study: Study, number: int) -> tuple[Arm, list[Page]]:
    """Every arm gets the same kinds of page. It is empty if no claim is left to deal."""
    arms, seed = list(study.arms.all()), study.seed
    arm = chance.arm_for(arms, seed, number)
    keys = dict(dealable_claims(study).values_list("pk", "key"))
    if not keys:
        return arm, []
    each = study.claims_each(len(keys))
    turns = dict(chance.claims_for(list(keys), each, seed, number // len(arms)))
    texts = defaultdict(list)
    own = showable(study).filter(arm=arm, text__claim__in=list(turns))
    for claim, text in own.values_list("text__claim", "text"):
        texts[claim].append(text)
    claims = chance.shuffled(list(turns), seed, "order", number)
    before = [Page(Kind.BEFORE, claim) for claim in claims if study.asks_before]
    # Checks come before any reply, so that failing one cannot depend on the arm.
    pages = _with_checks(study, number, before)
    for claim in claims:
        shown = None
        if not arm.is_control:
            shown = chance.text_for(texts[claim], seed, arm.name, keys[claim], turns[claim])
        pages += [Page(Kind.READING, claim, shown), Page(Kind.AFTER, claim, shown)]
    return arm, pages


def rating_queue(study: Study, number: int) -> list[Page]:
    """That share. It is empty if all its texts have been withdrawn."""
    # Withdrawn texts are dealt too, and then dropped, so that the other shares stay as they were.
    stimuli = list(study.stimuli.values_list("text", "text__claim", "dealt_as", "text__status"))
    labels = [(claim, condition) for _, claim, condition, _ in stimuli]
    places = share(labels, study.annotator_count, study.ratings_per_text or 1, number, study.seed)
    pages = [
        Page(Kind.RATING, claim, text)
        for text, claim, _, status in (stimuli[place] for place in places)
        if status == APPROVED
    ]
    return pages and _with_checks(study, number, pages)


def _with_checks(study: Study, number: int, pages: list[Page]) -> list[Page]:
    """Each lies somewhere in its own stretch of the queue, and after the first page."""
    places, checks = chance.stream(study.seed, "checks", number), study.check_pairs
    mixed = list(pages)
    for check in reversed(range(checks)):
        place = int((check + places.random()) * len(pages) / checks)
        mixed.insert(min(place + 1, len(pages)), Page(Kind.CHECK))
    return mixed
