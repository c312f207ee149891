"""Studies and their reports."""

from typing import Any

from django.db.models import Prefetch
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.allocation.locks import require_allocated
from annotation.errors import InputError
from annotation.models import Question, Study
from annotation.reports.kept_files.studies import current_json
from annotation.studies import life_cycle
from annotation.studies.allocating.marks import see_allocated
from annotation.studies.invites import links_to_send
from annotation.studies.opening import open_and_warn, opening_of
from annotation.studies.redrafting import copy_study, redesign, settings_warnings
from annotation.studies.scales.scripted import save_named
from annotation.studies.scales.warnings import draft_warnings
from cnstudy.api.base import TopicViewSet
from cnstudy.api.studies import scales
from cnstudy.api.studies.serializers import (
    CodesSerializer,
    CopySerializer,
    DesignSerializer,
    LinksSerializer,
    SettingsSerializer,
    StudySerializer,
    WarnedStudySerializer,
)


class StudyFilter(filters.FilterSet):
    topic = filters.CharFilter("topic__slug")
    status = filters.ChoiceFilter(choices=Study.Status.choices)
    kind = filters.ChoiceFilter(choices=Study.Kind.choices)


class StudiesViewSet(TopicViewSet):
    queryset = Study.objects.select_related("topic").prefetch_related(
        "claims", Prefetch("questions", Question.objects.select_related("kpi"))
    )
    serializer_class = StudySerializer
    filterset_class = StudyFilter
    permission = "annotation.{}_study"
    parameters = {"report": ["sections"]}
    lookup_field = "slug"
    lookup_value_regex = "[-a-zA-Z0-9_]+"

    def create(self, request: Request) -> Response:
        """Draft a study of the kind that `compares` names. An experiment or a rating study comes
        with `warnings`. Any other is allocated at once."""
        fields = self.given(StudySerializer)
        topic = fields["topic"]
        self.require(topic, "annotation.add_study")
        claims = _chosen(topic.claims, "key", fields.pop("claim_keys", None))
        if fields.get("compares") in Study.ON_SCALES:
            given = scales.named(fields, claims)
            study = _with_fields(scales.unsaved(fields), fields | _names(fields))
            warnings = save_named(study, given) + draft_warnings(study)
            return Response(self.get_serializer(study).data | {"warnings": warnings}, 201)
        scales.require_none(fields)
        kpis = _chosen(topic.kpis, "slug", fields.pop("kpi_slugs", None))
        of_systems = fields.pop("compare_conditions", False) or (
            fields.get("compares") == Study.Compares.SYSTEMS and not fields.get("pairs_per_claim")
        )
        judges = fields.pop("judges_per_pair", None) if of_systems else None
        if judges and fields.get("allocation") not in (None, Study.Allocation.SHARED):
            raise InputError("judges_per_pair needs a shared allocation. Leave allocation out.")
        study = _with_fields(Study(), fields | _names(fields))
        if of_systems:
            study.compare_systems(study.conditions, judges)
        life_cycle.save_design(
            study,
            claims or life_cycle.default_claims(study),
            kpis or list(topic.kpis.all()),
            see_allocated,
        )
        return Response(self.get_serializer(study).data, 201)

    @extend_schema(request=SettingsSerializer, responses=WarnedStudySerializer)
    def partial_update(self, request: Request, slug: str) -> Response:
        """Change settings, also after opening. Changed consent is then a new version."""
        study = _with_fields(self.to_change(), self.given(SettingsSerializer, partial=True))
        life_cycle.save_settings(study)
        return Response(self.retrieve(request).data | {"warnings": settings_warnings(study)})

    @extend_schema(responses=CodesSerializer)
    @action(["get"], detail=True)
    def codes(self, request: Request, slug: str) -> Response:
        """The completion and screen-out codes. They earn payment, so a viewer is refused."""
        return Response(CodesSerializer(self.to_change()).data)

    @extend_schema(request=DesignSerializer)
    @action(["post"], detail=True)
    def design(self, request: Request, slug: str) -> Response:
        """Change the design of a draft of any kind. What is left out stays."""
        redesign(
            self.to_change(), finish=see_allocated, **self.given(DesignSerializer, partial=True)
        )
        return self.retrieve(request)

    @extend_schema(request=None, responses=WarnedStudySerializer)
    @action(["post"], detail=True)
    def open(self, request: Request, slug: str) -> Response:
        """It asks nothing first. `warnings` are those that the admin shows before opening."""
        warnings = open_and_warn(self.to_change(), see_allocated)
        return Response(self.retrieve(request).data | {"warnings": warnings})

    @extend_schema(request=CopySerializer, responses={201: WarnedStudySerializer})
    @action(["post"], detail=True)
    def copy(self, request: Request, slug: str) -> Response:
        """A draft with the same settings and a new seed. `warnings` say if it cannot open."""
        study = self.get_object()
        self.require(study.topic, "annotation.add_study")
        copy = copy_study(study, finish=see_allocated, **_names(self.given(CopySerializer)))
        warnings = list(filter(None, [opening_of(copy).obstacle]))
        return Response(self.get_serializer(copy).data | {"warnings": warnings}, 201)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def pause(self, request: Request, slug: str) -> Response:
        life_cycle.pause_study(self.to_change())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def close(self, request: Request, slug: str) -> Response:
        life_cycle.close_study(self.to_change())
        return self.retrieve(request)

    @extend_schema(responses=LinksSerializer)
    @action(["get"], detail=True)
    def links(self, request: Request, slug: str) -> Response:
        """The links to send to annotators. They are credentials, so a viewer is refused."""
        require_allocated(study := self.to_change())
        return Response(
            {"links": [] if study.kind == Study.Kind.IMPORTED else links_to_send(study)}
        )

    @extend_schema(
        parameters=[
            OpenApiParameter("sections", str, description="Split by commas. Default: all.")
        ],
        responses=OpenApiTypes.OBJECT,
    )
    @action(["get"], detail=True)
    def report(self, request: Request, slug: str) -> Response:
        """The JSON of `cnstudy report`. The first request after new data waits for it."""
        study, named = self.get_object(), request.query_params.get("sections")
        require_allocated(study)
        sections = [name.strip() for name in named.split(",")] if named else None
        return Response(current_json(study, sections))


def _with_fields(study: Study, fields: dict[str, Any]) -> Study:
    phrases = fields.pop("own_phrases", None)
    for name, value in fields.items():
        setattr(study, name, value)
    # Last, since they are checked by the study's language.
    if phrases is not None:
        study.set_phrases(phrases)
    return study


def _names(fields: dict[str, Any]) -> dict[str, str]:
    """Either follows from the other."""
    if not (name := fields.get("name") or fields.get("slug")):
        raise InputError("Give the study a name or a slug.")
    return {"name": name, "slug": fields.get("slug") or life_cycle.unused_slug(name)}


def _chosen(rows: Any, field: str, names: list[str] | None) -> list[Any]:
    known = {getattr(row, field): row for row in rows.all()}
    if names == []:
        raise InputError(
            f"Name at least one {rows.model._meta.verbose_name}, or leave the list out."
        )
    for name in set(names or ()) - known.keys():
        raise InputError(f"The topic has no {rows.model._meta.verbose_name} {name!r}.")
    return [known[name] for name in dict.fromkeys(names or ())]
