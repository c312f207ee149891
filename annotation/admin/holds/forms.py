"""Change forms that say what holds a row, and ask before a change that reaches further."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import Model
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join
from django.utils.text import capfirst
from unfold.admin import ModelAdmin

from annotation.admin.deleting import consequences
from annotation.admin.forms import UniqueNamesFormSet
from annotation.admin.holds.holders import way_out
from annotation.admin.holds.naming import link_to, links_to
from annotation.models.labels import name_of, relabellings
from annotation.models.wording import Frozen
from annotation.studies.version import digest

CONFIRMED = "confirmed"


def _are_confirmed(warnings: Iterable[str], data: Any) -> bool:
    """Only those that were shown, so a change of mind or a new study asks again."""
    return set(map(digest, warnings)) <= set(data.get(CONFIRMED, "").split())


def _warnings(row: Model) -> list[str]:
    return [
        format_html("{} {}", each.change, format_html(each.effect, links_to(each.affected)))
        for each in relabellings(row)
    ]


def _ways_out(form: forms.BaseForm) -> list[str]:
    errors = (error for errors in form.errors.as_data().values() for error in errors)
    studies = [study for error in errors if isinstance(error, Frozen) for study in error.studies]
    return [format_html("{}: {}", link_to(study), way_out(study)) for study in studies]


class AskingForm(forms.ModelForm):
    """Not valid until its warnings are confirmed. `AsksFirst` shows them."""

    def is_valid(self) -> bool:
        return super().is_valid() and _are_confirmed(self.warnings(), self.data)

    def warnings(self) -> list[str]:
        return [] if self.errors else _warnings(self.instance)

    def refusals(self) -> list[str]:
        return _ways_out(self)


class AskingFormSet(UniqueNamesFormSet):
    """The same for an inline, whose rows may also be ticked for deletion."""

    user: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._refusals: list[str] = []
        self._warnings: list[str] = []

    def is_valid(self) -> bool:
        return super().is_valid() and _are_confirmed(self._warnings, self.data)

    def clean(self) -> None:
        super().clean()
        for form in self.initial_forms:
            if form.cleaned_data.get("DELETE"):
                self._weigh_deletion(form.instance.pk)
            elif form.has_changed() and not form.errors:
                self._warnings += _warnings(form.instance)
        if self._refusals:
            raise forms.ValidationError(
                f"A {self.model._meta.verbose_name} that is in use cannot be deleted. See above."
            )

    def warnings(self) -> list[str]:
        return self._warnings

    def refusals(self) -> list[str]:
        return self._refusals + [line for form in self.initial_forms for line in _ways_out(form)]

    def _weigh_deletion(self, pk: int | None) -> None:
        rows = self.model._default_manager.filter(pk=pk)
        found = consequences(rows, self.user)
        self._refusals += found.holders
        if lines := [*(f"{going} will go too." for going in found.deleted), *found.emptied]:
            losses = format_html_join(" ", "{}", zip(lines))
            row = capfirst(name_of(rows.get()))
            self._warnings.append(format_html("{} will be deleted. {}", row, losses))


class AskingInline:
    """Put it before the inline's other base classes."""

    formset: Any = AskingFormSet

    def get_formset(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        formset = super().get_formset(request, obj, **kwargs)  # type: ignore[misc]
        formset.user = request.user
        # Django's own check loads every row that holds this one, and lists each by its id.
        formset.form.hand_clean_DELETE = lambda form: None
        return formset


class AsksFirst(ModelAdmin):
    """Shows the warnings and refusals of a page's forms at its top, whichever tab is open."""

    change_form_before_template = "admin/pages/asking.html"

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        inlines = (inline.formset for inline in context["inline_admin_formsets"])
        parts = [
            part
            for part in (context["adminform"].form, *inlines)
            if isinstance(part, AskingForm | AskingFormSet) and part.is_bound
        ]
        context["refusals"] = dict.fromkeys(line for part in parts for line in part.refusals())
        # Mistakes come first: mending one may change what there is to confirm.
        if not context["errors"]:
            context["warnings"] = [line for part in parts for line in part.warnings()]
            context["confirmation"] = " ".join(map(digest, context["warnings"]))
        return super().render_change_form(request, context, *args, **kwargs)
