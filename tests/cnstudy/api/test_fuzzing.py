"""Schemathesis makes up requests from the OpenAPI schema, valid and invalid."""

import os
from collections import Counter

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error

from cnstudy.api.tokens import issue_token
from cnstudy.models import User
from cnstudy.wsgi import application
from tests.cnstudy.lab import make_lab, member

pytestmark = pytest.mark.slow

EXAMPLES = int(os.environ.get("CNSTUDY_FUZZ_EXAMPLES", "6"))


def test_no_request_gives_a_server_error(transactional_db, monkeypatch):
    monkeypatch.setattr("rest_framework.throttling.UserRateThrottle.allow_request", lambda *_: True)
    monkeypatch.setattr("cnstudy.celery.app.send_task", lambda *args, **options: None)
    lab = make_lab()
    member("fuzz", (lab.topic, "owner", "can_spend", "can_see_sensitive"))
    headers = {"Authorization": f"Token {issue_token(User.objects.get(), 'fuzz')}"}
    claim, statuses = lab.topic.claims.first(), Counter()
    # Made-up ids would stop nearly every request at a 404, before its body is read.
    real = {"topics": "moon", "studies": "trial", "claims": claim.pk, "runs": lab.run.pk}
    real |= {"texts": claim.texts.first().pk, "participants": lab.study.participants.first().pk}
    related = {"topic": "moon", "claim": claim.pk}

    def check(case):
        for aimed in (False, True):
            if aimed and (known := real.get(case.path.split("/")[3])):
                case.path_parameters = dict.fromkeys(case.path_parameters or (), known)
                if isinstance(case.body, dict):
                    case.body |= {key: related[key] for key in related.keys() & case.body.keys()}
            response = case.call(headers=headers)
            case.validate_response(response, checks=[not_a_server_error])
            statuses[response.status_code] += 1

    schema = schemathesis.openapi.from_wsgi("/api/schema/?format=json", application)
    operations = [each.ok() for each in schema.get_all_operations()]
    quick = settings(
        max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    for operation in operations:
        valid, invalid = (operation.as_strategy(generation_mode=mode) for mode in GenerationMode)
        quick(given(valid | invalid)(check))()
    assert len(operations) > 30
    assert {200, 201, 400, 404} <= statuses.keys()
