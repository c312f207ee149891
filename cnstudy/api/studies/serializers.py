"""A study as JSON."""

from typing import Any

from rest_framework import serializers

from annotation.limits import limit_of
from annotation.models import Study, Topic
from annotation.models.studies import MAX_ANNOTATORS
from annotation.studies import life_cycle
from annotation.studies.redrafting import REDESIGNED
from cnstudy.api.base import Named, Strict
from cnstudy.api.studies import scales

STATE = ["kind", "status", "rehearsal", "simulated", "created_at", "opened_at"]
# A viewer who read one could claim payment.
CODES = ["completion_code", "screen_out_code"]
REWARDS = {
    name: {"error_messages": limit_of(Study, name).digit_errors}
    for name in ("reward", "screen_out_reward")
}


class SettingsSerializer(Strict, serializers.ModelSerializer):
    phrases = serializers.DictField(
        source="own_phrases",
        required=False,
        help_text="All the study's own wording of the annotator's pages, by key. Each is a text, "
        "or a text for each plural form.",
    )

    class Meta:
        model = Study
        fields = [*life_cycle.SETTINGS, "phrases"]
        extra_kwargs = REWARDS


class StudySerializer(scales.ScaleFields, SettingsSerializer):
    topic = Named(slug_field="slug", queryset=Topic.objects.all())
    claims = serializers.ListField(
        child=serializers.CharField(),
        source="claim_keys",
        required=False,
        help_text="Their keys. By default, all that have approved texts.",
    )
    kpis = serializers.ListField(
        child=serializers.CharField(),
        source="kpi_slugs",
        required=False,
        help_text="Their slugs. By default, all. An experiment also has belief, its default.",
    )
    conditions = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="The systems, the arms, or those whose texts are rated. By default, all.",
    )
    compare_conditions = serializers.BooleanField(
        required=False,
        write_only=True,
        help_text="Every two conditions meet on every claim. Needs no pairs_per_claim.",
    )
    judges_per_pair = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_ANNOTATORS,
        help_text="With a shared allocation (default: 2), or compare_conditions (default: 1).",
    )

    allocating = serializers.BooleanField(
        source="is_allocating",
        read_only=True,
        help_text="A large draft's pairs are being saved. Until then its links and report wait.",
    )

    class Meta:
        model = Study
        fields = [
            "slug",
            "compare_conditions",
            "topic",
            "claims",
            "kpis",
            *STATE,
            "allocating",
            *life_cycle.DESIGN,
            *life_cycle.SCALE_DESIGN,
            *scales.FIELDS,
            *SettingsSerializer.Meta.fields,
        ]
        read_only_fields = STATE
        extra_kwargs = {
            "name": {"required": False},
            "slug": {"required": False},
            **{name: {"write_only": True} for name in CODES},
            **REWARDS,
        }

    def to_representation(self, study: Any) -> Any:
        study.is_allocating = bool(study.allocating)
        study.claim_keys = [claim.key for claim in study.claims.all()]
        study.kpi_slugs = [question.kpi.slug for question in study.questions.all()]
        return scales.of_its_kind(study, super().to_representation(study))


class CodesSerializer(serializers.ModelSerializer):
    class Meta:
        model = Study
        fields = CODES


class DesignSerializer(Strict, serializers.ModelSerializer):
    judges_per_pair = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_ANNOTATORS,
        help_text="1 is disjoint, and more shared.",
    )

    class Meta:
        model = Study
        fields = REDESIGNED


class WarnedStudySerializer(StudySerializer):
    warnings = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta(StudySerializer.Meta):
        fields = [*StudySerializer.Meta.fields, "warnings"]


class CopySerializer(Strict, serializers.ModelSerializer):
    class Meta:
        model = Study
        fields = ["name", "slug"]
        extra_kwargs = {name: {"required": False} for name in fields}


class LinksSerializer(serializers.Serializer):
    links = serializers.ListField(child=serializers.CharField())
