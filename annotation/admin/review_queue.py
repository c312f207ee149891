"""The page on which a researcher approves, edits or rejects a topic's texts, claim by claim."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect

from annotation.admin.merging import Merge
from annotation.admin.pages import ask_for_topic, chosen_topic, show
from annotation.admin.stale_pages import locked_on_post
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
    seen = _seen(request.POST)
    texts = reviewable_texts(also=seen).filter(claim__topic=topic)
    waiting = Count("texts", filter=Q(texts__status=Status.PENDING, texts__in=texts))
    claims = topic.claims.filter(pk__in=texts.values("claim")).annotate(pending=waiting)
    merge, error = Merge(request), ""
    with locked_on_post(request, CounterNarrative.objects.filter(claim__topic=topic, pk__in=seen)):
        claim = _chosen_claim(request, list(claims.order_by("pk")))
        shown = list(texts.filter(claim=claim).select_related("technique", "style"))
        marks = marks_for(shown)
        _merge_texts(merge, shown)
        if request.method == "POST":
            try:
                _save(request, merge, claim, shown, {pk for pk in marks if marks[pk].failed})
            except InputError as problem:
                error = str(problem)
            else:
                return redirect(f"{request.path}?topic={topic.slug}")
            finally:
                merge.announce()
    pool = replies().filter(claim__topic=topic, drafted_for=None).worded()
    totals = Counter(pool.values_list("status", flat=True))
    return show(
        request,
        "admin/pages/review_queue.html",
        f"Review queue: {topic}",
        CounterNarrative,
        topic=topic,
        claims=claims.order_by("pk"),
        claim=claim,
        rows=[_row(merge, seen, text) | {"marks": marks[text.pk]} for text in shown],
        decisions=DECISIONS.items(),
        totals=[(label, totals[status]) for status, label in Status.choices],
        pending=totals[Status.PENDING],
        approved=totals[Status.APPROVED],
        error=error,
        merge=merge,
    )


def _chosen_claim(request: HttpRequest, claims: list[Any]) -> Claim | None:
    """The one in the address, or else the first with texts that wait."""
    named = [claim for claim in claims if str(claim.pk) == request.GET.get("claim")]
    return next(iter([*named, *(claim for claim in claims if claim.pending), *claims]), None)


def _state(text: CounterNarrative) -> str:
    """Changes whenever someone edits or reviews the text."""
    return f"{text.status}:{zlib.crc32(text.text.encode())}"


def _seen(posted: QueryDict) -> dict[int, str]:
    """The texts that the page showed, each with its state then."""
    pairs = (value.partition(":")[::2] for value in posted.getlist("shown"))
    return {int(pk): state for pk, state in pairs if pk.isdecimal() and len(pk) < 19}


def _merge_texts(merge: Merge, texts: Sequence[CounterNarrative]) -> None:
    for text in texts:
        merge.value(f"wording-{text.pk}", [text.text], f"{text}, Wording")
        merge.value(f"text-{text.pk}", [text.status], str(text), f"“{Status(text.status).label}”")
    for pk in sorted(_seen(merge.data).keys() - {text.pk for text in texts}):
        if merge.touched(f"wording-{pk}") or merge.touched(f"text-{pk}"):
            merge.note(
                "A text has been deleted or put in a study that has opened, so your change to it "
                f"cannot be saved. You had it as “{merge.data.get(f'wording-{pk}', '')}”."
            )


def _row(merge: Merge, seen: dict[int, str], text: CounterNarrative) -> dict[str, Any]:
    typed = merge.data if merge.active or seen.get(text.pk) == _state(text) else QueryDict()
    return {
        "text": text,
        "state": _state(text),
        "wording": typed.get(f"wording-{text.pk}", text.text),
        "status": typed.get(f"text-{text.pk}", text.status),
        "clashes": merge.clashes(f"wording-{text.pk}") or merge.clashes(f"text-{text.pk}"),
    }


def _save(
    request: HttpRequest,
    merge: Merge,
    claim: Claim | None,
    texts: Sequence[CounterNarrative],
    failed: set[int],
) -> None:
    decisions = list(_decisions(merge, texts, failed))
    if claim is None or (_seen(merge.data) and not decisions):
        raise InputError("Those texts have been deleted, or are in a study that has opened.")
    # Nobody decides on a wording that they have not read.
    merge.rely_on(*(f"wording-{one.text.pk}" for one in decisions if one.status != one.text.status))
    merge.require_no_conflict()
    decide(claim, decisions, request.user.pk)
    messages.success(request, f"Your decisions on claim {claim.key} are saved.")
    if merge.data.get("rest") == Status.APPROVED:
        undecided = {one.text.pk for one in decisions if one.status == Status.PENDING}
        warn_of_held_back(request, len(undecided & failed))


def _decisions(
    merge: Merge, texts: Sequence[CounterNarrative], failed: set[int]
) -> Iterator[Decision]:
    """Only on texts that the page showed. A run may have added more since."""
    current, posted = {text.pk: text for text in texts}, merge.data
    for pk, state in _seen(posted).items():
        text = current.get(pk)
        # Without fingerprints, as from a script, it is not known what the sender changed.
        if not merge.active and (text is None or state != _state(text)):
            raise InputError(
                f"{text or 'A text'} has been changed or put in a study since you opened this "
                "page. Your other decisions are still below: look them over, and save again."
            )
        if text is None:
            continue
        status = posted.get(f"text-{pk}", text.status)
        rest = posted.get("rest", status) if merge.as_shown(f"text-{pk}") else status
        if status == Status.PENDING and not (rest == Status.APPROVED and pk in failed):
            status = rest
        if status not in Status.values:
            raise InputError(f"{text} has no such decision as {status!r}.")
        yield Decision(text, status, tidy(posted.get(f"wording-{pk}", text.text)))
