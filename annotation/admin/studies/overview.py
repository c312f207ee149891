"""A study's page: what it found, where it stands, and its links."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotation.admin.importing.uploads import upload_judgments, upload_pairs
from annotation.admin.pages import Page, WorkflowAdmin, attempt, show
from annotation.admin.studies import annotators, changes, files, life_cycle, report, signs
from annotation.admin.studies.actions import study_actions
from annotation.admin.studies.design import check_design, edit_settings, edit_study, new_study
from annotation.admin.studies.plan import plan
from annotation.admin.studies.review import review
from annotation.allocation import design_pairs
from annotation.models import Judgment, Study
from annotation.reports.page.finding import stored_finding
from annotation.studies import invites
from annotation.studies.life_cycle import answered_in_full
from annotation.studies.participants import set_join_link

VIEW, ADD, CHANGE = (f"annotation.{verb}_study" for verb in ("view", "add", "change"))
PLACES_A_PAGE = 50


def overview(request: HttpRequest, study: Study) -> HttpResponse:
    # A link is an annotator's only credential, so those who may only look do not get it.
    has_links = study.kind != Study.Kind.IMPORTED and not study.simulated
    with_links = has_links and request.user.has_perm(CHANGE)
    judgments = Judgment.objects.filter(assignment__participant__study=study).count()
    drafted = dict(Counter(study.drafted_texts.values_list("status", flat=True)))
    context: dict[str, Any] = {
        "actions": study_actions(study, request.user, drafted, bool(judgments)),
        "document": stored_finding(study),
        "study": study,
        "with_links": with_links,
        "loopback_warning": invites.links_are_local() and invites.LOOPBACK_WARNING,
        "join_url": with_links and invites.join_url(study),
        "pairs": design_pairs(study).count(),
        "judgments": judgments,
        "drafted": drafted,
        "finished": answered_in_full(Study.objects.filter(pk=study.pk)).exists(),
    }
    if not study.is_pool:
        page = Paginator(study.participants.all(), PLACES_A_PAGE).get_page(request.GET.get("page"))
        people = study.participants.filter(pk__in=[person.pk for person in page]).annotate(
            total=Count("assignments"), done=Count("assignments", filter=Q(assignments__done=True))
        )
        places = list(people.order_by("pk"))
        links = invites.invite_urls(places)
        context |= {"page": page, "places": list(zip(places, links, strict=True))}
    return show(request, "admin/pages/study.html", study.name, study, **context)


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
    list_display = ["title", "topic", "kind", "status", "annotator_count", "created_at"]
    list_filter = ["status", "topic"]
    list_select_related = ["topic"]
    list_before_template = "admin/pages/study_list_buttons.html"
    search_fields = ["name", "slug"]
    pages = [
        Page("add/", new_study, "study_new", ADD),
        Page("plan/", plan, "study_plan", VIEW),
        Page("import/", upload_judgments, "import_judgments", ADD),
        Page("import-pairs/", upload_pairs, "import_pairs", ADD),
        Page("<int:pk>/", overview, "study", VIEW),
        Page("<int:pk>/design/", edit_study, "study_design", CHANGE),
        Page("<int:pk>/settings/", edit_settings, "study_settings", CHANGE),
        Page("<int:pk>/allocation/", check_design, "study_allocation", VIEW),
        Page("<int:pk>/review/", review, "study_review", "annotation.change_counternarrative"),
        Page("<int:pk>/link/renew/", renew_link, "study_renew_link", CHANGE),
        Page("<int:pk>/link/revoke/", revoke_link, "study_revoke_link", CHANGE),
        *life_cycle.PAGES,
        *report.PAGES,
        *annotators.PAGES,
        *changes.PAGES,
        *files.PAGES,
        *signs.PAGES,
    ]

    @admin.display(description="Study", ordering="name")
    def title(self, study: Study) -> str:
        return str(study)
