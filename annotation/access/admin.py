"""Django's own admin pages, limited to a researcher's topics."""

import re
from typing import Any

from django.contrib import admin
from django.contrib.auth import get_permission_codename
from django.db.models import ForeignKey, QuerySet
from django.http import HttpRequest

from annotation.access.rights import require
from annotation.access.scope import first_barred, focus, permitted, topic_of

# Filters that would otherwise list the name of every topic.
_TOPIC_FILTERS = ("topic", "claim__topic")


class TopicScoped(admin.ModelAdmin):
    """For a model whose rows belong to topics. Put it before the admin's other base classes."""

    # Needed in a topic, beside the model's own permission, for anything at all.
    also_needs: tuple[str, ...] = ()
    # Filters that other pages link to, beside those in `list_filter`.
    linked_lookups: tuple[str, ...] = ()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = super().get_queryset(request)
        return self._within(rows, request, "view") | self._within(rows, request, "change")

    def get_object(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        row = super().get_object(request, *args, **kwargs)
        if row is not None:
            focus(request.user, topic_of(row))
        elif args and (pk := str(args[0])).isdecimal() and len(pk) < 19:
            # In a topic of theirs, they are told what they lack, and not that there is no such row.
            for hidden in permitted(self.model.objects.filter(pk=pk), request.user):
                require(request.user, *self._needs("view"), topic=topic_of(hidden))
        return row

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """A bulk deletion asks for each row, with no topic in focus."""
        here = obj is None or request.user.has_perms(self._needs("delete"), topic_of(obj))
        return here and super().has_delete_permission(request, obj)

    def response_action(
        self, request: HttpRequest, queryset: QuerySet[Any], *args: Any, **kwargs: Any
    ) -> Any:
        chosen = queryset
        if request.POST.get("select_across") != "1":
            ids = [pk for pk in request.POST.getlist("_selected_action") if pk.isdecimal()]
            chosen = queryset.filter(pk__in=ids)
        verb = "delete" if "delete_selected" in request.POST.getlist("action") else "change"
        if barred := first_barred(chosen, request.user, *self._needs(verb)):
            require(request.user, *self._needs(verb), topic=topic_of(barred))
        return super().response_action(
            request, self._within(queryset, request, verb), *args, **kwargs
        )

    def formfield_for_foreignkey(
        self, db_field: ForeignKey, request: HttpRequest, **kwargs: Any
    ) -> Any:
        related: Any = db_field.related_model
        rows = kwargs.get("queryset", related._default_manager.all())
        if topic := getattr(request.user, "topic_in_focus", None):
            is_topic = isinstance(topic, related)
            kwargs["queryset"] = rows.filter(pk=topic.pk) if is_topic else rows.filter(topic=topic)
        else:
            kwargs["queryset"] = self._within(rows, request, "add")
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def lookup_allowed(self, lookup: str, value: Any, request: Any = None) -> bool:
        """Django allows any column, whose hidden value could then be read letter by letter."""
        offered = [entry[0] if isinstance(entry, tuple) else entry for entry in self.list_filter]
        field = re.sub(r"__(id__exact|exact|isnull|isempty)$", "", lookup)
        return field in offered or lookup in self.linked_lookups

    def get_list_filter(self, request: HttpRequest) -> Any:
        return [
            (entry, TopicFilter) if entry in _TOPIC_FILTERS else entry
            for entry in super().get_list_filter(request)
        ]

    def _needs(self, verb: str) -> list[str]:
        return [
            f"{self.opts.app_label}.{get_permission_codename(verb, self.opts)}",
            *self.also_needs,
        ]

    def _within(self, rows: QuerySet[Any], request: HttpRequest, verb: str) -> QuerySet[Any]:
        return permitted(rows, request.user, *self._needs(verb))


class TopicFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> Any:
        topics = permitted(field.related_model.objects.all(), request.user)
        return [(topic.pk, str(topic)) for topic in topics]

    def has_output(self) -> bool:
        # Django drops a filter that has one choice, and with it the filter in the address.
        return True
