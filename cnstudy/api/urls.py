from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from cnstudy.api import judgments, material, pay, runs, scale_rows
from cnstudy.api.proposals.views import ProposalViewSet
from cnstudy.api.studies.views import StudiesViewSet

router = SimpleRouter()
router.register("topics", material.TopicsViewSet, "api-topics")
router.register("claims", material.ClaimsViewSet, "api-claims")
router.register("texts", material.TextsViewSet, "api-texts")
router.register("studies", StudiesViewSet, "api-studies")
router.register("participants", judgments.ParticipantsViewSet, "api-participants")
router.register("judgments", judgments.JudgmentsViewSet, "api-judgments")
router.register("responses", scale_rows.ResponsesViewSet, "api-responses")
router.register("ratings", scale_rows.RatingsViewSet, "api-ratings")
router.register("runs", runs.RunsViewSet, "api-runs")

urlpatterns = [
    path(
        "v1/studies/<slug:slug>/pay/",
        pay.PayViewSet.as_view({"get": "retrieve", "post": "mark_paid"}),
        name="api-studies-pay",
    ),
    path(
        "v1/test-on-people/", ProposalViewSet.as_view({"post": "create"}), name="api-test-on-people"
    ),
    path("v1/", include(router.urls)),
    path("schema/", SpectacularAPIView.as_view(), name="api_schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api_schema"), name="api_docs"),
]
