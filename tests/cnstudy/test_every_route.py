"""Every route, asked for with the ids of a topic that has something to leak."""

import io
import re
import zipfile

import pytest
from django.apps import apps
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from agents.kinds import KINDS
from annotation.access.scope import topic_of
from annotation.models import Judgment, Participant, Rating, Response, Study
from cnstudy.models import User
from tests.cnstudy.lab import (
    OF_THE_TOPIC,
    SENSITIVE,
    add_scale_studies,
    everything_stored,
    make_lab,
    member,
)
from tests.factories import Annotator

pytestmark = pytest.mark.slow

ALL_RIGHTS = ("can_spend", "can_see_sensitive")
# Here the token in the address is the credential. Logging out would end the walk.
NOT_WALKED = re.compile(r"judge/|join/|preview/|first-account/|admin/logout/|.*\(\?P<url>")
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>|\(\?P<(\w+)>[^)]*\)")


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern).lstrip("^").rstrip("$")
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        elif not NOT_WALKED.match(route):
            yield route


def studies(lab):
    return [lab.study, *lab.on_scales]


def own_rows(route, lab):
    """The id of the topic's row that this route is about: of each kind of study, one."""
    api = {"claims": "claim", "texts": "counternarrative", "participants": "participant"}
    api |= {"judgments": "judgment", "runs": "run"}
    area, app, name = route.split("/")[:3]
    if model := {"responses": Response, "ratings": Rating}.get(name):
        return [model.objects.first().pk]
    name = api[name] if area == "api" else name
    if name in ("user", "group", "modelprofile") or app == "r":
        return [1]
    [model] = (each for each in apps.get_models() if each._meta.model_name == name)
    if model is Study:
        # Where a route takes more, `addresses` gives the other studies values of their own.
        return [study.pk for study in (studies(lab) if route.count("<") == 1 else [lab.study])]
    if model is Participant:
        return [study.participants.first().pk for study in studies(lab)]
    if model is Judgment:
        return [model.objects.first().pk]
    return [next(row.pk for row in model.objects.all() if topic_of(row) == lab.topic)]


def addresses(lab):
    person = lab.study.participants.first()
    values = {
        "number": [1, person.pk],
        "after": [0],
        "member": [lab.topic.memberships.first().pk],
        "run_id": [lab.run.pk],
        "study_id": [study.pk for study in studies(lab)],
        "kind": list(KINDS),
        "action": ["exclude", "withdraw", "renew"],
        "version": ["current"],
        "name": ["report.html", "iterations", "prompts", "generator.system"],
        "slug": ["moon", *(study.slug for study in studies(lab))],
        "app_label": ["annotation", "agents"],
        "content_type_id": [1],
    }
    for route in routes():
        filled = [route]
        for found in PARAMETER.finditer(route):
            name = found[1] or found[2]
            options = values.get(name) or own_rows(route, lab)
            filled = [each.replace(found[0], str(value)) for each in filled for value in options]
        yield from (f"/{each}" for each in dict.fromkeys(filled))
    for study in lab.on_scales:
        page, theirs = f"/admin/annotation/study/{study.pk}", study.participants.first().pk
        yield f"{page}/annotators/{theirs}/"
        yield reverse("admin:study_report_file", args=[study.pk, "current", "report.html"])
        yield from (f"{page}/annotators/{theirs}/{action}/" for action in values["action"])
        for name in ("annotators", "responses", "ratings"):
            yield f"{page}/{name}.csv?background=true"
        for name in ("participants", "responses", "ratings"):
            yield f"/api/v1/{name}/?study={study.slug}"
    run = lab.run.pk
    for kind in KINDS:
        for query in ("topic=moon", f"parent={run}", f"clone={run}"):
            yield f"/admin/agents/run/add/{kind}/?{query}"
    for page in (
        "annotation/study/add",
        "annotation/counternarrative/review",
        "agents/postset/add",
        "annotation/topic/library",
        "annotation/topic/library/download",
    ):
        yield f"/admin/{page}/?topic=moon"
    for model, field in (("counternarrative", "claim"), ("claim", "topic")):
        yield f"/admin/autocomplete/?app_label=annotation&model_name={model}&field_name={field}"
    yield f"/admin/agents/call/?run__id__exact={run}"
    yield "/admin/search/?s=zan&extended=1"
    yield "/api/v1/judgments/?study=trial"


def body(response):
    content = b"".join(response.streaming_content) if response.streaming else response.content
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    return content.decode(errors="replace")


def where_seen(client, lab, words, post=True):
    """For each word, the addresses whose reply holds it."""
    plausible = {"topic": "moon", "reason": "x", "status": "rejected", "kind": "refinement"}
    plausible |= {
        "more": 1,
        "post": "yes",
        "action": "reject",
        "select_across": 1,
        "_selected_action": 1,
    }
    seen = {word: [] for word in words}
    for address in addresses(lab):
        replies = [client.get(address)]
        # A researcher of any topic may make a new one.
        posts = post and address != "/api/v1/topics/"
        if posts and address.startswith("/api/"):
            json = {"content_type": "application/json"}
            for data in ({"name": "x"}, {"reason": "x"}, {"status": "rejected"}):
                replies += [client.post(address, data, **json), client.patch(address, data, **json)]
        elif posts:
            replies.append(client.post(address, plausible))
        assert all(reply.status_code < 500 for reply in replies), address
        text = "".join(map(body, replies))
        for word in words:
            seen[word] += [address] * (word in text)
    return seen


@pytest.fixture
def lab(transactional_db, monkeypatch):
    monkeypatch.setattr("rest_framework.throttling.UserRateThrottle.allow_request", lambda *_: True)
    return add_scale_studies(make_lab())


def test_no_route_leaks_or_changes_what_is_not_theirs(lab):
    person = lab.study.participants.first()
    secrets = [SENSITIVE, *(study.participants.first().token for study in studies(lab))]
    annotator = Client(headers={"Authorization": f"Token {person.token}"})
    assert OF_THE_TOPIC in Annotator(annotator, person).page()
    outsiders = {
        "anonymous": Client(),
        "annotator": annotator,
        "another topic's": member("outsider", (lab.other, "researcher", *ALL_RIGHTS)),
    }
    # Their rights in the other topic must not carry over.
    viewer = member("viewer", (lab.topic, "viewer"), (lab.other, "researcher", *ALL_RIGHTS))
    lab.other.claims.all().delete()
    lab.other.memberships.update(role="owner")
    before = of_the_topic(everything_stored())

    for name, client in outsiders.items():
        seen = where_seen(client, lab, [OF_THE_TOPIC, *secrets])
        assert not any(seen.values()), (name, seen)
    seen = where_seen(viewer, lab, [OF_THE_TOPIC, *secrets])
    read = seen.pop(OF_THE_TOPIC)
    assert len(read) > 30
    for study, rows in zip(lab.on_scales, ("responses", "ratings"), strict=True):
        page = f"/admin/annotation/study/{study.pk}"
        wanted = {f"{page}/{end}" for end in ("dashboard/", "report/", "plan/", f"{rows}.csv")}
        assert wanted <= set(read)
    assert not any(seen.values()), seen
    assert of_the_topic(everything_stored()) == before
    assert User.objects.count() == 2


@pytest.mark.postgresql
def test_the_walk_reaches_the_pages_that_hold_the_secrets(lab):
    owner = member("owner", (lab.topic, "owner", *ALL_RIGHTS))
    secrets = [SENSITIVE, *(study.participants.first().token for study in studies(lab))]
    assert all(len(found) > 2 for found in where_seen(owner, lab, secrets, post=False).values())


def of_the_topic(tables):
    return {
        name: rows for name, rows in tables.items() if name.startswith(("annotation", "agents"))
    }
