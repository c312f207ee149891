"""Finds every number that a user can give, and the limit that is declared for it."""

import argparse
import pkgutil
from decimal import Decimal
from importlib import import_module

from django import forms
from django.contrib import admin
from django.core.management import get_commands, load_command_class
from django.core.validators import MaxValueValidator, MinValueValidator
from drf_spectacular.generators import SchemaGenerator
from rest_framework import serializers

from annotation.limits import LARGEST, Limit
from tests.release.surface import APPS, own_commands

NO_NUMBERS = ("nan", "inf", "-inf", "1e309", "9" * 30)
API_NUMBERS = serializers.IntegerField, serializers.FloatField, serializers.DecimalField


def declared(*fields):
    """The tightest bounds of those fields. A column's own size is no limit."""
    given = [each for field in fields for each in getattr(field, "_validators", field.validators)]
    lows, highs = (
        [each.limit_value for each in given if isinstance(each, kind)]
        for kind in (MinValueValidator, MaxValueValidator)
    )
    assert lows, f"{fields[-1]} has no lower limit"
    assert highs, f"{fields[-1]} has no upper limit"
    return Limit(max(lows), min(highs), Limit.of(fields[0]).whole)


def just_past(limit):
    """Values beyond each bound, with that bound."""
    step = 1 if limit.whole else Decimal("0.01")
    low, high = Decimal(str(limit.low)), Decimal(str(limit.high))
    return [(str(high + step), limit.high), (str(low - step), limit.low)]


def subclasses(base):
    found = {sub for own in base.__subclasses__() for sub in (own, *subclasses(own))}
    return {each for each in found if each.__module__.startswith(APPS)}


def numbers_of(form_fields):
    return [name for name, field in form_fields.items() if isinstance(field, forms.IntegerField)]


def fields_behind(form, name):
    """A model form's field is checked by its model's too."""
    model = getattr(getattr(form, "_meta", None), "model", None)
    stored = [field for field in model._meta.fields if field.name == name] if model else []
    return [form.fields[name], *stored]


def form_numbers(request):
    """Pairs of a form's class, or an admin's model, and a field's name."""
    for app in APPS:
        for module in pkgutil.walk_packages(import_module(app).__path__, f"{app}."):
            if {"admin", "views", "form", "forms"} & set(module.name.split(".")):
                import_module(module.name)
    found = {
        (form, name)
        for form in subclasses(forms.BaseForm)
        # An admin makes its classes for each request.
        if getattr(import_module(form.__module__), form.__name__, None) is form
        for name in numbers_of(getattr(form, "base_fields", {}))
    }
    for model, page in admin.site._registry.items():
        parts = [(each.model, each.get_formset(request).form) for each in _inlines(page, request)]
        if page.has_change_permission(request):
            parts.append((model, page.get_form(request)))
        found |= {(owner, name) for owner, form in parts for name in numbers_of(form.base_fields)}
    return found


def declaration(owner, name):
    """The field itself, which several forms may share."""
    model = getattr(getattr(owner, "_meta", None), "model", None)
    stored = [field for field in model._meta.fields if field.name == name] if model else []
    return stored[0] if stored else getattr(owner, "base_fields", {}).get(name)


def _inlines(page, request):
    return [each for each in page.get_inline_instances(request) if not each.readonly_fields]


def command_numbers():
    """The words that lead to a parser, that parser, and one of its numeric arguments."""
    for name in own_commands():
        parser = load_command_class(get_commands()[name], name).create_parser("cnstudy", name)
        yield from _numeric_arguments([name], parser)


def _numeric_arguments(words, parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, below in action.choices.items():
                yield from _numeric_arguments([*words, word], below)
        elif action.choices is None and (
            getattr(action.type, "__name__", "") in ("int", "float", "Decimal")
            or action.metavar in ("N", "X", "AMOUNT")
        ):
            yield words, parser, action


def api_operations():
    """Each method and path, with the fields of its body and the numbers in its query."""
    schema = SchemaGenerator().get_schema(public=True)
    named = {each.__name__: each for each in subclasses(serializers.Serializer)}
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            fields = {}
            if body := operation.get("requestBody"):
                component = body["content"]["application/json"]["schema"]["$ref"].split("/")[-1]
                name = component.removeprefix("Patched").removesuffix("Request")
                fields = named[f"{name}Serializer"]().fields
            query = [
                each["name"]
                for each in operation.get("parameters", ())
                if each["in"] == "query" and each["schema"].get("type") in ("integer", "number")
            ]
            yield method, path, _api_limits(fields), query


def _api_limits(fields):
    limits = {}
    for name, field in fields.items():
        if isinstance(field, API_NUMBERS) and not field.read_only:
            limits[name] = field, declared(field)
        elif getattr(field, "slug_field", "") == "id":
            limits[name] = None, Limit(1, LARGEST)
    return limits
