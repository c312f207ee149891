"""A launch form's options as a command's flags, and the flags' values as the form's data."""

from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from typing import Any

from django import forms

from agents.kinds.forms import ConditionsForm
from agents.models import Run
from agents.roles.replies import one_line
from agents.runs.forms import Flag, LaunchForm, naming_field
from agents.runs.jobs import JOBS
from annotation.errors import InputError
from annotation.limits import ID, Limit
from annotation.management.base import find
from annotation.models import Topic


class _UsualText(str):
    """A flag's default, which can be told from the same value typed."""


class _UsualNumber(int):
    """Likewise."""


USUAL: dict[type, type] = {str: _UsualText, int: _UsualNumber}


def add_flags(parser: ArgumentParser, form: type[LaunchForm]) -> None:
    if _follow_up(form):
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("--topic", metavar="SLUG", help="its approved texts, by condition")
        source.add_argument("--from-run", metavar="ID", **ID.argument("a refinement that is done"))
    elif form.needs_parent:
        parser.add_argument("--from-run", required=True, metavar="ID", **ID.argument())
    elif not form.topic_field:
        parser.add_argument("--topic", required=True, metavar="SLUG")
    for name, settings in (_arguments(_follow_up(form) or form) | _arguments(form)).items():
        parser.add_argument(name, **settings)


def given_form(form_class: type[LaunchForm], options: Mapping[str, Any]) -> LaunchForm:
    """The form, ready for `create`.

    Only its limits on numbers are applied, since commands take more than pages offer, such as any
    of a topic's studies. Each kind's launch refuses what it cannot do.
    """
    form_class = _meant(form_class, options)
    parent = find(Run.objects.all(), "pk", options["from_run"]) if form_class.needs_parent else None
    topic = parent.topic if parent else _topic(form_class, options)
    form = form_class(topic=topic, parent=parent, from_command=True)
    form.cleaned_data = {name: _default(form, name) for name in form.fields}
    for name, flag in _flags(form_class).items():
        value = _option(options, flag.name)
        if flag.per_kpi:
            form.cleaned_data |= _by_kpi(form, name, flag, value)
        elif name not in form.fields:
            form.cleaned_data[name] = value
        elif value is not None and type(value) not in USUAL.values():
            form.cleaned_data[name] = _value(form, name, value)
        elif flag.prefilled and name in form.initial:
            form.cleaned_data[name] = form.initial[name]
    return form


def assignments(flag: str, form: str, values: list[str] | None) -> Iterator[tuple[str, str]]:
    for value in values or []:
        left, _, right = value.partition("=")
        if not right:
            raise InputError(f"{flag} takes {form}, and {value!r} is not that.")
        yield left, right


def _follow_up(form: type[LaunchForm]) -> type[LaunchForm] | None:
    """The form that the same command takes with `--from-run`."""
    return JOBS[form.kind].follow_up_form if issubclass(form, ConditionsForm) else None


def _arguments(form: type[LaunchForm]) -> dict[str, dict[str, Any]]:
    """Argparse's keywords, by flag."""
    arguments = {}
    for name, flag in _flags(form).items():
        field = form.base_fields.get(name)
        settings = _settings(field) if field else {"action": "append"} if flag.per_kpi else {}
        if flag.prefilled and (usual := USUAL.get(type(settings.get("default")))):
            settings["default"] = usual(settings["default"])
        settings |= flag.argparse
        if isinstance(field, forms.IntegerField):
            settings |= Limit.of(field).argument(settings["help"])
        arguments[flag.name] = settings
    return arguments


def _meant(form: type[LaunchForm], options: Mapping[str, Any]) -> type[LaunchForm]:
    """Of a command's two forms. A flag of the other must not be passed over in silence."""
    if (follow_up := _follow_up(form)) is None:
        return form
    meant, other, source = form, follow_up, "--from-run"
    if options["from_run"] is not None:
        meant, other, source = follow_up, form, "--topic"
    for name, settings in _arguments(other).items():
        if name not in _arguments(meant) and _option(options, name) != settings.get("default"):
            raise InputError(f"{name} goes only with {source}. Leave it out.")
    return meant


def _option(options: Mapping[str, Any], flag: str) -> Any:
    return options[flag.lstrip("-").replace("-", "_")]


def _flags(form: type[LaunchForm]) -> dict[str, Flag]:
    """By option. Those that every kind shares are the command's own."""
    flags: dict[str, Flag | None] = {
        name: Flag(f"--{'no-' * _is_on(field)}{name.replace('_', '-')}")
        for name, field in form.base_fields.items()
        if name not in LaunchForm.base_fields and not isinstance(field, forms.FileField)
    }
    for base in reversed(form.__mro__):
        flags |= vars(base).get("flags", {})
    return {name: flag for name, flag in flags.items() if flag}


def _is_on(field: forms.Field) -> bool:
    return isinstance(field, forms.BooleanField) and bool(field.initial)


def _settings(field: forms.Field) -> dict[str, Any]:
    """Argparse's keywords."""
    about = ". ".join(str(words) for words in (field.label, field.help_text) if words)
    about = about.replace("%", "%%")
    if isinstance(field, forms.BooleanField):
        return {"action": "store_true", "help": f"Turns off: {about}" if _is_on(field) else about}
    settings: dict[str, Any] = {"help": about}
    if isinstance(field, forms.ModelChoiceField):
        settings["metavar"] = naming_field(_model(field)).upper()
    elif isinstance(field, forms.ChoiceField):
        settings["choices"] = [value for value, _ in field.widget.choices]
    elif isinstance(field, forms.IntegerField):
        settings["metavar"] = "N" if Limit.of(field).whole else "X"
    if isinstance(field, forms.ModelMultipleChoiceField | forms.MultipleChoiceField):
        settings["action"] = "append"
    elif field.initial is not None:
        settings |= {"default": field.initial, "help": f"{about} (default: {field.initial})"}
    return settings


def _topic(form: type[LaunchForm], options: Mapping[str, Any]) -> Topic:
    if not form.topic_field:
        return find(Topic.objects.all(), "slug", options["topic"])
    model = _model(form.base_fields[form.topic_field])
    return find(model.objects.all(), naming_field(model), options[form.topic_field]).topic


def _default(form: LaunchForm, name: str) -> Any:
    field = form.fields[name]
    if not isinstance(field, forms.ModelChoiceField):
        return "" if field.initial is None and isinstance(field, forms.CharField) else field.initial
    if isinstance(field, forms.ModelMultipleChoiceField):
        return form.initial.get(name, [])
    if name in form.initial or field.empty_label is not None or field.queryset is None:
        return form.initial.get(name)
    return field.queryset.first()


def _value(form: LaunchForm, name: str, given: Any) -> Any:
    field = form.fields[name]
    if isinstance(field, forms.BooleanField):
        return given != _is_on(field)
    if not isinstance(field, forms.ModelChoiceField):
        return given
    # Among all the topic's rows, so that the launch can say why one will not do.
    model = _model(field)
    rows, naming = model.objects.filter(topic=form.topic), naming_field(model)
    if isinstance(field, forms.ModelMultipleChoiceField):
        return [find(rows, naming, each) for each in given] or _default(form, name)
    return find(rows, naming, given) if given else _default(form, name)


def _by_kpi(form: LaunchForm, option: str, flag: Flag, given: list[str] | None) -> dict[str, Any]:
    """A text area gains a line each time. Any other field takes the last value."""
    prefix = f"{option}_"
    kpis = [name.removeprefix(prefix) for name in form.fields if name.startswith(prefix)]
    data: dict[str, Any] = {}
    for kpi, value in assignments(flag.name, flag.argparse["metavar"], given):
        if kpi not in kpis:
            raise InputError(
                f"There is no KPI {kpi!r} for this run. Choose from: {', '.join(kpis)}."
            )
        name = prefix + kpi
        if isinstance(form.fields[name].widget, forms.Textarea):
            data[name] = f"{data.get(name, '')}{one_line(value)}\n"
        else:
            data[name] = _value(form, name, value)
    return data


def _model(field: Any) -> Any:
    return field.queryset.model
