"""Launching, following and stopping runs. A launch goes through the admin's own form."""

from typing import Any

from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agents.kinds import KINDS
from agents.models import Run, Stall
from agents.runs import control
from agents.runs.cost.phrases import estimate_in_words
from agents.runs.forms import LaunchForm
from agents.runs.jobs import JOBS
from agents.runs.reports import left_out
from agents.runs.reports.kept import current_json
from agents.runs.starting.start import prepare, preview
from annotation.errors import InputError
from annotation.limits import ID
from annotation.models import Topic
from cnstudy.api.base import Named, Strict, TopicViewSet
from cnstudy.api.launch_options import filled_in


class StallSerializer(serializers.ModelSerializer):
    class Meta:
        model = Stall
        fields = left_out.FIELDS


class RunSerializer(serializers.ModelSerializer):
    topic = serializers.CharField(source="topic.slug")
    study = serializers.CharField(source="study.slug", allow_null=True)
    model = serializers.CharField(source="profile.name", allow_null=True)
    rehearsal = serializers.BooleanField(source="is_rehearsal")
    progress = serializers.SerializerMethodField()
    stalls = StallSerializer(many=True)

    class Meta:
        model = Run
        fields = [
            "id",
            "kind",
            "topic",
            "parent",
            "study",
            "model",
            "status",
            "message",
            "progress",
            "stalls",
            "rehearsal",
            "seed",
            "budget_dollars",
            "budget_calls",
            "created_at",
            "finished_at",
        ]

    def get_progress(self, run: Run) -> dict[str, int]:
        return dict(zip(("done", "total"), JOBS[run.kind].progress(run), strict=True))


class LaunchSerializer(Strict):
    kind = serializers.ChoiceField(list(KINDS))
    topic = Named(slug_field="slug", queryset=Topic.objects.all(), required=False)
    parent: Any = Named(slug_field="id", queryset=Run.objects.all(), required=False)
    options = serializers.DictField(
        required=False,
        help_text=(
            "The fields of the admin's launch form, such as `model`, `claims`, `iterations` and "
            "`budget_dollars`. Rows go by slug, key or name. What is left out has its default."
        ),
    )


class FinishSerializer(Strict):
    up_to = serializers.IntegerField(
        required=False,
        **ID.bounds,
        help_text="The last `id` that you read in `stalls`. If more has stalled, nothing is done.",
    )


class EstimateSerializer(serializers.Serializer):
    calls = serializers.IntegerField()
    dollars = serializers.FloatField(allow_null=True)
    sentences = serializers.ListField(child=serializers.CharField())


class RunFilter(filters.FilterSet):
    topic = filters.CharFilter("topic__slug")
    status = filters.ChoiceFilter(choices=Run.Status.choices)
    kind = filters.CharFilter()


class RunsViewSet(TopicViewSet):
    queryset = Run.objects.select_related("topic", "study", "profile", "parent").prefetch_related(
        "stalls"
    )
    serializer_class = RunSerializer
    filterset_class = RunFilter
    permission = "agents.{}_run"

    @extend_schema(request=LaunchSerializer)
    def create(self, request: Request) -> Response:
        """Start a run. This spends money."""
        form = self._launch_form()
        run = prepare(form.create, form.setup(request.user.pk))()
        control.nudge(run.pk)
        return Response(self.get_serializer(run).data, 201)

    @extend_schema(request=LaunchSerializer, responses=EstimateSerializer)
    @action(["post"], detail=False)
    def estimate(self, request: Request) -> Response:
        """What the same launch would cost at most. Nothing is started."""
        form = self._launch_form()
        run, found = preview(form.create, form.setup(request.user.pk))
        sentences = estimate_in_words(run, found)
        return Response({"calls": found.calls, "dollars": found.dollars, "sentences": sentences})

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["get"], detail=True)
    def report(self, request: Request, pk: str) -> Response:
        """The JSON of `cnstudy run_report`."""
        return Response(current_json(self.get_object()))

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def pause(self, request: Request, pk: str) -> Response:
        control.pause(self.to_change())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def resume(self, request: Request, pk: str) -> Response:
        """This pays again for what has stalled only if the run paused for that."""
        return self._queued(control.resume(self.to_change()))

    @extend_schema(request=None)
    @action(["post"], detail=True, url_path="try-again")
    def try_again(self, request: Request, pk: str) -> Response:
        """Resume, and pay again for what has stalled."""
        return self._queued(control.resume(self.to_change(), try_again=True))

    @extend_schema(request=FinishSerializer)
    @action(["post"], detail=True, url_path="finish-without")
    def finish_without(self, request: Request, pk: str) -> Response:
        """Leave out what has stalled, for good, and resume."""
        run = self.to_change()
        return self._queued(control.finish_without(run, self.given(FinishSerializer).get("up_to")))

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        control.cancel(self.to_change())
        return self.retrieve(request)

    def _queued(self, warnings: list[str]) -> Response:
        control.nudge(int(self.kwargs["pk"]))
        return Response(self.retrieve(self.request).data | {"warnings": warnings})

    def _launch_form(self) -> LaunchForm:
        given = self.given(LaunchSerializer)
        parent = given.get("parent")
        form_class = JOBS[given["kind"]].form_after(parent)
        topic = parent.topic if parent else given.get("topic")
        if form_class is None or topic is None or form_class.needs_parent != bool(parent):
            needs = "parent" if form_class and form_class.needs_parent else "topic, and no parent"
            raise InputError(f"A run of this kind needs a {needs}.")
        if given.get("topic", topic) != topic:
            raise InputError(f"Run {parent.pk} is not in the topic {given['topic'].slug}.")
        self.require(topic, "agents.add_run", *form_class.permissions)
        blank = form_class(topic=topic, parent=parent)
        form = form_class(filled_in(blank, given.get("options", {})), topic=topic, parent=parent)
        if not form.is_valid():
            raise serializers.ValidationError({"options": dict(form.errors)})
        return form
