"""Repeated on PostgreSQL, which refuses a NUL."""

import pytest
from django.urls import reverse

from agents.models import Run
from tests.cnstudy.api.test_api import Api
from tests.cnstudy.lab import make_lab, member


@pytest.mark.parametrize(
    "address",
    [
        reverse("admin:annotation_study_changelist") + "?status__exact=a%00b",
        reverse("admin:agents_call_changelist") + "?role=%00",
        reverse("admin:run_new") + "?topic=%00",
        "/api/v1/studies/a%00b/",
        "/join/a%00b/",
    ],
)
def test_a_nul_in_an_address_is_a_bad_request(admin_client, address):
    assert admin_client.get(address).status_code == 400


def test_a_launch_takes_several_choices_of_one_option(transactional_db, monkeypatch):
    lab = make_lab()
    monkeypatch.setattr("cnstudy.celery.app.send_task", lambda name, args: None)
    lab.topic.claims.first().sources.create(title="Atlas", passage="The moon is rock.")
    api = Api(member("rae", (lab.topic, "researcher", "can_spend")))
    options = {"model": "dry", "statuses": ["pending", "approved"]}
    run = api("POST", "runs/", {"kind": "checks", "topic": "moon", "options": options}, 201)
    assert Run.objects.get(pk=run["id"]).inputs["statuses"] == ["pending", "approved"]
