"""A researcher's decision on whether annotators may see a text."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.text import capfirst

from analysis.words import over_limit
from annotation.allocation.material import replies
from annotation.errors import InputError
from annotation.models import Claim, CounterNarrative, Pair, Stimulus, Study
from annotation.models.labels import name_of
from annotation.tables.text import UNSTORABLE, tidy


@dataclass(frozen=True)
class Decision:
    text: CounterNarrative
    status: str
    wording: str


@transaction.atomic
def review_texts(texts: QuerySet[CounterNarrative], status: str, reviewer_id: int | None) -> None:
    changing = texts.exclude(status=status)
    if in_use := changing.filter(_in_opened_study()).first():
        raise InputError(
            f"{capfirst(name_of(in_use))} {in_use.why_frozen()}, so its status is fixed."
        )
    changing.update(status=status, reviewed_by=reviewer_id, reviewed_at=timezone.now())


def reviewable_texts(also: Collection[int] = ()) -> QuerySet[CounterNarrative]:
    """Those that wait, and those that a model wrote and whose review can still change.

    Texts that were written for one study are reviewed on that study's page. `also` keeps
    supplied texts that have been decided, by primary key.
    """
    supplied = Q(origin=CounterNarrative.Origin.SUPPLIED)
    texts = replies().filter(Q(status=CounterNarrative.Status.PENDING) | ~supplied | Q(pk__in=also))
    return texts.filter(drafted_for=None).worded().exclude(_in_opened_study())


@transaction.atomic
def decide(claim: Claim, decisions: Sequence[Decision], reviewer_id: int | None) -> None:
    """Save edits and decisions on one claim's texts: all of them, or none."""
    edits = [each for each in decisions if each.wording != tidy(each.text.text)]
    wordings = dict(claim.texts.values_list("pk", "text"))
    wordings |= {edit.text.pk: edit.wording for edit in edits}
    copies = Counter(wording.casefold() for wording in wordings.values())
    problems = [
        f"{edit.text} {problem}"
        for edit in edits
        if (problem := _problem(edit.wording, claim.topic.max_words, copies))
    ]
    if problems:
        raise InputError("\n".join(problems))
    for edit in edits:
        _reword(edit, reviewer_id)
    for status in CounterNarrative.Status.values:
        chosen = [each.text.pk for each in decisions if each.status == status]
        review_texts(claim.texts.filter(pk__in=chosen), status, reviewer_id)


def _problem(wording: str, max_words: int, copies: Counter[str]) -> str:
    if not wording:
        return "needs its wording. To drop it, reject it."
    if UNSTORABLE.search(wording):
        return "holds a character that cannot be stored."
    if excess := over_limit(wording, max_words):
        return f"has {excess}."
    return "is the same as another text for this claim." if copies[wording.casefold()] > 1 else ""


def _reword(edit: Decision, reviewer_id: int | None) -> None:
    text = CounterNarrative.objects.get(pk=edit.text.pk)
    text.text, text.reviewed_by_id, text.reviewed_at = edit.wording, reviewer_id, timezone.now()
    try:
        text.save()
    except ValidationError as error:
        raise InputError(f"{text}: {' '.join(error.messages)}") from error


def _in_opened_study() -> Q:
    # An imported study shows its texts to nobody, so their status is free.
    studies = Study.objects.exclude(opened_at=None)
    opened = Pair.objects.filter(study__in=studies)
    alone = Q(pk__in=Stimulus.objects.filter(study__in=studies).values("text_id"))
    return Q(pk__in=opened.values("first_id")) | Q(pk__in=opened.values("second_id")) | alone
