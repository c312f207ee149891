"""What the admin says before a row is deleted, and how it deletes one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from django.contrib import admin, messages
from django.contrib.admin.models import DELETION, LogEntry
from django.contrib.admin.options import get_content_type_for_model
from django.contrib.auth import get_permission_codename
from django.core.signing import Signer
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from annotation.access.admin import TopicScoped
from annotation.access.rights import why_not
from annotation.access.scope import first_barred, topic_of, unstaged
from annotation.admin.holds.holders import WAIT, holders
from annotation.admin.holds.naming import counted, line_for_each, link_to, names_of
from annotation.batches.deleting import can_hide, delete, too_many
from annotation.batches.reach import Reach, Rows, reach
from annotation.errors import InputError
from annotation.models import Study
from annotation.models.labels import name_of
from annotation.studies.version import digest

# The history of edits has one entry for a deletion of more rows.
MOST_LOGGED = 1_000

# Given the rows that stay and the user, it says what they lose.
Loss = Callable[[Rows, Any], list[str]]


def loss(sentence: str) -> Loss:
    return lambda rows, user: [sentence.format(counted(rows.model, rows.count()))]


def _left_out(links: Rows, user: Any) -> list[str]:
    def line(study: Study) -> str:
        return format_html("The study {} is left with fewer claims.", link_to(study))

    studies = Study.objects.filter(pk__in=links.values("study"))
    return line_for_each(studies, user, line, "So is {}.")


# By the field that is emptied. The packages above this one add theirs.
LOSSES: dict[str, Loss] = {
    "annotation.Claim.theme": loss("{} will have no theme."),
    "annotation.CounterNarrative.reviewed_by": loss(
        "The record of who approved or rejected {} is erased."
    ),
    "annotation.Kpi.default_technique": loss("{} will have no technique to start refinement from."),
    "annotation.Kpi.default_style": loss("{} will have no style to start refinement from."),
}


@dataclass(frozen=True)
class Consequences:
    """Lines for `admin/pages/consequences.html`. Those that hold links are marked safe."""

    # What forbids the deletion. Where anything does, the rest is empty.
    holders: list[str] = field(default_factory=list)
    # What goes with the rows, as in "12 texts".
    deleted: list[str] = field(default_factory=list)
    # What stays, and loses something.
    emptied: list[str] = field(default_factory=list)

    @property
    def digest(self) -> str:
        """A confirmation posts it back, and holds only while it is still the same."""
        return digest(self)


def consequences(rows: Rows, user: Any, reached: Reach | None = None) -> Consequences:
    """Of deleting the rows of a queryset. Only the user's own topics are named."""
    reached = reached or reach(rows)
    if holding := holders(reached.deleted[rows.model], reached.blocking, user):
        return Consequences(holding)
    found = Consequences()
    for model, going in reached.deleted.items():
        if model is Study.claims.through and rows.model is not Study:
            found.emptied.extend(_left_out(going, user))
        elif model is not rows.model and not model._meta.auto_created and (n := going.count()):
            found.deleted.append(counted(model, n))
    for key, staying in reached.emptied.items():
        if (staying := unstaged(staying)).exists():
            tell = LOSSES.get(str(key), loss(f"{{}} will have no {key.verbose_name}."))
            found.emptied.extend(tell(staying, user))
    return found


def clearing_signer() -> Signer:
    """A staging topic has no members, by which to tell who may watch its progress."""
    return Signer(salt="clearing", sep=".")


def show_clearing(request: HttpRequest, staging_id: int | None) -> None:
    """A progress bar on the next page, if `delete` returned an id."""
    if staging_id is not None:
        address = reverse("admin:clearing", query={"of": clearing_signer().sign(str(staging_id))})
        line = (
            '<span class="cn" hx-get="{0}" hx-trigger="load">It was large, so '
            '<a href="{0}">its rows are being cleared away</a>.</span>'
        )
        messages.info(request, format_html(line, address))


class ExplainsDeletion(ModelAdmin):
    delete_confirmation_template: ClassVar[Any] = "admin/pages/delete.html"
    delete_selected_confirmation_template: ClassVar[Any] = "admin/pages/delete_selected.html"
    # What to do with a row that cannot be deleted, and what else to know of one that can.
    instead_of_deleting = "What stays can be renamed, and need not be used again."
    deletion_note = ""

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django passes the first item to the page, and deletes only if the last two are empty."""
        chosen = [row.pk for row in objs] if isinstance(objs, list) else objs.values("pk")
        rows = self.model._base_manager.filter(pk__in=chosen)
        n, refusal = rows.count(), too_many(rows)
        reached = reach(rows.none() if refusal else rows)
        found = Consequences([refusal]) if refusal else consequences(rows, request.user, reached)
        # The page asks for as many rows as it names, as well as for what goes with them.
        seen = f"{n}-{found.digest}"
        outdated = request.POST.get("seen", seen) != seen
        instead = "" if refusal or WAIT in found.holders else self.instead_of_deleting
        page = {
            "consequences": found,
            "what": name_of(rows.get()) if n == 1 else counted(self.model, n),
            "names": names_of(rows) if n > 1 else "",
            "seen": seen,
            "outdated": outdated,
            "note": instead if found.holders else self.deletion_note,
        }
        lacking = [] if found.holders else _may_not_delete(reached, request)
        return page, {}, lacking, bool(found.holders or outdated)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> Any:
        """Django's transaction would hold SQLite's write lock while a large topic is counted."""
        unlocked = self._delete_view
        view = unlocked if can_hide(self.model) else super().delete_view
        return _deleting(request, lambda: view(request, object_id, extra_context))

    def response_action(self, request: HttpRequest, queryset: Rows) -> Any:
        act = super().response_action
        return _deleting(request, lambda: act(request, queryset))

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        """Django would log them before it is known that they go."""

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model._base_manager.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: Rows) -> None:
        rows = list(queryset)
        vars(request)["staging_id"] = delete(queryset)
        # Whoever deletes their own account can have no entry.
        if request.user in rows:
            return
        if len(rows) <= MOST_LOGGED:
            super().log_deletions(request, rows)
        else:
            LogEntry.objects.create(
                user_id=request.user.pk,  # type: ignore[misc]
                content_type=get_content_type_for_model(self.model),
                object_repr=counted(self.model, len(rows)),
                action_flag=DELETION,
            )


def _deleting(request: HttpRequest, view: Callable[[], Any]) -> Any:
    try:
        response = view()
    except InputError as error:
        messages.error(request, str(error))
        return redirect(request.get_full_path())
    show_clearing(request, vars(request).get("staging_id"))
    return response


def _may_not_delete(reached: Reach, request: HttpRequest) -> list[str]:
    """As in Django, what has a list of its own goes only with the right to delete it."""
    for model, going in reached.deleted.items():
        pages = admin.site.get_model_admin(model) if admin.site.is_registered(model) else None
        if isinstance(pages, TopicScoped):
            codename = get_permission_codename("delete", model._meta)
            needs = (f"{model._meta.app_label}.{codename}", *pages.also_needs)
            if barred := first_barred(going, request.user, *needs):
                reason = why_not(request.user, *needs, topic=topic_of(barred))
                return [f"Some {model._meta.verbose_name_plural} would go too. {reason}"]
    return []
