"""Every page, command and API route that takes a study, given an experiment or a rating study.

None may crash, offer a link that leads nowhere, or speak of pairs and judgments.
"""

import io
import re
from contextlib import contextmanager
from html import unescape

import pytest
from django.core.management import CommandError, call_command, get_commands, load_command_class
from django.db import transaction
from django.test import Client
from django.utils.html import strip_tags

from annotation.defaults import belief_scale, reply_scale
from annotation.judging.enrolment import enrol
from annotation.judging.flow import withdraw
from annotation.management.studies import StudyCommand
from annotation.models import CounterNarrative, Study
from annotation.studies.life_cycle import open_study
from annotation.studies.participants import exclude
from annotation.studies.scales import drafting
from cnstudy.api.tokens import issue_token
from tests.cnstudy.test_every_route import PARAMETER, body, routes
from tests.factories import command
from tests.forms import fields_of
from tests.scale_answers import record_pages
from tests.scale_studies import topic_with_conditions

pytestmark = pytest.mark.slow

OF_PAIRS = re.compile(r"[^.\n]{0,60}\b(?:pairs?|judge?ments?|judging)\b[^.\n]{0,40}", re.I)
# Asked for by name, they may say that the study has none.
NAMES_PAIRS = re.compile("pair|judgments|assignments")
# Scripts, styles, and the released keys of phrases that every kind of study shows.
NO_WORDS = re.compile(r"<(script|style)\b.*?</\1>|(?<=>)pair\.[a-z_]+\b(?= ?[<·])", re.S)
ACTIONS = ["exclude", "include", "replace", "withdraw", "revoke", "renew", "share", "uninvite"]
DECISIONS = ["exclude", "include", "replace", "revoke", "new-link", "share-out", "delete-data"]
PLAUSIBLE = {"reason": "x", "more": 2, "text": "1", "annotator": "1"}
AGE = "Age | Under 18 [screen out] | 18-39 | 40 or over"
# What a command needs after the study's name, for each way to call it. Others need nothing.
ARGUMENTS = {
    "add_pairs": [["--pairs-per-claim", 1], ["--more-judges", 1, "--new-annotators", 1]],
    "add_participants": [["--more", 2]],
    "annotator": [["PERSON", decision, "--reason", "x"] for decision in DECISIONS],
    "copy_study": [["again"]],
    "edit_study": [["--name", "Renamed"]],
    "export_annotators": [[], ["--background"]],
    "export_study": [["--output", "FOLDER/study.zip"]],
    "invite": [["--from-study", "first", "--annotator", "2"]],
    "pay": [[], ["--list", "approve"], ["--list", "top_up", "--hourly-rate", "9"]],
}


def drafted(topic, kind, slug, **fields):
    texts = list(CounterNarrative.objects.filter(claim__topic=topic))
    fields |= {"slug": slug, "annotator_count": 8, "background_questions": AGE, "check_pairs": 1}
    if kind == "responses":
        study = drafting.new_experiment(topic, written_by="people", **fields)
        arms = {one.condition: [t for t in texts if t.condition == one.condition] for one in texts}
        drafting.save_experiment(study, topic.claims.all(), arms, [belief_scale()])
    else:
        study = drafting.new_rating_study(topic, written_by="people", **fields)
        scales = list(map(reply_scale, topic.kpis.all()))
        drafting.save_rating_study(study, topic.claims.all(), texts, scales)
    return study


def under_way(topic, kind):
    """On Prolific, with someone in each state."""
    codes = {"completion_code": "DONE", "screen_out_code": "OUT", "reward": 2}
    study = drafted(topic, kind, "first", enrolment="prolific", **codes)
    open_study(study)
    study.refresh_from_db()
    people = [enrol(study, f"id{n}", study.consent_versions.last()) for n in range(8)]
    for person, pages in zip(people, [1, None, None, None, None, None, None], strict=False):
        record_pages(person, pages, background={"Age": "18-39"})
    record_pages(people[-1], background={"Age": "Under 18"})
    exclude(people[2], "Too quick")
    withdraw(people[3])
    return study


@pytest.fixture(params=["responses", "ratings"])
def kind(request):
    return request.param


@pytest.fixture(params=["draft", "open", "imported"])
def study(request, kind, db, tmp_path, monkeypatch):
    monkeypatch.setattr("rest_framework.throttling.UserRateThrottle.allow_request", lambda *_: True)
    topic = topic_with_conditions()
    first = under_way(topic, kind)
    if request.param == "draft":
        return drafted(topic, kind, "next", enrolment="invited")
    if request.param == "imported":
        command(f"export_{kind}", "first", "--output", file := tmp_path / "rows.csv")
        command(f"import_{kind}", file, "--topic", "moon", "--study", "brought")
        return Study.objects.get(slug="brought")
    return first


@contextmanager
def undone():
    """So that each step finds the study as it was."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def addresses(study):
    person = study.participants.first()
    values = {
        "pk": [study.pk],
        "object_id": [study.pk],
        "slug": [study.slug],
        "number": [person.pk],
        "action": ACTIONS,
        "version": ["current"],
        "name": ["report.html", "report.json"],
    }
    for route in routes():
        if re.match(r"admin/annotation/study/<|api/v1/studies/.", route):
            filled = [route]
            for found in PARAMETER.finditer(route):
                options = values.get(found[1] or found[2], [1])
                filled = [each.replace(found[0], str(one)) for each in filled for one in options]
            yield from (f"/{each}" for each in filled)
        elif re.fullmatch(r"api/v1/(participants|judgments|responses|ratings)/", route):
            yield f"/{route}?study={study.slug}"
    yield from (f"/api/v1/participants/{person.pk}/{to}" for to in ("", "exclude/", "include/"))


def own_part(page):
    """Its messages and its work, without the menus that every page has."""
    main = page.partition('id="main"')[2]
    return NO_WORDS.sub("", main or page)


def words_in(reply):
    if "html" not in reply.get("Content-Type", ""):
        binary = reply.get("Content-Type", "").startswith(("image", "application/pdf"))
        return "" if binary else NO_WORDS.sub("", body(reply))
    part = own_part(body(reply))
    said = re.findall(r'(?:aria-label|data-confirm|title|placeholder)="([^"]*)"', part)
    return unescape("\n".join([strip_tags(part.replace("<", "\n<")), *said]))


class Walk:
    def __init__(self, user):
        token = issue_token(user, "tests")
        self.client = Client(raise_request_exception=False)
        self.client.defaults["HTTP_AUTHORIZATION"] = f"Token {token}"
        self.client.force_login(user)
        self.faults, self.links, self.pages = {}, {}, set()

    def note(self, fault, where):
        """Once, where it was first seen."""
        self.faults.setdefault(fault, where)

    def check_words(self, text, where):
        if not NAMES_PAIRS.search(where):
            for words in OF_PAIRS.findall(text):
                self.note(f"says “{words.strip()}”", where)

    def ask(self, method, address, *data, **options):
        where = f"{method.upper()} {address}"
        self.client.cookies.pop("messages", None)
        with undone():
            reply = getattr(self.client, method)(address, *data, follow=True, **options)
            if reply.status_code >= 500:
                self.note(f"{reply.status_code} {reply.exc_info and reply.exc_info[1]!r}", where)
                return reply
            landed = reply.request["PATH_INFO"]
            # Lists and Home are about studies of every kind.
            if re.match(r"/admin/annotation/study/\d|/api/", landed):
                try:
                    self.check_words(words_in(reply), where)
                except Exception as error:
                    self.note(f"breaks off with {error!r}", where)
        if method == "get" and reply.status_code == 200 and "html" in reply["Content-Type"]:
            self.pages.add(landed)
            for link in re.findall(r'href="(/[^"#]*)', own_part(reply.text)):
                self.links.setdefault(unescape(link), where)
        return reply

    def visit(self, address, study):
        reply = self.ask("get", address)
        if address.startswith("/api/"):
            for data in ({}, {"reason": "x"}, {"name": "x"}):
                self.ask("post", address, data, content_type="application/json")
            self.ask("patch", address, {"name": "x"}, content_type="application/json")
        elif reply.status_code == 405:
            self.ask("post", address, PLAUSIBLE)
        elif (
            not reply.streaming
            and not reply.redirect_chain
            and 'method="post"' in own_part(reply.text)
        ):
            as_shown = fields_of(reply.text)
            typed = PLAUSIBLE | {"claim": study.claims.first().pk}
            self.ask("post", address, as_shown | {k: v for k, v in typed.items() if k in as_shown})
            self.ask("post", address, typed)
        return reply


def test_no_page_or_api_route_fails_leads_nowhere_or_speaks_of_pairs(study, admin_user):
    walk = Walk(admin_user)
    replies = {address: walk.visit(address, study) for address in addresses(study)}
    for link, page in list(walk.links.items()):
        # A report's many figures and files are the business of its own tests.
        if "/report/" in link.removesuffix("/report/") or link.startswith("/static/"):
            continue
        reply = replies.get(link) or walk.ask("get", link)
        shown = reply.context["messages"] if reply.redirect_chain and reply.context else ()
        if reply.status_code >= 400 or any(one.level_tag == "error" for one in shown):
            walk.note(f"offers the dead end {link}", page)
    assert len(replies) > 50
    assert len(walk.pages) > 5
    assert not walk.faults, "\n".join(f"{where}: {fault}" for fault, where in walk.faults.items())


def test_no_command_fails_or_speaks_of_pairs(study, admin_user, tmp_path):
    ours = [(name, app) for name, app in get_commands().items() if app in ("annotation", "agents")]
    names = [name for name, app in ours if isinstance(load_command_class(app, name), StudyCommand)]
    fill = {"PERSON": study.participants.first().pseudonym}
    fill["FOLDER/study.zip"] = tmp_path / "study.zip"
    walk, worked = Walk(admin_user), set()
    for name in names:
        for arguments in ARGUMENTS.get(name, [[]]):
            line = [name, study.slug, *(str(fill.get(one, one)) for one in arguments)]
            said = io.StringIO()
            with undone():
                try:
                    call_command(*line, stdout=said, stderr=said)
                    worked.add(name)
                except CommandError as refusal:
                    said.write(str(refusal))
                except Exception as error:
                    walk.note(repr(error), " ".join(line))
            assert "arguments" not in said.getvalue()[:60], f"Give {name} its ARGUMENTS."
            walk.check_words(NO_WORDS.sub("", said.getvalue()), " ".join(line))
    assert {"show_study", "pay", "export_annotators", "annotator"} <= worked
    assert not walk.faults, "\n".join(f"{where}: {fault}" for fault, where in walk.faults.items())


def test_the_walk_hears_a_page_that_speaks_of_pairs(kind, db, admin_user, monkeypatch):
    study = under_way(topic_with_conditions(), kind)
    monkeypatch.setattr("annotation.admin.studies.annotators.finish_of", lambda _: "3 pairs left")
    walk = Walk(admin_user)
    walk.ask("get", f"/admin/annotation/study/{study.pk}/dashboard/")
    assert list(walk.faults) == ["says “3 pairs left”"]
