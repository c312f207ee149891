"""The page on which a researcher approves a study's generated texts."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from analysis.phrases import count
from annotation.admin.pages import attempt, show
from annotation.marks import failing, marks_for
from annotation.models import CounterNarrative, Study
from annotation.studies.review import review_texts

Status = CounterNarrative.Status


def review(request: HttpRequest, study: Study) -> HttpResponse:
    if study.status != Study.Status.DRAFT:
        messages.error(request, "Texts are reviewed while their study is a draft.")
        return redirect("admin:study", study.pk)
    if request.method == "POST":
        attempt(request, lambda: _save_decisions(request, study), "Your decisions are saved.")
        return redirect("admin:study", study.pk)
    texts = study.drafted_texts.select_related("claim").order_by("claim_id", "pk")
    marks = marks_for(texts)
    rows = [{"claim": text.claim, "text": text, "marks": marks[text.pk]} for text in texts]
    return show(request, "admin/pages/review.html", "Review texts", study, study=study, rows=rows)


def warn_of_held_back(request: HttpRequest, number: int) -> None:
    if number:
        held = f"{count(number, 'text')} that failed a check"
        messages.warning(request, f"Not approved: {held}. Review each by itself.")


@transaction.atomic
def _save_decisions(request: HttpRequest, study: Study) -> None:
    texts = study.drafted_texts.all()
    ids = list(texts.values_list("pk", flat=True))
    for status in (Status.APPROVED, Status.REJECTED):
        chosen = [pk for pk in ids if request.POST.get(f"text-{pk}") == status]
        review_texts(texts.filter(pk__in=chosen), status, request.user.pk)
    if "approve_rest" in request.POST:
        rest = texts.filter(status=Status.PENDING)
        failed = failing(rest.all())
        review_texts(rest.exclude(pk__in=failed), Status.APPROVED, request.user.pk)
        warn_of_held_back(request, len(failed))
