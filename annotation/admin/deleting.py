"""What the admin says before a row is deleted."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from django.contrib import admin
from django.contrib.auth import get_permission_codename
from django.http import HttpRequest
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from annotation.access.admin import TopicScoped
from annotation.access.rights import why_not
from annotation.access.scope import permitted, topic_of
from annotation.admin.holds.holders import holders
from annotation.admin.holds.naming import counted, line_for_each, link_to, names_of
from annotation.batches.reach import Rows, reach
from annotation.models import Study
from annotation.models.labels import name_of
from annotation.studies.version import digest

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


def consequences(rows: Rows, user: Any) -> Consequences:
    """Of deleting the rows of a queryset. Only the user's own topics are named."""
    reached = reach(rows)
    if holding := holders(reached.deleted[rows.model], reached.blocking, user):
        return Consequences(holding)
    found = Consequences()
    for model, going in reached.deleted.items():
        if model is Study.claims.through and rows.model is not Study:
            found.emptied.extend(_left_out(going, user))
        elif model is not rows.model and not model._meta.auto_created and (n := going.count()):
            found.deleted.append(counted(model, n))
    for key, staying in reached.emptied.items():
        if staying.exists():
            tell = LOSSES.get(str(key), loss(f"{{}} will have no {key.verbose_name}."))
            found.emptied.extend(tell(staying, user))
    return found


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
        found, n = consequences(rows, request.user), rows.count()
        # The page asks for as many rows as it names, as well as for what goes with them.
        seen = f"{n}-{found.digest}"
        outdated = request.POST.get("seen", seen) != seen
        page = {
            "consequences": found,
            "what": name_of(rows.get()) if n == 1 else counted(self.model, n),
            "names": names_of(rows) if n > 1 else "",
            "seen": seen,
            "outdated": outdated,
            "note": self.instead_of_deleting if found.holders else self.deletion_note,
        }
        lacking = [] if found.holders else _may_not_delete(rows, request)
        return page, {}, lacking, bool(found.holders or outdated)


def _may_not_delete(rows: Rows, request: HttpRequest) -> list[str]:
    """As in Django, what has a list of its own goes only with the right to delete it."""
    for model, going in reach(rows).deleted.items():
        pages = admin.site.get_model_admin(model) if admin.site.is_registered(model) else None
        if isinstance(pages, TopicScoped):
            codename = get_permission_codename("delete", model._meta)
            needs = (f"{model._meta.app_label}.{codename}", *pages.also_needs)
            if barred := going.exclude(pk__in=permitted(going, request.user, *needs)).first():
                reason = why_not(request.user, *needs, topic=topic_of(barred))
                return [f"Some {model._meta.verbose_name_plural} would go too. {reason}"]
    return []
