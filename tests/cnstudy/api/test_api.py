import json

import pytest
from django.core.cache import cache
from django.test import Client
from django.urls import reverse

from agents.models import Run
from annotation.exports.rows import judgment_rows
from annotation.models import Study
from cnstudy.models import ApiToken, User
from tests.cnstudy.lab import make_lab, member
from tests.factories import Annotator, command, make_study
from tests.forms import submit


class Api:
    def __init__(self, client):
        self.client = client

    def __call__(self, method, path, data=None, status=200):
        body = json.dumps(data) if data is not None else ""
        url = path if path.startswith("http") else f"/api/v1/{path}"
        response = self.client.generic(method, url, body, "application/json")
        assert response.status_code == status, response.text
        return response.json()


@pytest.fixture(autouse=True)
def fresh_throttle():
    cache.clear()


@pytest.fixture
def api(topic):
    return Api(member("rae", (topic, "researcher")))


def test_a_study_from_nothing_to_its_report(api, client):
    assert len(api("POST", "topics/", {"slug": "bats", "name": "Bats"}, 201)["kpis"]) == 3
    claim = api("POST", "claims/", {"topic": "bats", "text": "Bats are blind."}, 201)
    for number in range(4):
        text = api("POST", "texts/", {"claim": claim["id"], "text": f"They see {number}."}, 201)
    assert (claim["key"], text["key"], text["status"]) == ("1", "4", "approved")
    design = {"slug": "s", "topic": "bats", "annotator_count": 2, "pairs_per_claim": 3}
    assert api("POST", "studies/", design | {"kpis": ["shareability"]}, 201)["claims"] == ["1"]
    assert api("POST", "studies/s/open/")["status"] == "open"
    assert "frozen" in api("PATCH", f"texts/{text['id']}/", {"text": "New."}, 400)["detail"]

    study = Study.objects.get()
    for person, link in zip(
        study.participants.all(), api("GET", "studies/s/links/")["links"], strict=True
    ):
        assert link.endswith(Annotator(client, person).url)
        Annotator(client, person).consent().judge(2, "A").judge(1, "B")
    first = api("GET", "participants/?study=s")["results"][0]
    api("POST", f"participants/{first['id']}/exclude/", {"reason": "Hasty"})

    page = api("GET", "judgments/?study=s&page_size=4")
    rows = page["results"] + api("GET", page["next"])["results"]
    columns = ("annotator", "claim", "left", "right", "kpi", "left_chosen", "chosen", "excluded")
    assert [[r[c] for c in columns] for r in rows] == [
        [r[c] for c in columns] for r in judgment_rows(study)
    ]
    assert len(api("GET", "judgments/?excluded=false")["results"]) == 3
    printed = command("report", "s", "--format", "json", "--sections", "rankings")
    assert api("GET", "studies/s/report/?sections=rankings") == json.loads(printed)


@pytest.mark.parametrize(
    ("method", "path", "data", "cause"),
    [
        ("GET", "texts/?topc=moon", None, "No filter 'topc'"),
        ("GET", "judgments/?study=", None, "once, with a value"),
        ("GET", "judgments/?study=a&study=b", None, "once, with a value"),
        ("GET", "studies/trial/report/?section=x", None, "Use: sections"),
        ("POST", "claims/", {"topic": "moon", "key": "1.0", "text": "New"}, "come back"),
        ("GET", "judgments/?excluded=maybe", None, "valid choice"),
        ("GET", "studies/trial/report/?sections=nope", None, "nope"),
        (
            "POST",
            "studies/",
            {"slug": "b", "topic": "moon", "pairs_per_claim": 99},
            "needs 198 pairs",
        ),
        (
            "POST",
            "studies/",
            {"slug": "b", "topic": "moon", "annotators": 5},
            "No field 'annotators'",
        ),
        ("POST", "studies/", {"slug": "b", "topic": "moon", "claims": ["7"]}, "no claim '7'"),
        ("PATCH", "studies/trial/", {"seed": 5}, "No field 'seed'"),
        ("POST", "claims/", {"topic": "moon", "key": "1", "text": "Again"}, "already exists"),
        ("POST", "claims/", {"topic": "sun", "text": "Elsewhere"}, "does not exist"),
    ],
)
def test_a_slip_is_named_and_nothing_is_written(api, topic, method, path, data, cause):
    make_study(topic)
    assert cause in str(api(method, path, data, 400))
    assert (Study.objects.count(), topic.claims.count()) == (1, 2)


def test_a_run_is_estimated_launched_followed_and_cancelled(transactional_db, monkeypatch):
    lab, sent = make_lab(), []
    monkeypatch.setattr("cnstudy.celery.app.send_task", lambda name, args: sent.extend(args))
    options = {"model": "dry", "claims": ["2"], "kpis": ["shareability"], "iterations": 1}
    launch = {"kind": "refinement", "topic": "moon", "options": options | {"confirm": False}}
    Api(member("thrifty", (lab.topic, "owner")))("POST", "runs/", launch, 403)
    api = Api(member("rae", (lab.topic, "researcher", "can_spend")))
    for wrong, cause in (({"modle": "dry"}, "No option"), ({"model": "x"}, "Choose from: dry")):
        assert cause in api("POST", "runs/", launch | {"options": wrong}, 400)["detail"]
    calls = api("POST", "runs/estimate/", launch)["calls"]
    assert (Run.objects.count(), sent) == (1, [])

    run = api("POST", "runs/", launch, 201)
    assert (sent, run["status"], run["rehearsal"]) == ([run["id"]], "queued", True)
    command("resume", run["id"], "--foreground")
    report = api("GET", f"runs/{run['id']}/report/")
    assert [(g["claim"], len(g["scores"])) for g in report["generators"]] == [("2", 1)]
    assert 0 < report["usage"]["calls"] <= calls

    follow = {"kind": "validation", "parent": run["id"]}
    assert (
        api("POST", f"runs/{api('POST', 'runs/', follow, 201)['id']}/cancel/")["status"]
        == "cancelled"
    )
    assert len(api("GET", "runs/?status=done")["results"]) == 2


def test_a_token_is_shown_once_and_can_be_revoked(admin_client):
    page = submit(admin_client, reverse("api_tokens"), name="Notebook").text
    token = page.split('<input readonly value="')[1].split('"')[0]
    api = Api(Client(headers={"Authorization": f"Token {token}"}))
    api("GET", "topics/")
    assert token not in admin_client.get(reverse("api_tokens")).text + str(
        ApiToken.objects.values()
    )
    User.objects.update(is_active=False)
    api("GET", "topics/", status=401)
    User.objects.update(is_active=True)
    admin_client.post(reverse("api_tokens"), {"revoke": ApiToken.objects.get().pk})
    api("GET", "topics/", status=401)
    Api(admin_client)("GET", "topics/", status=401)


def test_too_many_requests_are_told_when_to_return(api, monkeypatch):
    monkeypatch.setattr(
        "rest_framework.throttling.UserRateThrottle.THROTTLE_RATES", {"user": "2/m"}
    )
    replies = [api.client.get("/api/v1/topics/") for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert int(replies[-1]["Retry-After"]) <= 60
