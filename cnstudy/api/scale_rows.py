"""The responses of experiments and the ratings of rating studies, which the API can never write."""

from typing import Any, ClassVar

from django.db.models import F, QuerySet
from django_filters import rest_framework as filters
from rest_framework import serializers

from annotation.models import Rating, Response
from cnstudy.api.base import TopicViewSet
from cnstudy.api.judgments import BackgroundFilter, FlagFilter, WithBackground

# Where each column of an export is found. Some go by another name, which the model leaves free.
_SHARED = {
    "study": "participant__study__slug",
    "person": "participant__pseudonym",
    "text_key": "text__key",
    "scale_slug": "scale__slug",
    "scale_min": "scale__lowest",
    "scale_max": "scale__highest",
    "aim": "scale__aim",
    "excluded": "participant__excluded",
    "rehearsal": "participant__study__rehearsal",
    "simulated": "participant__study__simulated",
    "background": "participant__background",
}
_OF_RESPONSE = _SHARED | {
    "claim_key": "claim__key",
    "condition": "participant__allotment__arm__name",
}
_OF_RATING = _SHARED | {"claim_key": "text__claim__key", "condition": "text__condition"}


class ScaleRowSerializer(WithBackground):
    id = serializers.IntegerField()
    study = serializers.CharField()
    claim = serializers.CharField(source="claim_key")
    condition = serializers.CharField(allow_blank=True)
    scale_min = serializers.IntegerField(allow_null=True)
    scale_max = serializers.IntegerField(allow_null=True)
    aim = serializers.CharField(
        allow_blank=True, help_text="The way that is good: lower or higher."
    )
    excluded = serializers.BooleanField()
    seconds = serializers.FloatField(allow_null=True)
    submitted_at = serializers.DateTimeField(allow_null=True)
    rehearsal = serializers.BooleanField(help_text="The study has placeholder texts.")
    simulated = serializers.BooleanField(help_text="A program made it, and not a person.")


class ScaleResponseSerializer(ScaleRowSerializer):
    participant = serializers.CharField(source="person")
    text = serializers.CharField(
        source="text_key", allow_null=True, help_text="The control has none."
    )
    measure = serializers.CharField(source="scale_slug")
    before = serializers.FloatField(allow_null=True)
    after = serializers.FloatField(allow_null=True, help_text="Null for a drop-out.")
    covariates = serializers.DictField(help_text="From an imported file. A gap has no entry.")


class RatingSerializer(ScaleRowSerializer):
    annotator = serializers.CharField(source="person")
    text = serializers.CharField(source="text_key")
    kpi = serializers.CharField(source="scale_slug")
    rating = serializers.FloatField(source="value")


class ScaleRowFilter(filters.FilterSet):
    study = filters.CharFilter("study")
    claim = filters.CharFilter("claim_key")
    condition = filters.CharFilter("condition")
    excluded = FlagFilter("participant__excluded")
    since = filters.IsoDateTimeFilter("submitted_at", "gte")
    background = BackgroundFilter()


class ResponseFilter(ScaleRowFilter):
    participant = filters.CharFilter("person")
    measure = filters.CharFilter("scale_slug")


class RatingFilter(ScaleRowFilter):
    annotator = filters.CharFilter("person")
    kpi = filters.CharFilter("scale_slug")


class ScaleRowsViewSet(TopicViewSet):
    permission = "annotation.{}_study"
    columns: ClassVar[dict[str, str]]

    def get_queryset(self) -> QuerySet[Any]:
        named = {name: F(path) for name, path in self.columns.items()}
        return super().get_queryset().annotate(**named)


class ResponsesViewSet(ScaleRowsViewSet):
    """With drop-outs. Whoever withdrew has no row here, and their condition in `participants/`."""

    queryset = Response.objects.all()
    serializer_class = ScaleResponseSerializer
    filterset_class = ResponseFilter
    columns = _OF_RESPONSE


class RatingsViewSet(ScaleRowsViewSet):
    """One row an annotator, text and KPI. Reports leave out those marked `excluded`."""

    queryset = Rating.objects.all()
    serializer_class = RatingSerializer
    filterset_class = RatingFilter
    columns = _OF_RATING
