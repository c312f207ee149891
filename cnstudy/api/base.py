"""What the API's views share: topics as the limit of everything, and strict input."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from django import forms
from django.db.models import QuerySet
from django.http import Http404
from django_filters import rest_framework as filters
from rest_framework import exceptions, serializers, viewsets
from rest_framework.request import Request

from annotation.access.rights import require
from annotation.access.scope import focus, permitted, topic_of
from annotation.models import Topic

LARGEST_ID = 2**63 - 1


class TopicViewSet(viewsets.ReadOnlyModelViewSet):
    """A row of another topic does not exist, as far as the caller can tell."""

    # The model whose Django permissions apply, with {} for the verb.
    permission: ClassVar[str]
    # The query parameters of actions other than the list.
    parameters: ClassVar[dict[str, list[str]]] = {}
    lookup_value_regex = "[0-9]{1,18}"
    http_method_names = ["get", "head", "post", "patch", "options"]

    def get_queryset(self) -> QuerySet[Any]:
        return permitted(super().get_queryset(), self.request.user, self.permission.format("view"))

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """A misspelt or empty filter would otherwise give every row, and pass for the answer."""
        super().initial(request, *args, **kwargs)
        known = set(self.parameters.get(self.action, ()))
        if self.action == "list":
            filterset = getattr(self, "filterset_class", None)
            known = {"cursor", "page_size", *(filterset.base_filters if filterset else ())}
        for name, values in request.query_params.lists():
            if name not in known:
                advice = f"Use: {', '.join(sorted(known))}." if known else "This takes none."
                raise exceptions.ParseError(f"No filter {name!r}. {advice}")
            if len(values) != 1 or not values[0].strip():
                raise exceptions.ParseError(f"Give {name!r} once, with a value.")
            if name == "page_size" and not re.fullmatch("[1-9][0-9]{0,8}", values[0]):
                raise exceptions.ParseError(
                    "page_size is a whole number from 1 to 999,999,999. A page has at most 1,000."
                )

    def to_change(self) -> Any:
        row = self.get_object()
        self.require(topic_of(row), self.permission.format("change"))
        return row

    def require(self, topic: Topic, *permissions: str) -> None:
        if not permitted(Topic.objects.filter(pk=topic.pk), self.request.user).exists():
            raise Http404
        focus(self.request.user, topic)
        require(self.request.user, *permissions)

    def given(self, serializer: type[serializers.BaseSerializer], **options: Any) -> Any:
        checked = serializer(data=self.request.data, context={"request": self.request}, **options)
        checked.is_valid(raise_exception=True)
        return checked.validated_data


class Strict(serializers.Serializer):
    """Refuses a key that it does not know, so that a slip cannot start the wrong study."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            writable = [name for name, field in self.fields.items() if not field.read_only]
            if unknown := sorted(data.keys() - set(writable)):
                raise serializers.ValidationError(
                    {"detail": [f"No field {unknown[0]!r} can be set. Use: {', '.join(writable)}."]}
                )
        return super().to_internal_value(data)


class Named(serializers.SlugRelatedField):
    """A row of the caller's topics, by name. Others get the message of one that is not there."""

    def get_queryset(self) -> QuerySet[Any]:
        rows: Any = super().get_queryset()
        return permitted(rows, self.context["request"].user)

    def to_internal_value(self, data: Any) -> Any:
        wanted = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)
        field = wanted if self.slug_field == "id" else serializers.CharField()
        return super().to_internal_value(field.run_validation(data))


class IdFilter(filters.NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, min_value=0, max_value=LARGEST_ID, **kwargs)
