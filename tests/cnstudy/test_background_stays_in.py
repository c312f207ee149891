"""A background answer leaves the lab only where a researcher asks for it, and changes no reply."""

import re
from pathlib import Path

import pytest
from django.core.management import CommandError, get_commands, load_command_class
from django.db import transaction

import agents
from agents.models import Call, ModelProfile
from agents.providers.rehearsal import RehearsalProvider
from annotation.judging.background import finish_briefing
from annotation.judging.flow import give_consent
from annotation.management.studies import StudyCommand
from annotation.models import Participant
from tests.cnstudy.lab import member
from tests.cnstudy.test_every_route import PARAMETER, body, routes
from tests.factories import command, make_study, record_answers
from tests.scale_answers import record_pages
from tests.scale_studies import bare_experiment, bare_rating_study, topic_with_conditions

WRITTEN = "xylophonist"
ASKED = {"background_questions": "Job\nParty | Left | Right", "annotator_count": 2}
KINDS = {"judgments": make_study, "responses": bare_experiment, "ratings": bare_rating_study}
# Pages about one person show their answers. These are the files and the API.
DOWNLOADS = re.compile(r"admin/annotation/study/<.*(\.\w+$|<\w*:?name>)|api/v1/studies/.")


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def study(kind, db):
    study = KINDS[kind](topic_with_conditions(claims=1), **ASKED)
    for person in study.participants.all():
        take_part(person, {"Job": WRITTEN, "Party": "Left"})
    return study


def take_part(person, background):
    if person.study.uses_scales:
        return record_pages(person, background=background)
    give_consent(person)
    finish_briefing(person, background)
    return record_answers(person)


def addresses(study):
    values = {"pk": study.pk, "object_id": study.pk, "slug": study.slug, "version": "current"}
    for route in filter(DOWNLOADS.match, routes()):
        for name in ("report.html", "report.json"):
            named = values | {"name": name}
            yield "/" + PARAMETER.sub(lambda at, v=named: str(v.get(at[1] or at[2], 1)), route)
    for route in routes():
        if re.fullmatch(r"api/v1/\w+/", route):
            yield f"/{route}?study={study.slug}"
    yield f"/api/v1/participants/{study.participants.first().pk}/"


@pytest.mark.slow
def test_no_download_or_api_reply_holds_an_answer_unasked(study, kind, monkeypatch):
    monkeypatch.setattr("rest_framework.throttling.UserRateThrottle.allow_request", lambda *_: True)
    client = member("owner", (study.topic, "owner", "can_see_sensitive"))
    replies = {url: client.get(url, follow=True) for url in dict.fromkeys(addresses(study))}
    served = {url: body(reply) for url, reply in replies.items() if reply.status_code == 200}
    for name in (".zip", "report.json", f"{kind}.csv", f"/api/v1/{kind}/"):
        assert any(name in url for url in served), name
    # A study of pairs has always given them in this one file.
    released = (
        {f"/admin/annotation/study/{study.pk}/annotators.csv"} if kind == "judgments" else set()
    )
    assert {url for url, text in served.items() if WRITTEN in text} == released
    page = f"/admin/annotation/study/{study.pk}"
    for url in (f"{page}/{kind}.csv?", f"{page}/annotators.csv?", f"/api/v1/{kind}/?"):
        assert WRITTEN in body(client.get(f"{url}background=true&study={study.slug}"))


def test_no_command_exports_an_answer_unasked(study, kind):
    printed = {}
    for name, app in get_commands().items():
        exports = name.startswith("export_") and name != "export_study"
        if (exports or name == "show_study") and isinstance(
            load_command_class(app, name), StudyCommand
        ):
            try:
                printed[name] = command(name, study.slug)
            except CommandError:
                assert name not in (f"export_{kind}", "export_annotators")
    released = {"export_annotators"} if kind == "judgments" else set()
    assert {name for name, text in printed.items() if WRITTEN in text} == released
    assert WRITTEN not in command("export_annotators", study.slug, "--no-background")
    for name in (f"export_{kind}", "export_annotators"):
        assert name in printed
        assert WRITTEN in command(name, study.slug, "--background")


def test_what_someone_is_shown_does_not_depend_on_their_answers(kind, db):
    study = KINDS[kind](topic_with_conditions(texts=4), **ASKED)
    shown = ("left", "right") if kind == "judgments" else ("kind", "claim", "text")
    queues = []
    for party in ("Left", "Right"):
        with transaction.atomic():
            for person in study.participants.all():
                take_part(person, {"Party": party})
            people = Participant.objects.all()
            queues.append(
                [list(one.queue.order_by("position").values_list(*shown)) for one in people]
            )
            transaction.set_rollback(True)
    assert all(queues[0])
    assert queues[0] == queues[1]


@pytest.mark.parametrize("kind", ["judgments"])
def test_a_model_that_judges_a_study_is_sent_no_answer(transactional_db, study, monkeypatch):
    sent, complete = [], RehearsalProvider.complete
    monkeypatch.setattr(
        RehearsalProvider,
        "complete",
        lambda self, asked: sent.append(asked) or complete(self, asked),
    )
    ModelProfile.objects.create(name="dry", provider="rehearsal", model_id="dry", concurrency=2)
    command("judge_pairs", "--study", study.slug, "--model", "dry", "--foreground")
    assert len(sent) == Call.objects.count() > 0
    assert WRITTEN not in repr(sent)


def test_no_code_that_calls_models_reads_answers():
    reads = re.compile(
        r"\.background\b|[\"'_]background[\"']|background_frame|_columns\(.*background"
    )
    assert reads.search('people.values("participant__background")')
    sources = Path(agents.__path__[0]).rglob("*.py")
    assert [file.name for file in sources if reads.search(file.read_text())] == []
