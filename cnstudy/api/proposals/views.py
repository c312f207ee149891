"""The admin's button “Test on people”."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.library.experiment import propose_best_replies
from agents.library.pages import ALSO_NEEDED
from agents.models import Run
from agents.permissions import ADD_STUDY, VIEW_RUN, VIEW_STUDY
from agents.runs.jobs import proposal_of
from annotation.errors import InputError
from annotation.management.base import find
from annotation.models import Study, Topic
from annotation.reports.proposals.leaderboard import propose_from_study
from annotation.studies.scales.proposals import Proposal, draft_experiment
from cnstudy.api.base import Named, Strict, TopicViewSet


class ProposalSerializer(Strict):
    run = Named(
        slug_field="id",
        queryset=Run.objects.all(),
        required=False,
        help_text="A simulation, or a model as judge.",
    )
    study = Named(
        slug_field="slug",
        queryset=Study.objects.all(),
        required=False,
        help_text="For the best systems of its leaderboard.",
    )
    topic = Named(
        slug_field="slug",
        queryset=Topic.objects.all(),
        required=False,
        help_text="For the best replies of its library.",
    )
    kpi = serializers.CharField(required=False, help_text="With `topic`. Default: the first.")


class DraftedSerializer(serializers.Serializer):
    experiment = serializers.CharField(source="study.slug")
    notes = serializers.ListField(child=serializers.CharField())


class ProposalViewSet(TopicViewSet):
    queryset = Study.objects.all()
    serializer_class = ProposalSerializer
    permission = "annotation.{}_study"

    @extend_schema(responses={200: DraftedSerializer, 201: DraftedSerializer})
    def create(self, request: Request) -> Response:
        """Draft an experiment from an earlier result. Asking again gives the same one, with 200."""
        drafted = draft_experiment(self._proposal())
        return Response(DraftedSerializer(drafted).data, 201 if drafted.is_new else 200)

    def _proposal(self) -> Proposal:
        match given := self.given(ProposalSerializer):
            case {"run": run} if len(given) == 1:
                self.require(run.topic, ADD_STUDY, VIEW_RUN)
                return proposal_of(run)
            case {"study": study} if len(given) == 1:
                self.require(study.topic, ADD_STUDY, VIEW_STUDY)
                return propose_from_study(study)
            case {"topic": topic} if given.keys() <= {"topic", "kpi"}:
                self.require(topic, ADD_STUDY, VIEW_STUDY, *ALSO_NEEDED)
                kpi = given.get("kpi") and find(topic.kpis.all(), "slug", given["kpi"])
                return propose_best_replies(topic, kpi)
        raise InputError("Give one of run, study and topic. A kpi goes only with a topic.")
