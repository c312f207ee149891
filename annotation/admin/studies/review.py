"""The page on which a researcher approves a study's generated texts."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html_join
from django.utils.text import Truncator

from analysis.phrases import count
from annotation.admin.holds.holders import holds
from annotation.admin.holds.naming import line_for_each
from annotation.admin.merging import Merge
from annotation.admin.pages import show
from annotation.admin.stale_pages import locked_on_post
from annotation.errors import InputError
from annotation.marks import failing, marks_for
from annotation.models import CounterNarrative, Pair, Stimulus, Study
from annotation.models.texts import TextQuerySet
from annotation.studies.life_cycle import paired_texts
from annotation.studies.review import review_texts

Status = CounterNarrative.Status


def review(request: HttpRequest, study: Study) -> HttpResponse:
    saving = request.method == "POST"
    if study.status != Study.Status.DRAFT:
        unsaved = "Nothing was saved. " if saving else ""
        messages.error(request, f"{unsaved}Texts are reviewed while their study is a draft.")
        return redirect("admin:study", study.pk)
    merge, error = Merge(request), ""
    with locked_on_post(request, _to_review(study)):
        texts = _to_review(study).select_related("claim").order_by("claim_id", "pk")
        for text in texts:
            decided = [] if text.status == Status.PENDING else [text.status]
            # By its wording, since its id could tell which prompt wrote it.
            label = f"The text “{Truncator(text.text).chars(60)}”"
            merge.value(f"text-{text.pk}", decided, label, f"“{Status(text.status).label}”")
        merge.announce()
        if saving:
            try:
                _save_decisions(request, study, merge)
            except InputError as problem:
                error = str(problem)
            else:
                messages.success(request, "Your decisions are saved.")
                return redirect("admin:study", study.pk)
    marks = marks_for(texts)
    rows = [
        {
            "claim": text.claim,
            "text": text,
            "marks": marks[text.pk],
            "status": merge.data.get(f"text-{text.pk}", text.status),
            "clashes": merge.clashes(f"text-{text.pk}"),
        }
        for text in texts
    ]
    context = {"study": study, "rows": rows, "merge": merge, "error": error}
    return show(request, "admin/pages/review.html", "Review texts", study, **context)


def _to_review(study: Study) -> TextQuerySet:
    """On scales, all that it shows and that no opened study has fixed, whoever it is for."""
    if not study.uses_scales:
        return study.drafted_texts.all()
    texts, text = paired_texts(study), OuterRef("pk")
    opened = Study.objects.filter(topic=study.topic_id).exclude(opened_at=None)
    pairs = Pair.objects.filter(study__in=opened)
    alone = Stimulus.objects.filter(study__in=opened, text=text)
    for fixing in (pairs.filter(first=text), pairs.filter(second=text), alone):
        texts = texts.exclude(Exists(fixing))
    return texts


def review_or_explain(request: HttpRequest, texts: TextQuerySet, status: Status) -> None:
    """A refusal names the studies that hold the texts, and the way out of each."""
    try:
        review_texts(texts, status, request.user.pk)
    except InputError as error:
        changing = texts.exclude(status=status)

        def line(study: Study) -> str:
            return holds(study, changing.filter(pk__in=paired_texts(study)))

        opened = changing.studies().exclude(opened_at=None)
        lines = [str(error), *line_for_each(opened, request.user, line, "Also held by {}.")]
        messages.error(request, format_html_join(" ", "{}", zip(lines)))
    else:
        messages.success(request, f"{status.label}.")


def warn_of_held_back(request: HttpRequest, number: int) -> None:
    if number:
        held = f"{count(number, 'text')} that failed a check"
        messages.warning(request, f"Not approved: {held}. Review each by itself.")


@transaction.atomic
def _save_decisions(request: HttpRequest, study: Study, merge: Merge) -> None:
    merge.require_no_conflict()
    texts = _to_review(study)
    ids = list(texts.values_list("pk", flat=True))
    for status in (Status.APPROVED, Status.REJECTED):
        chosen = [pk for pk in ids if merge.data.get(f"text-{pk}") == status]
        review_texts(texts.filter(pk__in=chosen), status, request.user.pk)
    if "approve_rest" in request.POST:
        covered = [pk for pk in ids if merge.as_shown(f"text-{pk}")]
        rest = texts.filter(status=Status.PENDING, pk__in=covered)
        failed = failing(rest.all())
        review_texts(rest.exclude(pk__in=failed), Status.APPROVED, request.user.pk)
        warn_of_held_back(request, len(failed))
