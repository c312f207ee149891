"""The library's page, one claim and KPI at a time, and its download."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, BinaryIO

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from agents.checks.marks import marks_of
from agents.library.evidence import ask_evidence, kept_evidence
from agents.library.experiment import propose_best_replies
from agents.library.export import library_columns, library_rows
from agents.library.listing import Entry, entries, library_texts
from agents.library.measured import Effects, ask_effects
from agents.library.provenance import provenance_of, with_origins
from agents.library.rankings import Evidence
from agents.library.sources import RANKED_AT_ONCE, EvidenceSources
from agents.permissions import ADD_STUDY
from annotation.access.rights import require
from annotation.admin.downloads import awaiting, ordered_download, waiting_since
from annotation.admin.pages import Page, ask_for_topic, chosen_topic, show
from annotation.admin.studies.proposals.pages import to_draft
from annotation.models import Claim, Kpi, Task, Topic
from annotation.reports.kept_files.orders import Note, Order, noting_rows
from annotation.tables.writing import WRITERS

TITLE = "Results library"
# It shows texts and their runs, besides what the studies found.
PERMISSION, ALSO_NEEDED = (
    "annotation.view_study",
    ("annotation.view_counternarrative", "agents.view_run"),
)
FORMATS = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSON Lines"}
TEXTS_A_PAGE = 50
# More claims are folded away, since their buttons would push the ranking off the screen.
CLAIMS_IN_SIGHT = 20


def library(request: HttpRequest) -> HttpResponse:
    if (topic := _topic(request)) is None:
        return ask_for_topic(request, TITLE, Topic)
    claims = list(topic.claims.filter(pk__in=library_texts().values("claim")))
    kpis = list(topic.kpis.all())
    context: dict[str, Any] = {"topic": topic, "claims": claims, "kpis": kpis, "formats": FORMATS}
    if claims and kpis:
        claim, kpi = _chosen(request, "claim", claims), _chosen(request, "kpi", kpis)
        sources = EvidenceSources.of(topic)
        waits = "wait" in request.GET or sources.answered <= RANKED_AT_ONCE
        context |= {"claim": claim, "kpi": kpi, "simulated": sources.simulated}
        context["can_test"] = sources.answered and request.user.has_perm(ADD_STUDY)
        context["many_claims"] = len(claims) > CLAIMS_IN_SIGHT
        since = waiting_since(request)
        evidence = ask_evidence(claim, sources, since) if waits else kept_evidence(claim, sources)
        if isinstance(evidence, Task):
            context |= awaiting(request, evidence, "ranking", since) | {"since": str(since)}
        elif evidence:
            # Or the page's links would ask for this ranking still, once it is out of date.
            vars(request)["GET"] = query = request.GET.copy()
            query.pop("since", None)
            effects, waiting = ask_effects(claim, since)
            context |= _ranking(request, claim, kpi, evidence, effects)
            context["measuring_failed"] = any(task.error for task in waiting)
            context["measuring"] = not all(task.error for task in waiting) and str(since)
    return show(request, "admin/pages/library.html", f"{TITLE}: {topic}", Topic, **context)


def download(request: HttpRequest) -> HttpResponseBase:
    if (topic := _topic(request)) is None:
        return ask_for_topic(request, TITLE, Topic)
    if (ending := request.GET.get("format", "csv")) not in FORMATS:
        raise Http404(f"The formats are {', '.join(FORMATS)}.")
    back = f"{reverse('admin:library')}?topic={topic.slug}"
    order = Order(_write, (topic.pk, ending))
    return ordered_download(request, f"{topic.slug}-library.{ending}", order, back)


@require_POST
def from_library(request: HttpRequest, topic: Topic, kpi_id: int) -> HttpResponse:
    require(request.user, PERMISSION, *ALSO_NEEDED)
    kpi = get_object_or_404(topic.kpis, pk=kpi_id)
    back = f"{reverse('admin:library')}?topic={topic.slug}&kpi={kpi.pk}"
    return to_draft(request, lambda: propose_best_replies(topic, kpi), back)


def _write(file: BinaryIO, note: Note, topic_id: int, ending: str) -> None:
    topic = Topic.objects.get(pk=topic_id)
    WRITERS[f".{ending}"](library_columns(topic), noting_rows(library_rows(topic), note), file)


def _topic(request: HttpRequest) -> Topic | None:
    topic = chosen_topic(request)
    if topic:
        require(request.user, *ALSO_NEEDED)
    return topic


def _chosen(request: HttpRequest, name: str, rows: Sequence[Any]) -> Any:
    return next((row for row in rows if str(row.pk) == request.GET.get(name)), rows[0])


def _ranking(
    request: HttpRequest, claim: Claim, kpi: Kpi, evidence: Evidence, effects: Effects
) -> dict[str, Any]:
    texts = library_texts().filter(claim=claim)
    listed = entries(list(texts.values_list("pk", flat=True)), kpi, evidence)
    page = Paginator(listed, TEXTS_A_PAGE).get_page(request.GET.get("page"))
    shown = with_origins(texts).in_bulk([entry.text_id for entry in page])
    provenance, marks = provenance_of(list(shown.values())), marks_of(shown.values())
    studies = claim.topic.studies.in_bulk()

    def row(entry: Entry) -> dict[str, Any]:
        pk = entry.text_id
        about = {"text": shown[pk], "source": provenance[pk], "marks": marks[pk]}
        return about | {"placing": entry.placing, "measured": effects.of(shown[pk])}

    sections = [
        {
            "ranking": ranking,
            "studies": [studies[pk] for pk in ranking.study_ids] if ranking else [],
            "ties": ranking and any(placing.ties for placing in ranking.placings),
            "groups": max(
                (one.placing.group for one in listed if one.placing and one.ranking is ranking),
                default=0,
            ),
            "rows": [row(entry) for entry in own if entry.text_id in shown],
        }
        for ranking, own in groupby(page, lambda entry: entry.ranking)
    ]
    return {
        "page": page,
        "sections": sections,
        "wordings": len({entry.ranking.question for entry in listed if entry.ranking}),
        "of_conditions": len({text.condition for text in shown.values()} - {""}) > 1,
        "left_out": evidence.left_out,
        "any_measured": any(map(effects.of, shown.values())),
    }


PAGES = [
    Page("library/", library, "library", PERMISSION),
    Page("library/download/", download, "library_download", PERMISSION),
    Page(
        "<int:pk>/library/<int:kpi_id>/test-on-people/",
        from_library,
        "library_test_on_people",
        ADD_STUDY,
    ),
]
