"""A study's page: what it found, where it stands, and its links."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from annotation.admin.actions import Action, Actions, Writer, judge_actions, writer_of
from annotation.admin.importing import uploads
from annotation.admin.pages import Page, WorkflowAdmin, attempt, show
from annotation.admin.studies import annotators, changes, files, life_cycle, phrases, report, signs
from annotation.admin.studies.design import allocating, plan_document
from annotation.admin.studies.design.experiment_plan import experiment_plan, resize
from annotation.admin.studies.design.pages import check_design, edit_settings, edit_study, new_study
from annotation.admin.studies.design.plan import plan
from annotation.admin.studies.design.scales.aims import edit_aims
from annotation.admin.studies.design.scales.facts import design_facts
from annotation.admin.studies.proposals import pages as proposals
from annotation.admin.studies.review import review
from annotation.allocation import design_pairs
from annotation.models import CounterNarrative, Study
from annotation.models.scales.words import words_of
from annotation.reports.page.finding import stored_finding
from annotation.studies import activity, invites, monitoring
from annotation.studies.life_cycle import has_judgments, is_deletable, paired_texts
from annotation.studies.participants import set_join_link

VIEW, ADD, CHANGE = (f"annotation.{verb}_study" for verb in ("view", "add", "change"))
PLACES_A_PAGE = 50
# The next steps, the actions beside them, and the rest.
_Groups = tuple[list[Action], list[Action], list[Action]]


def overview(request: HttpRequest, study: Study) -> HttpResponse:
    if study.allocating:
        return allocating.allocating_page(request, study)
    # A link is an annotator's only credential, so those who may only look do not get it.
    has_links = study.kind != Study.Kind.IMPORTED and not study.simulated
    with_links = has_links and request.user.has_perm(CHANGE)
    drafted = dict(Counter(_to_review(study).values_list("status", flat=True)))
    writer = writer_of(study)
    context: dict[str, Any] = {
        "actions": _actions(study, request.user, drafted, writer),
        "writer": writer,
        "document": stored_finding(study),
        "study": study,
        "with_links": with_links,
        "loopback_warning": invites.links_are_local() and invites.LOOPBACK_WARNING,
        "join_url": with_links and invites.join_url(study),
        "pairs": design_pairs(study).count(),
        "judgments": monitoring.counted_judgments(study),
        "drafted": drafted,
        "finished": activity.finish_of(study),
    }
    is_draft = study.status == Study.Status.DRAFT
    context["has_downloads"] = study.status != Study.Status.BUILDING
    if study.uses_scales:
        context["design"] = design_facts(study)
        context["has_downloads"] = not is_draft or (with_links and not study.is_pool)
        if not is_draft and request.user.has_perm(CHANGE):
            context["unaimed"] = study.scales.filter(aim="")
    if not study.is_pool:
        page = Paginator(study.participants.all(), PLACES_A_PAGE).get_page(request.GET.get("page"))
        people = study.participants.filter(pk__in=[person.pk for person in page])
        places = monitoring.progress_among(study, people.order_by("pk"))
        links = invites.invite_urls([place.participant for place in places])
        context |= {"page": page, "places": list(zip(places, links, strict=True))}
    return show(request, "admin/pages/study.html", study.name, study, **context)


def _to_review(study: Study) -> QuerySet[CounterNarrative]:
    """A study on scales may also show texts that were written for another, or still wait."""
    if not study.uses_scales:
        return study.drafted_texts.all()
    return paired_texts(study).filter(Q(status="pending") | Q(drafted_for__isnull=False))


def _actions(study: Study, user: Any, drafted: dict[str, int], writer: Writer | None) -> Actions:
    """`drafted` counts the texts written for it, by status."""
    if study.status == Study.Status.BUILDING:
        groups = _of_unfinished(study, writer)
    elif study.status == Study.Status.DRAFT:
        groups = _of_draft(study, drafted)
    else:
        groups = _of_opened(study, has_judgments(study))
    steps, beside, more = groups
    if study.status == Study.Status.DRAFT and writer:
        more += writer.ways_on
    if study.status != Study.Status.BUILDING and study.kind != Study.Kind.IMPORTED:
        who = "a participant" if study.is_experiment else "an annotator"
        preview = Action(f"Preview as {who}", invites.preview_path(study), new_tab=True)
        (beside if study.status == Study.Status.DRAFT else more).insert(0, preview)
        if not study.simulated:
            more.append(_to(study, "Study plan", "plan_document"))
        if not drafted.get("pending"):
            more.append(_to(study, "Copy the study", "copy", "annotation.add_study"))
    shown, others = ([], []) if study.uses_scales else judge_actions(study)
    beside, more = [*beside, *shown], [*others, *more]
    if is_deletable(study):
        more.append(_to(study, "Delete", "delete", "annotation.delete_study"))
    return Actions.allowed(user, steps, beside, more)


def _of_unfinished(study: Study, writer: Writer | None) -> _Groups:
    if writer is None or writer.keep_paid is None:
        return list(writer.ways_on if writer else []), [], []
    keep = replace(_to(study, "Keep what was written", "keep_written", CHANGE), post=True)
    return [keep, *writer.ways_on], [], []


def _of_draft(study: Study, drafted: dict[str, int]) -> _Groups:
    review = _to(study, "Review texts", "review", "annotation.change_counternarrative")
    step = review if drafted.get("pending") else _to(study, "Open the study", "open", CHANGE)
    more = [review] if drafted and step is not review else []
    more.append(_to(study, "Edit the design", "design", CHANGE))
    more.append(_to(study, "Phrases", "phrases", CHANGE))
    if not study.uses_scales:
        more.append(_to(study, "Check the allocation", "allocation"))
    if not study.is_pool:
        more.append(_to(study, f"Invite earlier {words_of(study).person}s", "invite", CHANGE))
    return [step], [], more


def _of_opened(study: Study, judged: bool) -> _Groups:
    report, dashboard = _to(study, "Report", "report"), _to(study, "Dashboard", "dashboard")
    steps, beside = ([report], [dashboard]) if judged else ([dashboard], [report])
    more = []
    if study.uses_scales:
        more.append(_to(study, "What a good reply does", "scales", CHANGE))
    elif judged:
        query = urlencode({"topic": study.topic.slug, "study": str(study.pk)})
        launch = f"{reverse('admin:run_launch', args=['calibration'])}?{query}"
        more.append(Action("Calibrate a panel", launch, ["agents.add_run"]))
    if not study.opened_at or study.simulated:
        return steps, beside, more
    more.append(_to(study, "Settings", "settings", CHANGE))
    more.append(_to(study, "Phrases", "phrases", CHANGE))
    if study.draws_pairs:
        more.append(_to(study, "Add pairs", "add_pairs", CHANGE))
    if study.kind == Study.Kind.SYSTEMS or study.uses_scales:
        more.append(_to(study, f"Add {words_of(study).person}s", "add_annotators", CHANGE))
    if study.uses_scales:
        withdraw = "annotation.change_counternarrative"
        more.append(_to(study, "Withdraw a text", "withdraw_text", withdraw))
    pay = _to(study, "Pay", "pay")
    paying = [pay] if study.is_paid or study.reward else []
    more += [] if paying else [pay]
    if study.is_paid and not study.uses_scales:
        more.append(_to(study, "Unfinished shares", "shares"))
    # With nothing seen, a study that has gone back to draft meanwhile asks first.
    reopen = replace(_to(study, "Open again", "open", CHANGE), post=True, field="seen")
    if study.status == Study.Status.OPEN:
        more.append(replace(_to(study, "Pause", "pause", CHANGE), post=True))
    elif study.status == Study.Status.PAUSED:
        steps, beside = [reopen], [report, dashboard]
    else:
        more.append(reopen)
    if study.status != Study.Status.CLOSED:
        more.append(replace(_to(study, "Close the study", "close", CHANGE), post=True, field="ask"))
    if not judged and is_deletable(study):
        more.append(_to(study, "Back to draft", "to_draft", CHANGE))
    return steps, [*beside, *paying], more


def _to(study: Study, label: str, page: str, *permissions: str) -> Action:
    return Action(label, reverse(f"admin:study_{page}", args=[study.pk]), permissions)


def _link_button(working: bool, success: str) -> Callable[..., HttpResponse]:
    @require_POST
    def view(request: HttpRequest, study: Study) -> HttpResponse:
        attempt(request, lambda: set_join_link(study, working), success)
        return redirect("admin:study", study.pk)

    return view


renew_link = _link_button(True, "The study has a new link.")
revoke_link = _link_button(False, "Nobody new can enrol now.")


@admin.register(Study)
class StudyAdmin(WorkflowAdmin):
    list_display = ["title", "topic", "question", "status", "places", "created_at"]
    list_filter = ["status", "topic"]
    list_select_related = ["topic"]
    list_before_template = "admin/pages/study_list_buttons.html"
    search_fields = ["name", "slug"]
    pages = [
        Page("add/", new_study, "study_new", ADD),
        Page("plan/", plan, "study_plan", VIEW),
        Page("plan-experiment/", experiment_plan, "experiment_plan", VIEW),
        Page("<int:pk>/resize/", resize, "experiment_resize", CHANGE),
        Page("import/", uploads.upload_judgments, "import_judgments", ADD),
        Page("import-responses/", uploads.upload_responses, "import_responses", ADD),
        Page("import-ratings/", uploads.upload_ratings, "import_ratings", ADD),
        Page("import-pairs/", uploads.upload_pairs, "import_pairs", ADD),
        Page("<int:pk>/", overview, "study", VIEW),
        Page("<int:pk>/design/", edit_study, "study_design", CHANGE),
        Page("<int:pk>/settings/", edit_settings, "study_settings", CHANGE),
        Page("<int:pk>/scales/", edit_aims, "study_scales", CHANGE),
        Page("<int:pk>/allocation/", check_design, "study_allocation", VIEW),
        Page("<int:pk>/review/", review, "study_review", "annotation.change_counternarrative"),
        Page("<int:pk>/link/renew/", renew_link, "study_renew_link", CHANGE),
        Page("<int:pk>/link/revoke/", revoke_link, "study_revoke_link", CHANGE),
        *life_cycle.PAGES,
        *phrases.PAGES,
        *proposals.PAGES,
        *report.PAGES,
        *annotators.PAGES,
        *changes.PAGES,
        *files.PAGES,
        *signs.PAGES,
        *plan_document.PAGES,
    ]
    pages = [*map(allocating.when_allocated, pages), *allocating.PAGES]

    @admin.display(description="Study", ordering="name")
    def title(self, study: Study) -> str:
        return str(study)

    @admin.display(description="Question or kind", ordering="kind")
    def question(self, study: Study) -> str:
        return study.purpose

    @admin.display(description="Places", ordering="annotator_count")
    def places(self, study: Study) -> int:
        return study.annotator_count
