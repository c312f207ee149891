"""A launch's options, as the data of the admin's launch form."""

from typing import Any

from django import forms
from django.http import QueryDict

from agents.runs.forms import LaunchForm, naming_field
from annotation.errors import InputError


def filled_in(form: LaunchForm, options: dict[str, Any]) -> QueryDict:
    """The form as a browser would send it, with the options typed over its defaults."""
    settable = [field for field in form if not isinstance(field.field, forms.FileField)]
    for name in options.keys() - {field.name for field in settable}:
        raise InputError(f"No option {name!r}. Use: {', '.join(field.name for field in settable)}.")
    data = QueryDict(mutable=True)
    for bound in settable:
        field, value = bound.field, options.get(bound.name, bound.value())
        values = value if isinstance(value, list) else [] if value is None else [value]
        if isinstance(field, forms.ModelChoiceField):
            if bound.name in options:
                values = [_row_value(field, name) for name in values]
            elif not values and field.empty_label is None and not _takes_many(field):
                values = [field.prepare_value(row) for row in (field.queryset or ())][:1]
        elif isinstance(field, forms.BooleanField):
            if not isinstance(value, bool | None):
                raise InputError(f"The option {bound.name!r} is true or false.")
            values = ["on"] * bool(value)
        elif len(values) > 1 and not isinstance(field, forms.MultipleChoiceField):
            values = ["\n".join(map(str, values))]
        data.setlist(bound.name, [str(each) for each in values])
    return data


def _takes_many(field: forms.Field) -> bool:
    return isinstance(field, forms.ModelMultipleChoiceField)


def _row_value(field: Any, name: object) -> object:
    rows = field.queryset
    naming = naming_field(rows.model)
    known = {str(getattr(row, naming)): field.prepare_value(row) for row in rows}
    if str(name) not in known:
        kind = rows.model._meta.verbose_name
        raise InputError(f"There is no {kind} {name!r}. Choose from: {', '.join(known)[:500]}.")
    return known[str(name)]
