"""A page that was opened before someone else saved must not undo their work.

What this page did not touch keeps the newer value. Where both changed the same thing, nothing is
saved: the page comes back as typed and says what the other saved, and saving again goes ahead.

- Django's own pages get this from `KeepsNewerWork`, inlines and list actions included.
- A page with one form builds it through `merged_form`, in place of `posted(request)`:

      form = merged_form(request, lambda *data: SettingsForm(*data, instance=study))
      return form_page(request, form, save, ...)

  The function is called with no data, to learn what is stored, and on a POST again with the
  merged data. It must return the form complete, with its choices limited. admin/pages/form.html
  does the rest; another template includes admin/pages/newer_work.html with `merge=form.merge`.
  To shut out a save at the same instant, read and save the row inside `locked_on_post`.
- A page with inputs of its own uses `merging.Merge`, as the review queue does.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, TypeVar

from django.contrib import admin, messages
from django.contrib.admin.utils import flatten_fieldsets, unquote
from django.db import transaction
from django.db.models import Model, QuerySet
from django.forms import BaseForm
from django.forms.utils import pretty_name
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from annotation.admin.merging import OVERTAKEN, STATE, Merge, fingerprint

Form = TypeVar("Form", bound=BaseForm)
LISTED = "as_listed"


def merged_form(request: HttpRequest, build: Callable[..., Form]) -> Form:
    merge, form = Merge(request), build()
    merge.form(form)
    if request.method == "POST":
        form = build(merge.data, request.FILES)
        _refuse_conflicts(form, merge)
        merge.announce()
    vars(form)["merge"] = merge
    return form


@contextmanager
def locked_on_post(request: HttpRequest, rows: QuerySet[Any]) -> Iterator[None]:
    """No other save of these rows can come between reading them inside this, and saving them."""
    if request.method != "POST":
        yield
        return
    with transaction.atomic():
        list(rows.select_for_update(of=["self"], no_key=True).order_by("pk").values_list("pk"))
        yield


def _refuse_conflicts(form: BaseForm, merge: Merge) -> None:
    if merge.conflicts:
        form.add_error(None, OVERTAKEN)
        for field in form:
            if merge.clashes(field.html_name):
                form.add_error(field.name, "Someone saved another value here. See above.")


class KeepsNewerWork(ModelAdmin):
    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        if object_id is None or STATE not in request.POST:
            return super().changeform_view(request, object_id, *args, **kwargs)
        merge = Merge(request)
        found = self.get_object(request, unquote(object_id))
        with locked_on_post(request, self.model._base_manager.filter(pk=found and found.pk)):
            row = self.get_object(request, unquote(object_id))
            if row is None:
                return self._show_typing(request, merge)
            if self.has_change_permission(request, row):
                self._merge_stored(request, row, merge)
                merge.announce()
                vars(request)["merge"] = merge
                request.POST = merge.data  # type: ignore[assignment]
            return super().changeform_view(request, object_id, *args, **kwargs)

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        form: Any = super().get_form(request, obj, change, **kwargs)
        merge: Any = vars(request).get("merge")
        if merge is None or not merge.conflicts:
            return form

        class Refused(form):
            def full_clean(self) -> None:
                super().full_clean()
                _refuse_conflicts(self, merge)

        return Refused

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        context["merge"] = vars(request).get("merge")
        if request.method == "GET" and context["original"]:
            merge = context["merge"] = Merge(request)
            merge.form(context["adminform"].form)
            for inline in context["inline_admin_formsets"]:
                merge.formset(inline.formset)
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.display(description=vars(ModelAdmin.action_checkbox)["short_description"])
    def action_checkbox(self, obj: Any) -> Any:
        hidden = '{}<input type="hidden" name="{}" value="{}">'
        return format_html(hidden, super().action_checkbox(obj), LISTED, _as_listed(obj))

    def response_action(self, request: HttpRequest, queryset: QuerySet[Any]) -> Any:
        """An action passes over a ticked row that is no longer as the list showed it."""
        listed = {value.partition(":")[0]: value for value in request.POST.getlist(LISTED)}
        ticked = [pk for pk in request.POST.getlist("_selected_action") if pk in listed]
        rows = self.get_queryset(request).filter(pk__in=filter(str.isdecimal, ticked))
        changed = [row for row in rows if _as_listed(row) != listed.get(str(row.pk))]
        if changed:
            messages.warning(
                request,
                f"Left alone: {'; '.join(map(str, changed))}. Someone saved changes there after "
                "you opened this list. Look again, and repeat the action if you still mean it.",
            )
            if len(changed) == len(ticked) and request.POST.get("select_across") != "1":
                return None
        return super().response_action(request, queryset.exclude(pk__in=[r.pk for r in changed]))

    def _merge_stored(self, request: HttpRequest, row: Model, merge: Merge) -> None:
        looking = copy(request)
        looking.method = "GET"
        fields = flatten_fieldsets(self.get_fieldsets(looking, row))
        merge.form(self.get_form(looking, row, change=True, fields=fields)(instance=row))
        for formset in self._create_formsets(looking, row, change=True)[0]:
            merge.formset(formset)

    def _show_typing(self, request: HttpRequest, merge: Merge) -> HttpResponse:
        typed = [
            (pretty_name(name.rpartition("-")[2]), words) for name, words in merge.typed().items()
        ]
        title = f"This {self.opts.verbose_name} has been deleted"
        context = {"title": title, "opts": self.opts, "typed": typed}
        template = "admin/pages/deleted_meanwhile.html"
        return render(request, template, self.admin_site.each_context(request) | context)


def _as_listed(row: Model) -> str:
    loaded = (field.attname for field in row._meta.concrete_fields if field.attname in vars(row))
    return f"{row.pk}:{fingerprint(f'{name}={vars(row)[name]}' for name in loaded)}"
