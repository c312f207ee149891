"""Participants and their judgments."""

from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access.scope import permitted
from annotation.allocation.locks import require_allocated
from annotation.models import Judgment, Kpi, Pair, Participant, Preference, Study
from annotation.models.counting import LEFT_CHOSEN, JudgmentQuerySet
from annotation.studies import participants
from cnstudy.api.base import TopicViewSet
from cnstudy.api.material import ReasonSerializer

# An export's columns, and where each is found.
COLUMNS = {
    "study": "assignment__participant__study__slug",
    "annotator": "assignment__participant__pseudonym",
    "claim": "assignment__pair__claim__key",
    "left": "assignment__left__key",
    "right": "assignment__right__key",
    "kpi_slug": "kpi__slug",
    "chosen_key": "chosen__key",
    "pair_type": "assignment__pair__pair_type",
    "gold": "assignment__pair__gold__key",
    "note": "assignment__pair__note",
    "excluded": "assignment__participant__excluded",
    "rehearsal": "assignment__participant__study__rehearsal",
    "simulated": "assignment__participant__study__simulated",
    "background": "assignment__participant__background",
}


class ParticipantSerializer(serializers.ModelSerializer):
    """No link, Prolific id or background answer."""

    study = serializers.CharField(source="study.slug")
    annotator = serializers.CharField(source="pseudonym")
    pseudonym = serializers.CharField(source="full_pseudonym", help_text="The same in all studies.")
    simulated = serializers.BooleanField(source="study.simulated", help_text="Not a person.")
    condition = serializers.CharField(
        source="allotment.arm.name",
        allow_null=True,
        read_only=True,
        help_text="In an experiment, once they are assigned. It outlasts a withdrawal.",
    )

    class Meta:
        model = Participant
        fields = [
            "id",
            "study",
            "annotator",
            "pseudonym",
            "consented_at",
            "active_at",
            "withdrawn_at",
            "screened_out_at",
            "revoked_at",
            "replaced_at",
            "excluded",
            "exclusion_reason",
            "simulated",
            "condition",
        ]


class WarnedParticipantSerializer(ParticipantSerializer):
    warnings = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta(ParticipantSerializer.Meta):
        fields = [*ParticipantSerializer.Meta.fields, "warnings"]


class WithBackground(serializers.Serializer):
    background = serializers.DictField(
        required=False, help_text="Their background answers, only with `background=true`."
    )

    def to_representation(self, instance: Any) -> Any:
        row = super().to_representation(instance)
        if self.context["request"].query_params.get("background") != "true":
            del row["background"]
        return row


class JudgmentSerializer(WithBackground):
    id = serializers.IntegerField()
    study = serializers.CharField()
    annotator = serializers.CharField()
    claim = serializers.CharField()
    left = serializers.CharField(help_text="The id of the text shown on the left.")
    right = serializers.CharField()
    kpi = serializers.CharField(source="kpi_slug")
    left_chosen = serializers.SerializerMethodField(help_text="True or false, or 0.5 for a tie.")
    chosen = serializers.SerializerMethodField(help_text="The chosen text's id. Empty for a tie.")
    pair_type = serializers.CharField(help_text="Reports leave out `check` and `repeat`.")
    gold = serializers.CharField(allow_null=True)
    note = serializers.CharField(allow_blank=True)
    excluded = serializers.BooleanField(help_text="Reports leave these out.")
    seconds = serializers.FloatField(allow_null=True)
    submitted_at = serializers.DateTimeField(allow_null=True)
    rehearsal = serializers.BooleanField(help_text="The study has placeholder texts.")
    simulated = serializers.BooleanField(help_text="A program made it, and not a person.")

    @extend_schema_field({"oneOf": [{"type": "boolean"}, {"type": "number", "enum": [0.5]}]})
    def get_left_chosen(self, judgment: Judgment) -> bool | float:
        preference = vars(judgment)["preference"]
        share = LEFT_CHOSEN[preference]
        return share if preference == Preference.TIE else bool(share)

    def get_chosen(self, judgment: Judgment) -> str:
        return vars(judgment)["chosen_key"] or ""


class FlagFilter(filters.TypedChoiceFilter):
    """The library's own would ignore a value that it cannot read."""

    def __init__(self, *args: Any) -> None:
        super().__init__(
            *args, choices=[("true", "true"), ("false", "false")], coerce="true".__eq__
        )


@extend_schema_field(bool)
class BackgroundFilter(FlagFilter):
    """It chooses what `WithBackground` shows, and leaves out no row."""

    def filter(self, qs: Any, value: Any) -> Any:
        return qs


class ParticipantFilter(filters.FilterSet):
    study = filters.CharFilter("study__slug")
    excluded = FlagFilter()


class JudgmentFilter(filters.FilterSet):
    study = filters.CharFilter(COLUMNS["study"])
    annotator = filters.CharFilter(COLUMNS["annotator"])
    claim = filters.CharFilter(COLUMNS["claim"])
    kpi = filters.CharFilter(method="on_kpi")
    pair_type = filters.ChoiceFilter(COLUMNS["pair_type"], choices=Pair.Type.choices)
    excluded = FlagFilter(COLUMNS["excluded"])
    since = filters.IsoDateTimeFilter(method="submitted_since")
    background = BackgroundFilter()

    def on_kpi(self, rows: QuerySet[Judgment], _: str, slug: str) -> Any:
        """The sum keeps SQLite off the KPI's index, which a third of all rows share."""
        return rows.alias(asked=F("kpi") + 0).filter(
            asked__in=Kpi.objects.filter(slug=slug).values("pk")
        )

    def submitted_since(self, rows: QuerySet[Judgment], _: str, moment: datetime) -> Any:
        """As a subquery it reads the table in order, where the joins would jump about in it."""
        return rows.filter(pk__in=Judgment.objects.filter(submitted_at__gte=moment).values("pk"))


class ParticipantsViewSet(TopicViewSet):
    queryset = Participant.objects.select_related("study__topic", "allotment__arm")
    serializer_class = ParticipantSerializer
    filterset_class = ParticipantFilter
    permission = "annotation.{}_study"

    def get_queryset(self) -> QuerySet[Any]:
        """A study that is being allocated has only some of its places, so none is listed."""
        busy = permitted(Study.objects.exclude(allocating={}), self.request.user)
        for study in busy:
            if study.slug == self.request.query_params.get("study"):
                require_allocated(study)
        return super().get_queryset().exclude(study__in=[study.pk for study in busy])

    @extend_schema(request=ReasonSerializer)
    @action(["post"], detail=True)
    def exclude(self, request: Request, pk: str) -> Response:
        participants.exclude(self.to_change(), self.given(ReasonSerializer)["reason"])
        return self.retrieve(request)

    @extend_schema(request=None, responses=WarnedParticipantSerializer)
    @action(["get", "post"], detail=True)
    def include(self, request: Request, pk: str) -> Response:
        """`warnings` say if it doubles pairs that were passed on. GET gives them beforehand."""
        person = self.to_change()
        warnings = list(filter(None, [participants.inclusion_warning(person)]))
        if request.method == "POST":
            participants.include(person)
        return Response(self.retrieve(request).data | {"warnings": warnings})


class JudgmentsViewSet(TopicViewSet):
    """People's choices, which the API can never write. An undo replaces rows with new ones."""

    queryset = Judgment.objects.all()
    serializer_class = JudgmentSerializer
    filterset_class = JudgmentFilter
    permission = "annotation.{}_study"

    def get_queryset(self) -> QuerySet[Any]:
        rows: Any = super().get_queryset()
        return rows if self.action == "list" else _with_columns(rows)

    def paginate_queryset(self, queryset: Any) -> Any:
        """Ids first, so that only the page's rows are joined to their columns."""
        ids = [row["pk"] for row in super().paginate_queryset(queryset.values("pk")) or ()]
        return list(_with_columns(Judgment.objects.filter(pk__in=ids)).order_by("pk"))


def _with_columns(rows: JudgmentQuerySet) -> QuerySet[Judgment]:
    return rows.with_preference().annotate(**{name: F(path) for name, path in COLUMNS.items()})
