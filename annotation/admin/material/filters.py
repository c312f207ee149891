"""The filters of the list of texts. They offer only what the researcher's own texts have."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from annotation.models import CounterNarrative

UNWORDED = "Known by its id alone"


def _offered(request: HttpRequest, model_admin: Any) -> QuerySet[CounterNarrative]:
    """The texts that they may see, in the topic that the list is limited to."""
    texts = model_admin.get_queryset(request).order_by()
    topic = request.GET.get("claim__topic__id__exact", "")
    return texts.filter(claim__topic=topic) if topic.isdecimal() and len(topic) < 19 else texts


class LabelFilter(admin.RelatedFieldListFilter):
    """By technique or style. Topics have lists of their own, often with the same names."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> Any:
        used = _offered(request, model_admin).values(field.name)
        labels = field.related_model.objects.filter(pk__in=used).select_related("topic")
        labels = labels.order_by("topic__name", "topic", "pk")
        several = len({label.topic_id for label in labels}) > 1
        return [(each.pk, f"{each.topic}: {each}" if several else str(each)) for each in labels]

    def has_output(self) -> bool:
        # Django drops a filter that has no choices, and with it the filter in the address.
        return bool(self.lookup_choices or self.used_parameters)


class ConditionFilter(admin.SimpleListFilter):
    title = parameter_name = "condition"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        texts = _offered(request, model_admin).exclude(condition="").order_by("condition")
        return [(name, name) for name in texts.values_list("condition", flat=True).distinct()]

    def has_output(self) -> bool:
        return bool(self.lookup_choices or self.used_parameters)

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset if self.value() is None else queryset.filter(condition=self.value())


class StatusFilter(admin.SimpleListFilter):
    title, parameter_name = "status", "status__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        return [*CounterNarrative.Status.choices, ("unworded", UNWORDED)]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        if self.value() == "unworded":
            return queryset.filter(text="")
        return queryset if self.value() is None else queryset.worded().filter(status=self.value())
