"""The dashboard of a study's annotators, and the page of each."""

from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotation.adaptive.refitting import leaders
from annotation.admin.pages import Page, attempt, show
from annotation.admin.studies import pay
from annotation.allocation import handover
from annotation.errors import InputError
from annotation.judging.enrolment import at_limit
from annotation.judging.flow import delete_data, forget_prolific_id
from annotation.models import Allotment, Assignment, Participant, Study
from annotation.models.scales.words import words_of
from annotation.reports.earlier_annotators import consistency_source, ranked_by
from annotation.studies import participants
from annotation.studies.activity import finish_of, finished_shares
from annotation.studies.invites import invite_url
from annotation.studies.monitoring import (
    EXPECTED,
    AnnotatorProgress,
    Tally,
    add_pace,
    add_repeats,
    counted_judgments,
    progress_of,
    queued,
)
from annotation.studies.monitoring.scales import Coverage, tally_arms

VIEW, CHANGE = "annotation.view_study", "annotation.change_study"
ROWS_A_PAGE = 50
RECENT_MINUTES = 15

ACTIONS: dict[str, tuple[Callable[[Participant], object], str]] = {
    "revoke": (participants.revoke_link, "Their link no longer works."),
    "renew": (participants.renew_link, "They have a new link. The old one no longer works."),
    "share": (handover.share_out, "Their pairs are shared among the other annotators."),
    "forget": (forget_prolific_id, "Their Prolific id is deleted."),
    "uninvite": (participants.uninvite, "The place is free again."),
}


def dashboard(request: HttpRequest, study: Study) -> HttpResponse:
    everyone = progress_of(study, repeats=False)
    flagged = [row for row in everyone if row.flags and row.participant.counts]
    started = sorted(everyone, key=lambda row: (not row.flags, not row.done))
    page = Paginator(started, ROWS_A_PAGE).get_page(request.GET.get("page"))
    add_pace(page)
    since = timezone.now() - timedelta(minutes=RECENT_MINUTES)
    recent = queued(study).filter(
        participant__study=study, participant__active_at__gte=since, answered_at__gte=since
    )
    context: dict[str, Any] = {
        "study": study,
        "page": page,
        "states": Counter(row.state for row in everyone).most_common(),
        "flagged": len(flagged),
        "excluded": study.participants.excluded_from_reports().count(),
        "ineligible": any(row.participant.ineligible for row in everyone),
        "judgments": counted_judgments(study),
        "finish": finish_of(study),
        "recent": recent.count(),
        "recent_minutes": RECENT_MINUTES,
    }
    if study.uses_scales:
        template = "dashboard_scales"
        context |= _of_scales(study, everyone)
    else:
        template = "dashboard"
        add_repeats(study, page)
        context |= _of_pairs(study, everyone)
    title = f"Dashboard: {study.name}"
    return show(request, f"admin/pages/{template}.html", title, study, **context)


def _of_pairs(study: Study, everyone: list[AnnotatorProgress]) -> dict[str, Any]:
    return {
        "tally": Tally.of(everyone),
        "shares": study.is_paid and finished_shares(study),
        "leaders": study.allocation == Study.Allocation.ADAPTIVE and leaders(study),
    }


def _of_scales(study: Study, everyone: list[AnnotatorProgress]) -> dict[str, Any]:
    states = Counter(row.state for row in everyone if row.participant.counts)
    hoped_for = sum(states[state] for state in ("finished", *EXPECTED))
    return {
        "finishers": states["finished"],
        "lacking": max(study.annotator_count - hoped_for, 0),
        "at_limit": at_limit(study),
        "arms": study.is_experiment and tally_arms(study, everyone),
        "coverage": study.is_rating_study and Coverage.of(study),
    }


def annotator(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    person = get_object_or_404(study.participants, pk=number)
    [progress] = progress_of(study, only=person)
    add_pace([progress])
    has_link = study.kind != Study.Kind.IMPORTED and (person.consented_at or not study.is_pool)
    words = words_of(study)
    given = f"{words.answer}s" if study.uses_scales else "judgments, comments"
    context = {
        "study": study,
        "person": person,
        "row": progress,
        "link": has_link and request.user.has_perm(CHANGE) and invite_url(person),
        "doubling": participants.inclusion_warning(person),
        "revisions": person.assignments.filter(revision__gt=0).count(),
        "deletes": f"This deletes their {given} and background answers for good.",
    }
    title = f"{words.person.capitalize()} {person}"
    return show(request, "admin/pages/annotator.html", title, study, **context)


@require_POST
def decide(request: HttpRequest, study: Study, number: int, action: str) -> HttpResponse:
    person = get_object_or_404(study.participants, pk=number)
    if action == "exclude":
        reason = request.POST.get("reason", "")
        said = f"They are excluded. {participants.exclusion_note(study)}".strip()
        attempt(request, lambda: participants.exclude(person, reason), said)
    elif action == "include":
        _include(request, person)
    elif action == "replace":
        _replace(request, person)
    elif action == "withdraw":
        attempt(request, lambda: delete_data(person), "Their data is deleted.")
    elif action in ACTIONS:
        decision, success = ACTIONS[action]
        attempt(request, lambda: decision(person), success)
    else:
        raise Http404
    return redirect("admin:study_annotator", study.pk, person.pk)


def _include(request: HttpRequest, person: Participant) -> None:
    # Their pairs may have been passed on since the page was opened.
    if participants.inclusion_warning(person) and not request.POST.get("warned"):
        messages.warning(request, "They are still excluded. Read the warning below first.")
    else:
        said = f"Their {words_of(person.study).answer}s count again."
        attempt(request, lambda: participants.include(person), said)


def _replace(request: HttpRequest, person: Participant) -> None:
    try:
        holder = participants.replace(person)
    except InputError as error:
        messages.error(request, str(error))
    else:
        said = f"Their pairs are now with annotator {holder}."
        if person.study.uses_scales:
            said = f"The place of {words_of(person.study).person} {holder} replaces theirs."
        messages.success(request, said)


def invite(request: HttpRequest, study: Study) -> HttpResponse:
    judged = Assignment.objects.filter(participant__study=OuterRef("pk"), done=True)
    allotted = Allotment.objects.filter(study=OuterRef("pk"))
    earlier = study.topic.studies.filter(Exists(judged) | Exists(allotted), simulated=False)
    source = earlier.filter(slug=request.GET.get("from")).first() or earlier.first()
    if request.method == "POST" and source:
        pseudonyms = request.POST.getlist("annotator")
        chosen = source.participants.filter(pseudonym__in=pseudonyms)
        try:
            participants.invite_again(study, list(chosen))
        except InputError as error:
            messages.error(request, str(error))
        else:
            messages.success(request, "They have places under their pseudonyms, with new links.")
            return redirect("admin:study", study.pk)
    context: dict[str, Any] = {"study": study, "earlier": earlier, "source": source}
    if source:
        table, as_of = (None, "") if source.uses_scales else consistency_source(source)
        context |= {
            "candidates": ranked_by(source, table),
            "as_of": as_of,
            "unscored": table is None and not source.uses_scales,
        }
    title = f"Invite earlier {words_of(study).person}s"
    return show(request, "admin/pages/invite.html", title, study, **context)


PAGES = [
    Page("<int:pk>/dashboard/", dashboard, "study_dashboard", VIEW),
    Page("<int:pk>/invite/", invite, "study_invite", CHANGE),
    Page("<int:pk>/annotators/<int:number>/", annotator, "study_annotator", VIEW),
    Page("<int:pk>/annotators/<int:number>/<slug:action>/", decide, "study_decide", CHANGE),
    *pay.PAGES,
]
