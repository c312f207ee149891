"""The page on which a researcher approves, edits or rejects a topic's texts, claim by claim."""

import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect

from annotation.admin.pages import ask_for_topic, chosen_topic, show
from annotation.admin.studies.review import warn_of_held_back
from annotation.allocation.material import replies
from annotation.errors import InputError
from annotation.marks import marks_for
from annotation.models import Claim, CounterNarrative
from annotation.studies.review import Decision, decide, reviewable_texts
from annotation.tables.text import tidy

Status = CounterNarrative.Status
DECISIONS = {Status.PENDING: "Undecided", Status.APPROVED: "Approve", Status.REJECTED: "Reject"}


def review_queue(request: HttpRequest) -> HttpResponse:
    topic = chosen_topic(request)
    if topic is None:
        return ask_for_topic(request, "Review queue", CounterNarrative)
    texts = reviewable_texts().filter(claim__topic=topic)
    waiting = Count("texts", filter=Q(texts__status=Status.PENDING, texts__drafted_for=None))
    claims = topic.claims.filter(pk__in=texts.values("claim")).annotate(pending=waiting)
    claim = _chosen_claim(request, list(claims.order_by("pk")))
    shown = texts.filter(claim=claim).select_related("technique", "style")
    marks, error = marks_for(shown), ""
    if request.method == "POST" and claim is None:
        messages.error(request, "Nothing was saved: those texts are in a study that has opened.")
    elif request.method == "POST" and claim:
        try:
            failed = {pk for pk, own in marks.items() if own.failed}
            decisions = list(_decisions(request.POST, shown, failed))
            decide(claim, decisions, request.user.pk)
        except InputError as problem:
            error = str(problem)
        else:
            messages.success(request, f"Your decisions on claim {claim.key} are saved.")
            if request.POST.get("rest") == Status.APPROVED:
                warn_of_held_back(request, sum(one.status == Status.PENDING for one in decisions))
            return redirect(f"{request.path}?topic={topic.slug}")
    pool = replies().filter(claim__topic=topic, drafted_for=None)
    totals = Counter(pool.values_list("status", flat=True))
    return show(
        request,
        "admin/pages/review_queue.html",
        f"Review queue: {topic}",
        CounterNarrative,
        topic=topic,
        claims=claims.order_by("pk"),
        claim=claim,
        rows=[_row(request.POST, text) | {"marks": marks[text.pk]} for text in shown],
        decisions=DECISIONS.items(),
        totals=[(label, totals[status]) for status, label in Status.choices],
        pending=totals[Status.PENDING],
        approved=totals[Status.APPROVED],
        error=error,
    )


def _chosen_claim(request: HttpRequest, claims: list[Any]) -> Claim | None:
    """The one in the address, or else the first with texts that wait."""
    named = [claim for claim in claims if str(claim.pk) == request.GET.get("claim")]
    return next(iter([*named, *(claim for claim in claims if claim.pending), *claims]), None)


def _state(text: CounterNarrative) -> str:
    """Changes whenever someone edits or reviews the text."""
    return f"{text.status}:{zlib.crc32(text.text.encode())}"


def _seen(posted: QueryDict) -> dict[str, str]:
    return dict(value.partition(":")[::2] for value in posted.getlist("shown"))


def _row(posted: QueryDict, text: CounterNarrative) -> dict[str, Any]:
    """What was typed is kept, unless the text has been changed under it."""
    typed = posted if _seen(posted).get(str(text.pk)) == _state(text) else QueryDict()
    return {
        "text": text,
        "state": _state(text),
        "wording": typed.get(f"wording-{text.pk}", text.text),
        "status": typed.get(f"text-{text.pk}", text.status),
    }


def _decisions(
    posted: QueryDict, texts: QuerySet[CounterNarrative], failed: set[int]
) -> Iterator[Decision]:
    """Only on texts that the page showed, as it showed them. A run may have added more since."""
    current = {str(text.pk): text for text in texts}
    for pk, state in _seen(posted).items():
        text = current.get(pk)
        if text is None or state != _state(text):
            raise InputError(
                f"{text or 'A text'} has been changed or put in a study since you opened this "
                "page. Your other decisions are still below: look them over, and save again."
            )
        status = posted.get(f"text-{pk}", text.status)
        rest = posted.get("rest", status)
        if status == Status.PENDING and not (rest == Status.APPROVED and text.pk in failed):
            status = rest
        if status not in Status.values:
            raise InputError(f"{text} has no such decision as {status!r}.")
        yield Decision(text, status, tidy(posted.get(f"wording-{pk}", text.text)))
