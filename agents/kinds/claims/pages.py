"""The page on which a claim extraction's drafts are reviewed."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator

from agents.kinds.claims.launch import KIND, typical_posts
from agents.kinds.claims.report import map_figure
from agents.kinds.claims.review import REVIEWABLE, Decision, decide, is_settled, status_of
from agents.models import Cluster, Run
from agents.permissions import SENSITIVE
from analysis.phrases import count
from annotation.access.rights import require
from annotation.admin.merging import Merge
from annotation.admin.pages import show
from annotation.admin.stale_pages import locked_on_post
from annotation.errors import InputError
from annotation.models import Topic

Status = Cluster.Status
MERGE = "merge-"
# Django takes a thousand fields in one form. A merge menu lists the first page, the largest.
CLUSTERS_A_PAGE = 100


class ClusterForm(forms.Form):
    wording = forms.CharField(
        required=False, max_length=2000, widget=forms.Textarea({"rows": 2, "dir": "auto"})
    )
    decision = forms.ChoiceField()
    theme = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)

    def __init__(
        self, *args: Any, cluster: Cluster, clusters: list[Cluster], themes: dict[int, Any]
    ) -> None:
        into = cluster.merged_into
        chosen = f"{MERGE}{into.number}" if into else status_of(cluster)
        initial = {"wording": cluster.wording, "decision": chosen}
        super().__init__(*args)
        self.prefix, self.initial = f"cluster-{cluster.number}", initial
        self.cluster, self.themes = cluster, themes
        merges = [
            (f"{MERGE}{other.number}", f"Merge into {other.number}: {_gist(other)}")
            for other in clusters
            if other != cluster and (other.number <= CLUSTERS_A_PAGE or other == into)
        ]
        plain = {Status.UNDECIDED: "Decide later", Status.ACCEPTED: "Accept"}
        choices = {
            "decision": [*plain.items(), (Status.REJECTED, "Reject"), *merges],
            "theme": [("", "No theme"), *themes.items()],
        }
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]

    def decided(self, accept_rest: bool) -> Decision:
        data = self.cleaned_data
        status, into = data["decision"], None
        if status.startswith(MERGE):
            status, into = Status.MERGED, int(status.removeprefix(MERGE))
        elif accept_rest and status == Status.UNDECIDED and data["wording"]:
            status = Status.ACCEPTED
        return Decision(status, data["wording"], into, self.themes.get(data["theme"]))


def review_page(request: HttpRequest, run: Run) -> HttpResponse:
    if run.kind != KIND:
        raise Http404
    require(request.user, SENSITIVE)
    if run.status not in REVIEWABLE:
        messages.warning(request, "Claims are reviewed once their run is done.")
        return redirect("admin:run", run.pk)
    themes = {theme.pk: theme for theme in run.topic.themes.all()}
    merge, error = Merge(request), ""
    with locked_on_post(request, Topic.objects.filter(pk=run.topic_id)):
        clusters = list(run.clusters.select_related("claim", "merged_into"))
        page = Paginator(clusters, CLUSTERS_A_PAGE).get_page(request.GET.get("page"))

        def build(*data: Any) -> dict[int, ClusterForm]:
            return {
                one.number: ClusterForm(*data, cluster=one, clusters=clusters, themes=themes)
                for one in page
                if not is_settled(one)
            }

        open_forms = build()
        for form in open_forms.values():
            merge.form(form, str(form.cluster))
        if request.method == "POST":
            for cluster in filter(is_settled, page):
                _note_if_edited(merge, cluster)
            open_forms = build(merge.data)
            try:
                return _save(request, run, open_forms, merge)
            except InputError as problem:
                error = str(problem)
            finally:
                merge.announce()
    posts = typical_posts(run, list(page))
    rows = [(cluster, posts[cluster.number], open_forms.get(cluster.number)) for cluster in page]
    context = {"rows": rows, "page": page, "error": error, "figure": map_figure(run)}
    template = "admin/pages/claim_review.html"
    return show(request, template, "Review claims", run, run=run, merge=merge, **context)


def _note_if_edited(merge: Merge, settled: Cluster) -> None:
    """Someone accepted it while this page still offered it."""
    wording, decision = (f"cluster-{settled.number}-{name}" for name in ("wording", "decision"))
    typed = " ".join(merge.data.get(wording, "").split())
    reworded = merge.touched(wording) and typed != settled.wording
    if reworded or (merge.touched(decision) and merge.data.get(decision) != Status.ACCEPTED):
        yours = f"wording, “{typed}”," if reworded else "decision"
        merge.note(
            f"{settled} was accepted as “{settled.claim}”. Your {yours} cannot be saved "
            "here: edit or delete that claim, which is linked below."
        )


def _save(
    request: HttpRequest, run: Run, open_forms: dict[int, ClusterForm], merge: Merge
) -> HttpResponse:
    if invalid := [str(number) for number, form in open_forms.items() if not form.is_valid()]:
        raise InputError(f"Correct the fields of cluster {', '.join(invalid)}.")
    decisions = {}
    for number, form in open_forms.items():
        rest = "accept_rest" in request.POST and merge.as_shown(form.add_prefix("decision"))
        decisions[number] = form.decided(rest)
        # Nobody decides on a wording that they have not read.
        if decisions[number].status != status_of(form.cluster):
            merge.rely_on(form.add_prefix("wording"))
    merge.require_no_conflict()
    added = decide(run, decisions)
    messages.success(request, f"Saved. {count(len(added), 'claim')} added to {run.topic}.")
    return redirect("admin:run", run.pk)


def _gist(cluster: Cluster) -> str:
    return Truncator(cluster.wording or ", ".join(cluster.keywords)).chars(50)
