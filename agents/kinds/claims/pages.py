"""The page on which a claim extraction's drafts are reviewed."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator

from agents.kinds.claims.launch import KIND, typical_posts
from agents.kinds.claims.report import map_figure
from agents.kinds.claims.review import Decision, decide, is_settled, status_of
from agents.models import Cluster, Run
from agents.permissions import SENSITIVE
from analysis.phrases import count
from annotation.admin.pages import posted, show
from annotation.errors import InputError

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
        self.themes = themes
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
    if not request.user.has_perm(SENSITIVE):
        raise PermissionDenied
    if run.status != Run.Status.DONE:
        messages.warning(request, "Claims are reviewed once their run is done.")
        return redirect("admin:run", run.pk)
    clusters = list(run.clusters.select_related("claim", "merged_into"))
    page = Paginator(clusters, CLUSTERS_A_PAGE).get_page(request.GET.get("page"))
    themes = {theme.pk: theme for theme in run.topic.themes.all()}
    open_forms = {
        cluster.number: ClusterForm(
            *posted(request), cluster=cluster, clusters=clusters, themes=themes
        )
        for cluster in page
        if not is_settled(cluster)
    }
    errors: list[str] = []
    if request.method == "POST":
        try:
            return _save(request, run, open_forms)
        except InputError as error:
            errors = str(error).splitlines()
    posts = typical_posts(run, list(page))
    rows = [(cluster, posts[cluster.number], open_forms.get(cluster.number)) for cluster in page]
    context = {"rows": rows, "page": page, "errors": errors, "figure": map_figure(run)}
    return show(request, "admin/pages/claim_review.html", "Review claims", run, run=run, **context)


def _save(request: HttpRequest, run: Run, open_forms: dict[int, ClusterForm]) -> HttpResponse:
    if invalid := [str(number) for number, form in open_forms.items() if not form.is_valid()]:
        raise InputError(f"Correct the fields of cluster {', '.join(invalid)}.")
    accept_rest = "accept_rest" in request.POST
    added = decide(run, {number: form.decided(accept_rest) for number, form in open_forms.items()})
    messages.success(request, f"Saved. {count(len(added), 'claim')} added to {run.topic}.")
    return redirect("admin:run", run.pk)


def _gist(cluster: Cluster) -> str:
    return Truncator(cluster.wording or ", ".join(cluster.keywords)).chars(50)
