"""Topics, claims and texts."""

from typing import Any

from django.db import transaction
from django.db.models import Max, Model
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import exceptions, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access.members import make_founder
from annotation.access.rights import why_not
from annotation.allocation.material import replies
from annotation.defaults import add_default_kpis
from annotation.errors import InputError, validate
from annotation.languages.names import tag_for
from annotation.models import Claim, CounterNarrative, Kpi, Technique, Topic
from annotation.models.labels import relabellings
from annotation.models.topics import LANGUAGE
from annotation.naming import first_unused, short_form, unused_keys
from annotation.studies.changes import withdraw_text
from annotation.studies.review import review_texts
from annotation.tables.cells import CONTROL, WHOLE_AS_DECIMAL
from annotation.tables.limits import MAX_CELL_LENGTH
from cnstudy.api.base import IdFilter, Named, Strict, TopicViewSet

Status = CounterNarrative.Status


class KpiSerializer(serializers.ModelSerializer):
    class Meta:
        model = Kpi
        fields = ["id", "slug", "name", "question"]


class CategorySerializer(serializers.ModelSerializer):
    class Meta:
        model = Technique
        fields = ["id", "key", "name"]


class LanguageField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        return tag_for(super().to_internal_value(data))


class TopicSerializer(Strict, serializers.ModelSerializer):
    kpis = KpiSerializer(many=True, read_only=True)
    techniques = CategorySerializer(many=True, read_only=True)
    styles = CategorySerializer(many=True, read_only=True)
    language = LanguageField(
        required=False,
        allow_blank=True,
        max_length=35,
        validators=[LANGUAGE],
        help_text="A name such as Hebrew, or a tag such as pt-BR. It is stored as a tag.",
    )

    class Meta:
        model = Topic
        fields = [
            "slug",
            "name",
            "description",
            "stance",
            "max_words",
            "language",
            "claim_kind",
            "allow_hashtags",
            "evaluators_know_stance",
            "kpis",
            "techniques",
            "styles",
        ]
        extra_kwargs = {
            "max_words": {"max_value": 32_767},
            "slug": {"required": False, "help_text": "By default, made from the name."},
        }


class ClaimSerializer(Strict, serializers.ModelSerializer):
    topic = Named(slug_field="slug", queryset=Topic.objects.all())
    text = serializers.CharField(max_length=MAX_CELL_LENGTH)
    theme: Any = serializers.SlugRelatedField(slug_field="key", read_only=True, allow_null=True)

    class Meta:
        model = Claim
        fields = ["id", "topic", "key", "text", "theme", "claim_set", "correction"]
        extra_kwargs = {"key": {"required": False, "help_text": "By default, the next number."}}
        validators: list[Any] = []


class TextSerializer(Strict, serializers.ModelSerializer):
    claim = Named(slug_field="id", queryset=Claim.objects.all())
    text = serializers.CharField(max_length=MAX_CELL_LENGTH)
    technique = serializers.CharField(source="technique.key", required=False, allow_null=True)
    style: Any = serializers.CharField(source="style.key", required=False, allow_null=True)

    class Meta:
        model = CounterNarrative
        fields = [
            "id",
            "claim",
            "key",
            "text",
            "technique",
            "style",
            "condition",
            "origin",
            "status",
        ]
        read_only_fields = ["origin", "status"]
        extra_kwargs = ClaimSerializer.Meta.extra_kwargs
        validators: list[Any] = []


class Warned(serializers.Serializer):
    warnings = serializers.ListField(
        child=serializers.CharField(),
        read_only=True,
        help_text="The studies and runs whose reports a new id or label has changed.",
    )


class ChangedClaimSerializer(Warned, ClaimSerializer):
    class Meta(ClaimSerializer.Meta):
        fields = [*ClaimSerializer.Meta.fields, "warnings"]


class ChangedTextSerializer(Warned, TextSerializer):
    class Meta(TextSerializer.Meta):
        fields = [*TextSerializer.Meta.fields, "warnings"]


class ReviewSerializer(Strict):
    status = serializers.ChoiceField(Status.choices)


class ReasonSerializer(Strict):
    reason = serializers.CharField(help_text="Reports show it.")


class ClaimFilter(filters.FilterSet):
    topic = filters.CharFilter("topic__slug")
    key = filters.CharFilter()
    claim_set = filters.ChoiceFilter(choices=Claim.Set.choices)


class TextFilter(filters.FilterSet):
    topic = filters.CharFilter("claim__topic__slug")
    claim = IdFilter("claim_id")
    status = filters.ChoiceFilter(choices=Status.choices)
    origin = filters.ChoiceFilter(choices=CounterNarrative.Origin.choices)
    condition = filters.CharFilter()


class EditableViewSet(TopicViewSet):
    @transaction.atomic
    def partial_update(self, request: Request, **lookup: Any) -> Response:
        found = self.to_change()
        # Read again under its lock: saving a row as it was would undo a deletion or a withdrawal.
        list(type(found)._base_manager.select_for_update(no_key=True).filter(pk=found.pk))
        row = self.to_change()
        changes = self.given(self.get_serializer_class(), instance=row, partial=True)
        for name in ("topic", "claim"):
            if name in changes and changes[name] != getattr(row, name):
                raise InputError(f"This stays in the {name} that it was made in.")
        return self.saved(row, changes)

    def saved(self, row: Model, fields: dict[str, Any]) -> Response:
        status = 200 if row.pk else 201
        key = fields.get("key", "")
        if CONTROL.search(key) or WHOLE_AS_DECIMAL.fullmatch(key):
            raise InputError(f"The id {key!r} would not come back from a file as it is.")
        for name, value in fields.items():
            setattr(row, name, value)
        validate(row)
        # A script cannot be asked, so the change goes ahead and the reply warns of it.
        warns = row.pk and isinstance(row, Claim | CounterNarrative)
        warned = {"warnings": list(map(str, relabellings(row)))} if warns else {}
        if isinstance(row, CounterNarrative):
            row.note_author(self.request.user.pk)
        row.save()
        return Response({**self.get_serializer(row).data, **warned}, status)


class TopicsViewSet(EditableViewSet):
    queryset = Topic.objects.prefetch_related("kpis", "techniques", "styles")
    serializer_class = TopicSerializer
    permission = "annotation.{}_topic"
    lookup_field = "slug"
    lookup_value_regex = "[-a-zA-Z0-9_]+"

    @transaction.atomic
    def create(self, request: Request) -> Response:
        """The topic gets the default KPIs, and you become its owner."""
        if reason := why_not(request.user, "annotation.add_topic"):
            raise exceptions.PermissionDenied(reason)
        fields = self.given(TopicSerializer)
        taken = set(Topic.objects.values_list("slug", flat=True))
        slug = first_unused(short_form(fields["name"]) or "topic", taken)
        topic = Topic.objects.create(**{"slug": slug} | fields)
        add_default_kpis(topic)
        make_founder(request.user, topic)
        return Response(self.get_serializer(topic).data, 201)


@extend_schema_view(partial_update=extend_schema(responses=ChangedClaimSerializer))
class ClaimsViewSet(EditableViewSet):
    queryset = Claim.objects.select_related("topic", "theme")
    serializer_class = ClaimSerializer
    filterset_class = ClaimFilter
    permission = "annotation.{}_claim"

    @transaction.atomic
    def create(self, request: Request) -> Response:
        fields = self.given(ClaimSerializer)
        self.require(fields["topic"], "annotation.add_claim")
        keys = unused_keys(fields["topic"].claims.values_list("key", flat=True))
        return self.saved(Claim(key=next(keys)), fields)


@extend_schema_view(partial_update=extend_schema(responses=ChangedTextSerializer))
class TextsViewSet(EditableViewSet):
    queryset = replies().select_related("claim__topic", "technique", "style")
    serializer_class = TextSerializer
    filterset_class = TextFilter
    permission = "annotation.{}_counternarrative"

    def create(self, request: Request) -> Response:
        """A text that a researcher supplies counts as approved."""
        fields = self.given(TextSerializer)
        claim = fields["claim"]
        self.require(claim.topic, "annotation.add_counternarrative")
        taken = CounterNarrative.objects.filter(claim__topic=claim.topic)
        # A topic may have a million, so the lock is held only to read those that came since.
        last = CounterNarrative.objects.aggregate(last=Max("pk", default=0))["last"]
        highest = int(next(unused_keys(taken.values_list("key", flat=True)))) - 1
        with transaction.atomic():
            newer = taken.filter(pk__gt=last).values_list("key", flat=True)
            key = next(unused_keys([str(highest), *newer]))
            return self.saved(CounterNarrative(claim=claim, key=key), fields)

    def saved(self, row: Any, fields: dict[str, Any]) -> Response:
        if row.drafted_for_id and fields.keys() & {"text", "condition"}:
            raise InputError(
                f"A model wrote this text for the study “{row.drafted_for}”, "
                "so it is judged as it came."
            )
        for name in fields.keys() & {"technique", "style"}:
            key = fields[name]["key"]
            fields[name] = getattr(row.claim.topic, f"{name}s").filter(key=key or "").first()
            if key and fields[name] is None:
                raise InputError(f"The topic has no {name} with the id {key!r}.")
        return super().saved(row, fields)

    @extend_schema(request=ReviewSerializer)
    @action(["post"], detail=True)
    def review(self, request: Request, pk: str) -> Response:
        """Approve or reject a text that no opened study uses."""
        text = replies().filter(pk=self.to_change().pk)
        review_texts(text, self.given(ReviewSerializer)["status"], request.user.pk)
        return self.retrieve(request)

    @extend_schema(request=ReasonSerializer)
    @action(["post"], detail=True)
    def withdraw(self, request: Request, pk: str) -> Response:
        """Reject a text and take it out of every queue. Its judgments stay."""
        withdraw_text(self.to_change(), self.given(ReasonSerializer)["reason"], request.user.pk)
        return self.retrieve(request)
