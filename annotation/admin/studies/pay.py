"""A study's pay page."""

from decimal import Decimal
from typing import Any

from django.contrib import messages
from django.core import signing
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from annotation.admin.downloads import table_download
from annotation.admin.pages import Page, attempt, show
from annotation.background import has_screening
from annotation.errors import InputError
from annotation.exports.pay import pay_columns, pay_rows
from annotation.models import Study
from annotation.pay import ledger
from annotation.pay.amounts import NOTHING, typed_rate
from annotation.pay.rows import CHECKS_TO_REJECT, Outcome
from annotation.pay.sheet import BONUS_LISTS, LISTS, PaySheet, pay_sheet
from annotation.pay.summary import duration, summary
from annotation.pay.timing import LONGEST_PAGE

VIEW, CHANGE = "annotation.view_study", "annotation.change_study"
ROWS_A_PAGE = 50


def pay(request: HttpRequest, study: Study) -> HttpResponse:
    typed = request.GET.get("hourly_rate", "")
    try:
        rate, problem = typed_rate(typed), ""
    except InputError as error:
        rate, problem = None, str(error)
    sheet = pay_sheet(study, rate)
    may_pay = request.user.has_perm(CHANGE)
    is_prolific = study.enrolment == Study.Enrolment.PROLIFIC
    order = list(Outcome)
    rows = sorted(sheet.rows, key=lambda row: (not row.to_review, order.index(row.outcome)))
    page = Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page"))
    still_finished = sum(row.progress.state == "finished" for row in rows)
    context = {
        "study": study,
        "sheet": sheet,
        "summary": summary(sheet),
        "outcomes": {outcome.value: n for outcome, n in sheet.outcomes.items() if n},
        "moved_on": sheet.outcomes[Outcome.FINISHED] - still_finished,
        "screened_out": (screened_out := sheet.outcomes[Outcome.SCREENED_OUT]),
        "screen_out_total": screened_out * (study.screen_out_reward or NOTHING),
        "screens_out": study.screen_out_after or has_screening(study.background_questions),
        "page": page,
        "rows": [(row, duration(row.total_seconds), duration(row.working_seconds)) for row in page],
        "lists": {name: _list(sheet, name, may_pay) for name in LISTS},
        "paid_lists": ledger.paid_lists(study),
        "may_pay": may_pay,
        "is_prolific": is_prolific,
        "with_ids": may_pay and is_prolific,
        "with_codes": may_pay and any([study.completion_code, *_codes(sheet)]),
        "typed": typed,
        "problem": problem,
        "query": urlencode({"hourly_rate": str(rate)}) if rate else "",
        "longest_minutes": LONGEST_PAGE.seconds // 60,
        "checks_to_reject": CHECKS_TO_REJECT,
    }
    return show(request, "admin/pages/pay.html", f"Pay: {study.name}", study, **context)


def _codes(sheet: PaySheet) -> set[str]:
    return {row.participant.shown_code for row in sheet.rows}


def _list(sheet: PaySheet, name: str, may_pay: bool) -> dict[str, Any]:
    due, lines = sheet.due(name), sheet.lines(name) if may_pay else []
    shown = {
        "people": len(due),
        "total": sum((amount for _, amount in due), NOTHING),
        "text": "\n".join(lines),
        "without_id": len(due) - len(sheet.listed(name)),
    }
    if lines and name in BONUS_LISTS:
        # The button records what this page showed, whoever has finished since.
        amounts = [(pk, str(amount)) for pk, amount in ledger.amounts_in(sheet, name).items()]
        content = [name, sheet.last_bonus, amounts]
        shown["signed"] = signing.dumps(content, salt=_salt(sheet.study), compress=True)
    return shown


def pay_file(request: HttpRequest, study: Study) -> HttpResponseBase:
    try:
        sheet = pay_sheet(study, typed_rate(request.GET.get("hourly_rate")))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("admin:study_pay", study.pk)
    columns = pay_columns(study, request.user.has_perm(CHANGE))
    return table_download(request, f"{study.slug}-pay", columns, pay_rows(sheet, columns))


@require_POST
def mark(request: HttpRequest, study: Study) -> HttpResponse:
    def record() -> None:
        try:
            kind, last, lines = signing.loads(request.POST.get("list", ""), salt=_salt(study))
        except signing.BadSignature as error:
            raise InputError("That is no list of this study. Nothing was marked.") from error
        amounts = {pk: Decimal(amount) for pk, amount in lines}
        ledger.mark_paid(study, kind, amounts, last)

    attempt(request, record, "The list is marked as paid. Later lists leave those sums out.")
    return _back(request, study)


@require_POST
def unmark(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    attempt(request, lambda: ledger.unmark(study, number), "Those bonuses are due again.")
    return _back(request, study)


def _back(request: HttpRequest, study: Study) -> HttpResponse:
    """With the hourly rate that was typed."""
    address = reverse("admin:study_pay", args=[study.pk], query=request.GET)
    return redirect(address)


def _salt(study: Study) -> str:
    return f"annotation.pay.{study.pk}"


PAGES = [
    Page("<int:pk>/pay/", pay, "study_pay", VIEW),
    Page("<int:pk>/pay.csv", pay_file, "study_pay_file", VIEW),
    Page("<int:pk>/pay/mark/", mark, "study_pay_mark", CHANGE),
    Page("<int:pk>/pay/unmark/<int:number>/", unmark, "study_pay_unmark", CHANGE),
]
