"""No reader can tell that rows are on their way in or out."""

import re

import pytest
from django.db.models import Manager
from django.test import Client

from agents.material.posts.importing import import_posts
from agents.models import Panel, PostSet
from annotation.batches import discarding, staging, writing
from annotation.batches.deleting import delete
from annotation.imports.plans.stage import Stage
from annotation.models import (
    Allotment,
    Assignment,
    Claim,
    CounterNarrative,
    Item,
    Judgment,
    Pair,
    Participant,
    Rating,
    Response,
    Stimulus,
    Study,
    Task,
    Topic,
)
from annotation.models.topics import staging_topics
from annotation.models.unstaged import Unstaged
from annotation.worker import tasks
from cnstudy.api.tokens import issue_token
from tests.cnstudy.lab import add_scale_studies, make_lab, member
from tests.cnstudy.test_every_route import ALL_RIGHTS, addresses, body
from tests.factories import command, make_study, make_topic, record_answers
from tests.scale_answers import record_pages
from tests.scale_studies import bare_experiment, bare_rating_study

pytestmark = pytest.mark.slow

# What differs between any two requests: tokens, seeds and the time.
PASSING = re.compile(
    r"\b[A-Za-z0-9]{64}\b|/preview/[^\s\"<]+|\d\d:\d\d(:\d\d)?|seed\" value=\"\d+\""
    r"|\d+\s(second|minute)s?|since=[\d.]+"
)
JUDGMENTS = "annotator,claim,kpi,left,right,left_chosen\n" + "".join(
    f"{person},{claim},{kpi},{left},{left + 1},1\n"
    for person in "abc"
    for claim in ("1", "new")
    for kpi in ("shareability", "persuasiveness")
    for left in (1, 3, 6)
)
FILES = {
    "judgments": JUDGMENTS,
    "responses": "participant,claim,condition,text,after\n"
    + "".join(f"a{n},1,control,,50\nb{n},1,facts,1,40\nc{n},new,facts,1,30\n" for n in range(3)),
    "ratings": "annotator,claim,text,kpi,rating\n"
    + "".join(f"{who},{claim},1,shareability,3\n" for who in "abc" for claim in ("1", "new")),
}
HIDDEN = (Claim, CounterNarrative, Study, Pair, Participant, Assignment, Judgment)
HIDDEN += (Stimulus, Allotment, Item, Response, Rating)
STUDY_EXPORTS = ("judgments", "annotators", "assignments", "feedback", "revisions")


@pytest.fixture
def lab(transactional_db, monkeypatch):
    monkeypatch.setattr("rest_framework.throttling.UserRateThrottle.allow_request", lambda *_: True)
    # So that a second import does not clear the first away.
    monkeypatch.setattr(staging, "discard_unless_a_worker_will", lambda: None)
    return add_scale_studies(make_lab())


def seen_by(clients, routes):
    seen = {}
    for name, client in clients.items():
        for address in routes:
            # A redirect's message would show on whichever page comes next.
            client.cookies.pop("messages", None)
            reply = client.get(address)
            assert reply.status_code < 500, address
            seen[name, address] = f"{reply.status_code} {PASSING.sub('', body(reply))}"
    for name in STUDY_EXPORTS:
        seen["command", name] = command(f"export_{name}", "trial")
    for name, slug in (("responses", "tried"), ("ratings", "rated")):
        seen["command", name] = command(f"export_{name}", slug)
    for name in ("export_texts", "export_library"):
        seen["command", name] = command(name, "--topic", "moon")
    for model in (Topic, *HIDDEN):
        seen["script", model] = model.objects.count()
    seen["script", "pairs of claims"] = [claim.pairs.count() for claim in Claim.objects.all()]
    for model in (Judgment, Assignment, Participant, Response, Rating):
        seen["counted", model] = model.objects.counted().count()
    return seen


def differences(seen, before):
    """The lines that are on one side only, by where they were seen."""
    return {
        key: set(str(seen[key]).splitlines()) ^ set(str(before[key]).splitlines())
        for key in seen
        if seen[key] != before[key]
    }


def cut_imports_short(tmp_path, patch):
    """Into a topic that exists and into a new one, with all but the last step done."""

    def stop(*_):
        raise KeyboardInterrupt

    patch.setattr(Stage, "publish", stop)
    for name, rows in FILES.items():
        (file := tmp_path / f"{name}.csv").write_text(rows)
        for topic in (["--topic", "moon"], []):
            with pytest.raises(KeyboardInterrupt):
                command(f"import_{name}", file, *topic, "--study", "halfway")


def add_rows_to_delete(lab):
    for slug in ("half-gone", "going"):
        study = make_study(lab.topic, slug)
        record_answers(study.participants.first())
    for make, slug in ((bare_experiment, "going-tried"), (bare_rating_study, "going-rated")):
        record_pages(make(lab.topic, slug).participants.first())
    claim = lab.topic.claims.create(key="going", text="Going.", theme=lab.topic.themes.get())
    claim.texts.create(key="1", text="Pending.", condition="going")
    claim.sources.create(title="Going", passage="Going.")
    lab.topic.claims.first().texts.create(key="own", text="Its own.", drafted_for=study)
    lab.topic.panels.create(name="Going").personas.create(pseudonym="a", summary="Goes.")
    import_posts(b"text\nI saw the moon go down\n", "p.csv", lab.topic, "Going")
    make_topic("going").memberships.create(user=lab.topic.memberships.get().user, role="owner")
    return [
        Study.objects.filter(slug="half-gone"),
        Study.objects.filter(slug__startswith="going"),
        Claim.objects.filter(key="going"),
        Panel.objects.filter(name="Going"),
        PostSet.objects.filter(name="Going"),
        Topic.objects.filter(slug="going"),
    ]


def cut_discard_short(staging_id, patch):
    """After its first batch of judgments."""
    remove, stored = discarding._delete, Judgment._base_manager.count()

    def stop_in_the_middle(model, ids):
        if Judgment._base_manager.count() < stored:
            raise KeyboardInterrupt
        remove(model, ids)

    patch.setattr(discarding, "_delete", stop_in_the_middle)
    with pytest.raises(KeyboardInterrupt):
        tasks.do_here(Task.DISCARD, staging_id, discarding.discard)
    assert Judgment._base_manager.count() == stored - writing.FIRST_BATCH


def test_every_page_and_export_is_the_same_beside_staged_rows(
    lab, admin_user, tmp_path, monkeypatch
):
    """Unfinished imports, a hidden study and a half discarded one share one walk."""
    root = Client(headers={"Authorization": f"Token {issue_token(admin_user, 'tests')}"})
    root.force_login(admin_user)
    clients = {"superuser": root, "member": member("owner", (lab.topic, "owner", *ALL_RIGHTS))}
    # A clone's form is the new run's, with other values.
    routes = [address for address in addresses(lab) if "?clone=" not in address]
    before = seen_by(clients, routes)
    pages = [address for address in routes if before["superuser", address].startswith("200")]
    assert len(pages) > 100

    going = add_rows_to_delete(lab)
    with monkeypatch.context() as patch:
        for name, value in {"MANY_ROWS": 1, "FIRST_BATCH": 4}.items():
            patch.setattr(writing, name, value)
        staging_ids = [delete(rows) for rows in going]
        cut_imports_short(tmp_path, patch)
        cut_discard_short(staging_ids[0], patch)
    assert staging_topics().count() == len(going) + 2 * len(FILES)
    assert Judgment._base_manager.count() - Judgment.objects.count() > 80
    assert differences(seen_by(clients, pages), before) == {}

    # The walk can fail: a superuser's lists and scripts rest on these two filters.
    monkeypatch.setattr("annotation.access.scope.unstaged", lambda rows: rows)
    monkeypatch.setattr(Unstaged, "get_queryset", Manager.get_queryset)
    lists = ["/admin/annotation/claim/", "/admin/annotation/counternarrative/"]
    leaking = differences(seen_by({"superuser": root}, lists), before)
    assert {("superuser", address) for address in lists} <= set(leaking)
    assert {("script", model) for model in HIDDEN} <= set(leaking)
