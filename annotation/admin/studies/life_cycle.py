"""The pages that open, close, copy, take back and delete a study. Each says first what it does."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from analysis.phrases import count
from annotation.access.rights import require, why_not
from annotation.admin.actions import writer_of
from annotation.admin.deleting import consequences, show_clearing
from annotation.admin.forms import StyledForm
from annotation.admin.pages import Page, attempt, form_page, posted, show, warn
from annotation.admin.stale_pages import locked_on_post
from annotation.admin.studies.design.scales.facts import design_facts
from annotation.admin.studies.review import review_or_explain
from annotation.errors import InputError
from annotation.models import Assignment, CounterNarrative, Study
from annotation.models.judgments import NOTED
from annotation.models.scales.words import words_of
from annotation.studies import life_cycle, redrafting
from annotation.studies.allocating.marks import leave_to_worker
from annotation.studies.invites import preview_path
from annotation.studies.opening import Opening, open_and_warn, open_as_seen, opening_of
from annotation.views.screens import whole_number

ADD, CHANGE, DELETE = (f"annotation.{verb}_study" for verb in ("add", "change", "delete"))
TEXTS_SHOWN = 5000
OUTDATED = "The study has changed since you opened that page, so nothing was done. Look again."


class CopyForm(StyledForm, forms.Form):
    name = forms.CharField(max_length=200, label="Name of the copy")


def refuse(request: HttpRequest, study: Study, error: InputError) -> HttpResponse:
    """Say why not, with a link to what can be done."""
    message = str(error)
    if study.opened_at:
        kept = life_cycle.why_kept(study)
        page, label = ("copy", "Copy the study") if kept else ("to_draft", "Take it back to draft")
        address = reverse(f"admin:study_{page}", args=[study.pk])
        message = format_html('{} <a href="{}">{}</a>', message, address, label)
    messages.error(request, message)
    return _back(study)


def _refusing(view: Callable[[HttpRequest, Study], HttpResponse]) -> Callable[..., HttpResponse]:
    def guarded(request: HttpRequest, study: Study) -> HttpResponse:
        try:
            return view(request, study)
        except InputError as error:
            return refuse(request, study, error)

    return guarded


def open_study(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method != "POST":
        return _ask_to_open(request, study) if study.status == Study.Status.DRAFT else _back(study)
    if "redraw" in request.POST:
        life_cycle.require_pairs(study)
        claims, kpis = list(study.claims.all()), life_cycle.asked_kpis(study)
        life_cycle.save_design(study, claims, kpis, leave_to_worker)
        if study.allocating:
            return _back(study)
        messages.success(request, "Pairs drawn again.")
        return redirect("admin:study_open", study.pk)
    if "reject" in request.POST:
        require(request.user, "annotation.change_counternarrative")
        texts = CounterNarrative.objects.filter(claim__topic=study.topic_id)
        chosen = texts.filter(pk=whole_number(request.POST["reject"]) or 0)
        review_or_explain(request, chosen, CounterNarrative.Status.REJECTED)
        return redirect("admin:study_open", study.pk)
    if "written_by" in request.POST:
        _say_writers(request, study)
        return redirect("admin:study_open", study.pk)
    if "seen" not in request.POST:
        # A script's request, which no page preceded.
        warn(request, open_and_warn(study, leave_to_worker))
    elif not open_as_seen(study, request.POST["seen"], leave_to_worker):
        messages.warning(request, OUTDATED)
        return redirect("admin:study_open", study.pk)
    if not study.allocating:
        messages.success(request, "The study is open.")
    return _back(study)


def _say_writers(request: HttpRequest, study: Study) -> None:
    with locked_on_post(request, Study.objects.filter(pk=study.pk)):
        study.refresh_from_db()
        if study.written_by or study.opened_at:
            messages.warning(request, OUTDATED)
            return
        study.written_by = request.POST["written_by"]
        attempt(request, lambda: life_cycle.save_settings(study), "Saved who wrote the replies.")


def _ask_to_open(request: HttpRequest, study: Study) -> HttpResponse:
    opening = opening_of(study)
    context = {
        "study": study,
        "opening": opening,
        "warnings": opening.warnings,
        "claims": _by_claim(opening),
        "facts": design_facts(study) if opening.scales else None,
        "preview_path": preview_path(study),
        "writers": Study.Writers.choices,
        "in_english": [(left, _way_out(study, left.place)) for left in opening.in_english],
    }
    title = f"“{study.name}” cannot open yet" if opening.obstacle else f"Open “{study.name}”?"
    return show(request, "admin/pages/study_open.html", title, study, **context)


def _way_out(study: Study, place: str) -> str:
    """The page on which something that is still in English is changed."""
    lists = {
        "claims": ("claim", "topic__id__exact"),
        "texts": ("counternarrative", "claim__topic__id__exact"),
    }
    if place in lists:
        model, lookup = lists[place]
        return reverse(f"admin:annotation_{model}_changelist", query={lookup: study.topic_id})
    if place == "topic":
        return reverse("admin:annotation_topic_change", args=[study.topic_id])
    if place == "phrases":
        return reverse("admin:study_phrases", args=[study.pk])
    return reverse("admin:study_design", args=[study.pk], fragment=f"id_{place}")


def _by_claim(opening: Opening) -> list[dict[str, Any]]:
    most = TEXTS_SHOWN // max(len(opening.claims), 1)
    grouped = [
        (claim, [(text, opening.arms.get(text.pk, text.condition)) for text in own])
        for claim, own in groupby(opening.texts, lambda text: text.claim)
    ]
    return [
        {"claim": claim, "count": len(texts), "texts": texts[:most], "more": len(texts[most:])}
        for claim, texts in grouped
    ]


@require_POST
def pause_study(request: HttpRequest, study: Study) -> HttpResponse:
    success = "The study is paused. Everyone keeps their place."
    attempt(request, lambda: life_cycle.pause_study(study), success)
    return _back(study)


def close_study(request: HttpRequest, study: Study) -> HttpResponse:
    """It can be opened again. What cannot be undone is that people read the corrections early."""
    under_way = life_cycle.under_way(study).count()
    if request.method != "POST" or (under_way and "ask" in request.POST):
        context = {"study": study, "under_way": under_way}
        title = f"Close “{study.name}”?"
        return show(request, "admin/pages/study_close.html", title, study, **context)
    attempt(request, lambda: life_cycle.close_study(study), "The study is closed.")
    return _back(study)


def copy_study(request: HttpRequest, study: Study) -> HttpResponse:
    redrafting.require_copyable(study)
    form = CopyForm(*posted(request), initial={"name": f"{study.name[:190]} (copy)"})

    def save() -> HttpResponse:
        copy = redrafting.copy_study(study, form.cleaned_data["name"], finish=leave_to_worker)
        return _to_draft(request, copy, f"This draft is a copy of “{study.name}”.")

    pairs = (
        "It draws its own pairs, order and sides, from the texts that are approved now."
        if study.draws_pairs
        else "It has the same pairs, in an order and on sides of its own."
    )
    intro = (
        f"The copy is a draft with the same claims, questions and settings, and a new seed. "
        f"{pairs} It gets new links, and none of the annotators or judgments."
    )
    if study.uses_scales:
        words = words_of(study)
        intro = (
            "The copy is a draft with the same claims, texts, questions and settings, and a new "
            f"seed. It gets new links, and none of the {words.person}s or {words.answer}s."
        )
    if study.completion_code:
        intro += " The completion code is copied too: change it if the new wave has its own."
    return form_page(request, form, save, f"Copy “{study.name}”", study, intro=intro, button="Copy")


def return_to_draft(request: HttpRequest, study: Study) -> HttpResponse:
    redrafting.require_returnable(study)
    context = _annotators(study)
    seen = "{agreed}-{noted}".format(**context)
    if _confirmed(request, seen):
        redrafting.return_to_draft(study, leave_to_worker)
        return _to_draft(request, Study.objects.get(pk=study.pk), "The study is a draft again.")
    title = f"Take “{study.name}” back to draft?"
    return show(request, "admin/pages/study_to_draft.html", title, study, seen=seen, **context)


@require_POST
def keep_written(request: HttpRequest, study: Study) -> HttpResponse:
    if (writer := writer_of(study)) and writer.keep_paid:
        writer.keep_paid()
        messages.info(request, f"Kept: {count(study.drafted_texts.count(), 'text')}.")
    return _back(study)


def delete_study(request: HttpRequest, study: Study) -> HttpResponse:
    writer = writer_of(study)
    is_building = study.status == Study.Status.BUILDING and not (writer and writer.is_cancelled)
    if is_building and (lack := why_not(request.user, "agents.change_run")):
        raise InputError(f"Deleting “{study.name}” would stop the run that is writing it. {lack}")
    life_cycle.require_unjudged(study)
    found = consequences(Study.objects.filter(pk=study.pk), request.user)
    person = words_of(study).person
    found = replace(found, deleted=[line.replace("annotator", person) for line in found.deleted])
    withdrawn = study.participants.exclude(withdrawn_at=None).count()
    context = _annotators(study) | {"consequences": found, "withdrawn": withdrawn}
    # While it is being allocated, the numbers of its rows change by the second.
    listed = replace(found, deleted=[]) if study.allocating else found
    seen = f"{listed.digest}-{withdrawn}-{{agreed}}-{{noted}}".format(**context)
    if not found.holders and _confirmed(request, seen):
        staging_id = life_cycle.delete_study(study)
        messages.success(request, f"Deleted {study}.")
        show_clearing(request, staging_id)
        return redirect("admin:annotation_study_changelist")
    title = f"“{study}” cannot be deleted" if found.holders else f"Delete “{study}”?"
    return show(request, "admin/pages/study_delete.html", title, study, seen=seen, **context)


def _annotators(study: Study) -> dict[str, Any]:
    """What those who have come to an opened study would lose."""
    people = study.participants.all() if study.opened_at else study.participants.none()
    return {
        "study": study,
        "agreed": people.filter(consented_at__isnull=False, withdrawn_at=None).count(),
        "noted": Assignment.objects.filter(NOTED, participant__in=people).count(),
    }


def _confirmed(request: HttpRequest, seen: str) -> bool:
    """A POST from a page holds only while what the page said is still so."""
    if request.POST.get("seen", seen) != seen:
        messages.warning(request, OUTDATED)
        return False
    return request.method == "POST"


def _to_draft(request: HttpRequest, draft: Study, success: str) -> HttpResponse:
    messages.success(request, success)
    if not draft.allocating and (obstacle := opening_of(draft).obstacle):
        messages.warning(request, f"It cannot open as it is. {obstacle}")
    return _back(draft)


def _back(study: Study) -> HttpResponse:
    return redirect("admin:study", study.pk)


PAGES = [
    Page("<int:pk>/open/", _refusing(open_study), "study_open", CHANGE),
    Page("<int:pk>/pause/", pause_study, "study_pause", CHANGE),
    Page("<int:pk>/close/", close_study, "study_close", CHANGE),
    Page("<int:pk>/copy/", _refusing(copy_study), "study_copy", ADD),
    Page("<int:pk>/draft/", _refusing(return_to_draft), "study_to_draft", CHANGE),
    Page("<int:pk>/keep-written/", keep_written, "study_keep_written", CHANGE),
    Page("<int:pk>/delete/", _refusing(delete_study), "study_delete", DELETE),
]
