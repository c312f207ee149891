"""What the API's studies have only as experiments or rating studies."""

from typing import Any

from rest_framework import serializers

from annotation.errors import InputError
from annotation.limits import ID
from annotation.models import Claim, CounterNarrative, Scale, Study
from annotation.models.studies.scale_faults import foreign_fields
from annotation.studies.life_cycle.scale_rules import MAX_SCALES, MAX_TEXTS
from annotation.studies.scales.drafting import new_experiment, new_rating_study
from annotation.studies.scales.scripted import SCALE_FIELDS, Named, described
from annotation.studies.scales.typed import EXAMPLE

FIELDS = ["arms", "texts", "scales", "own_scales", "labelled"]


class ScaleSerializer(serializers.ModelSerializer):
    class Meta:
        model = Scale
        fields = SCALE_FIELDS


class ScaleFields(serializers.Serializer):
    """A study has no attributes of these sources. `of_its_kind` fills in those that are read."""

    arms = serializers.DictField(
        child=serializers.ListField(
            child=serializers.IntegerField(**ID.bounds), max_length=MAX_TEXTS
        ),
        source="arm_texts",
        required=False,
        help_text="An experiment's arms by name, each with the ids of its texts. They are added to "
        "those of `conditions`, and the control to both.",
    )
    texts = serializers.ListField(
        child=serializers.IntegerField(),
        source="text_ids",
        read_only=True,
        help_text="The ids of those that an experiment or a rating study shows.",
    )
    scales = ScaleSerializer(source="shown_scales", many=True, read_only=True)
    own_scales = serializers.ListField(
        child=serializers.CharField(),
        max_length=MAX_SCALES,
        required=False,
        write_only=True,
        help_text=f"Each like: {EXAMPLE}",
    )
    labelled = serializers.BooleanField(
        required=False,
        write_only=True,
        help_text="An experiment's ratings have five labelled points, in place of 0 to 100.",
    )


def of_its_kind(study: Study, shown: dict[str, Any]) -> dict[str, Any]:
    """Its JSON without the settings of other kinds, and with what only its own has."""
    foreign, own = foreign_fields(study), described(study)
    if own:
        own["kpis"] = [scale["slug"] for scale in own["scales"]]
    return {name: value for name, value in shown.items() if name not in foreign} | own


def unsaved(fields: dict[str, Any]) -> Study:
    """With the defaults of its question."""
    new = new_experiment if fields["compares"] == Study.Compares.BELIEF else new_rating_study
    sizes = {name: fields[name] for name in ["annotator_count"] if name in fields}
    return new(fields["topic"], enrolment=Study.Enrolment.INVITED, **sizes)


def named(fields: dict[str, Any], claims: list[Claim]) -> Named:
    """It takes them out of `fields`."""
    if fields.pop("compare_conditions", False):
        raise InputError("compare_conditions is for a study of pairs. Leave it out.")
    if fields["compares"] == Study.Compares.RATINGS and {"arm_texts", "labelled"} & {*fields}:
        raise InputError("arms and labelled are for an experiment. Leave them out.")
    ids = fields.pop("arm_texts", {})
    texts = CounterNarrative.objects.filter(claim__topic=fields["topic"]).in_bulk(
        {pk for own in ids.values() for pk in own}
    )
    if unknown := [pk for own in ids.values() for pk in own if pk not in texts]:
        raise InputError(f"The topic has no text with the id {unknown[0]}.")
    return Named(
        claims,
        fields.pop("conditions", ()),
        {name: [texts[pk] for pk in own] for name, own in ids.items()},
        fields.pop("kpi_slugs", ()),
        fields.pop("own_scales", ()),
        fields.pop("labelled", False),
    )


def require_none(fields: dict[str, Any]) -> None:
    if {"arm_texts", "own_scales", "labelled"} & {*fields}:
        raise InputError(
            "arms, own_scales and labelled need compares to be belief or ratings. Leave them out."
        )
