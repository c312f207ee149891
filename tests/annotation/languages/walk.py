"""Every page that an annotator can meet, with all that it shows or reads aloud."""

import re
from html.parser import HTMLParser
from unittest.mock import patch

from django.db import OperationalError
from django.test import Client
from django.urls import reverse

from annotation.allocation.handover import replace
from annotation.defaults import belief_scale, claim_scale, reply_scale
from annotation.judging.scales import places
from annotation.models import Claim, CounterNarrative, Study, Topic
from annotation.studies.invites import preview_path
from annotation.studies.life_cycle import close_study, open_study, pause_study, save_settings
from annotation.studies.participants import revoke_link, set_join_link
from annotation.studies.scales.drafting import (
    new_experiment,
    new_rating_study,
    save_experiment,
    save_rating_study,
)
from tests.factories import filled_in, make_study, make_topic
from tests.scale_bots import Page

HTMX = {"HX-Request": "true"}
CODES = {"completion_code": "111", "screen_out_code": "222"}
# judging.js shows what data attributes hold.
SPOKEN = re.compile("aria-label|title|alt|placeholder|data-.*")


class Reading(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.pieces = []
        self.feed(page)

    def handle_data(self, data):
        self.pieces.append(data.strip())

    def handle_starttag(self, tag, attrs):
        self.pieces += [value for name, value in attrs if SPOKEN.fullmatch(name) and value]


class Walk:
    """The researcher's own texts are numbers, so every word on a page is cnstudy's."""

    def __init__(self, language):
        self.language, self.pages = language, []
        self.client = Client(raise_request_exception=False)
        self.topic = make_topic(claims=1)
        Topic.objects.update(language=language)
        Claim.objects.update(text="100", correction="200")
        for text in CounterNarrative.objects.all():
            text.text = f"300{text.key}"
            text.save()
        self.topic.refresh_from_db()
        self._to_the_debrief()
        self._mistakes()
        self._failures()
        self._crowds()
        self._screening()
        self._on_scales()
        self._other_notices()

    @property
    def pieces(self):
        return {piece for page in self.pages for piece in Reading(page).pieces if piece}

    def visit(self, url, data=None, status=200, method="post", **options):
        send = self.client.get if data is None else getattr(self.client, method)
        response = send(url, data, follow=True, **options)
        assert response.status_code == status, (url, data)
        self.pages.append(response.text)
        return response.text

    def study(self, **fields):
        return make_study(self.topic, f"study-{Study.objects.count()}", **fields)

    def begin(self, person):
        url = reverse("judge", args=[person.token])
        return url, self.visit(url, filled_in(self.visit(url)))

    def join(self, study, visitor):
        self.client.cookies.clear()
        url = f"{reverse('join', args=[study.join_token])}?PROLIFIC_PID={visitor}"
        page = self.visit(url, filled_in(self.visit(url)))
        person = study.participants.exclude(consented_at=None).latest("consented_at")
        return person, reverse("judge", args=[person.token]), page

    def to_the_end(self, url, page, passing=True):
        """A real reply is a number, and an attention check is not."""
        while 'id="pair"' in page:
            a_is_real = re.search(r'class="reply".*?<p [^>]*>(.)', page, re.DOTALL)[1].isdecimal()
            page = self.visit(url, filled_in(page, "A" if a_is_real == passing else "B"))
        return page

    def withdraw(self, url):
        self.visit(f"{url}withdraw/")
        self.visit(f"{url}withdraw/", {})

    def _to_the_debrief(self):
        texts = {"instructions": "400", "background_questions": "500 | 1 | 2", "debrief": "600"}
        study = self.study(opened=False, practice_pairs=1, check_pairs=1, ties=True, **texts)
        person = study.participants.first()
        self.visit(reverse("judge", args=[person.token]))
        for step in range(7):
            self.visit(f"{preview_path(study)}?step={step}")
        open_study(study)
        url, briefing = self.begin(person)
        question = briefing.partition('<select name="')[2].partition('"')[0]
        self.visit(url, filled_in(briefing) | {question: "3"}, 422)
        practice = self.visit(url, filled_in(briefing))
        self.visit(url, filled_in(practice, ""), 422)
        self.to_the_end(url, practice)
        self.withdraw(url)

    def _mistakes(self):
        study = self.study()
        person, late = study.participants.all()
        self.visit(reverse("judge", args=[late.token]), {"consent": "yes", "version": "99"})
        url, first = self.begin(person)
        self.visit(f"{url}?undo")
        self.visit(url, filled_in(first, "") | {"comment": "1" * 2001}, 422)
        second = self.visit(url, filled_in(first), headers=HTMX)
        self.visit(url, filled_in(first, "B"))
        self.visit(url, filled_in(first) | {"assignment": "0"})
        self.visit(f"{url}?undo")
        for stop in (pause_study, close_study):
            stop(study)
            self.visit(url, filled_in(second), 409, headers=HTMX)
            self.visit(f"{url}?undo")
        open_study(study)
        replace(person)
        self.visit(f"{url}?undo")
        revoke_link(person)
        self.visit(url, filled_in(second), 404)
        self.visit(url, filled_in(second), 404, headers=HTMX)

    def _failures(self):
        url, page = self.begin(self.study().participants.first())
        self.visit(url, {}, 405, "put")
        self.visit(f"{url}nothing/", status=404)
        self.visit(url, {"comment": "1" * 3_000_000}, 400)
        self.visit("/judge/mistyped/", status=404, headers={"Accept-Language": self.language})
        locked, away = OperationalError("database is locked"), OperationalError("no connection")
        for cause, status in ((locked, 503), (away, 503), (ValueError(), 500)):
            with patch("annotation.judging.queue_sql.card", side_effect=cause):
                self.visit(url, filled_in(page), status)
                self.visit(url, filled_in(page), status, headers=HTMX)

    def _crowds(self):
        checks = {"check_pairs": 2, "screen_out_after": 2}
        study = self.study(enrolment="prolific", **checks, **CODES)
        link = reverse("join", args=[study.join_token])
        self.visit(link, status=400)
        for visitor, passing in enumerate((True, False)):
            _, url, page = self.join(study, visitor)
            self.to_the_end(url, page, passing)
            self.withdraw(url)
        self.withdraw(self.join(study, 2)[1])
        _, url, _ = self.join(study, 3)
        with patch("annotation.judging.enrolment.has_room", return_value=False):
            self.visit(f"{link}?PROLIFIC_PID=4")
        for stop in (pause_study, close_study):
            stop(study)
            self.visit(url)
        set_join_link(study, working=False)
        self.visit(f"{link}?PROLIFIC_PID=4", status=404)

        study = self.study(enrolment="open", annotator_count=1, **CODES)
        person, url, _ = self.join(study, 0)
        self.client.cookies.clear()
        self.visit(reverse("join", args=[study.join_token]))
        replace(person)
        self.visit(url)

    def _screening(self):
        url, briefing = self.begin(
            self.study(background_questions="500 | 1 [screen out] | 2").participants.first()
        )
        question = briefing.partition('<select name="')[2].partition('"')[0]
        self.visit(url, filled_in(briefing) | {question: ""}, 422)
        self.visit(url, filled_in(briefing) | {question: "1"})

    def _on_scales(self):
        claims, texts = self.topic.claims.all(), list(CounterNarrative.objects.filter(text="3001"))
        kpis = self.topic.kpis.all()
        settings = {"enrolment": "invited", "annotator_count": 3, "check_pairs": 1}
        study = new_experiment(self.topic, screen_out_after=1, **settings)
        save_experiment(study, claims, {"1": texts}, [belief_scale(), *map(claim_scale, kpis)])
        open_study(study)
        first, second, third = study.participants.all()
        url, page = self.begin(first)
        self.visit(url, Page(page).form(""), 422)
        check = self.visit(url, Page(page).form(1), headers=HTMX)
        self.visit(url, Page(page).form(2))
        self.visit(url, Page(page).form(2) | {"item": "99"})
        self.visit(url, Page(check).form())
        self.visit(f"{url}withdraw/")
        self.visit(f"{url}withdraw/", {"stop": "yes"})
        Topic.objects.update(claim_kind="false")
        url, page = self.begin(second)
        check = Page(self.visit(url, Page(page).form()))
        self.visit(url, check.form((check.check + 1) % 101))
        Topic.objects.update(claim_kind="hateful")
        url, _ = self.begin(third)
        places.replace(third)
        self.visit(url)

        Topic.objects.update(claim_kind="either")
        study = new_rating_study(self.topic, annotator_count=1)
        save_rating_study(study, claims, texts, list(map(reply_scale, kpis)))
        open_study(study)
        url, page = self.begin(study.participants.get())
        self.visit(url, Page(page).form(""), 422)
        Topic.objects.update(claim_kind=self.topic.claim_kind)

    def _other_notices(self):
        study = self.study(written_by="people", annotator_count=3)
        first, *others = study.participants.all()
        url, _ = self.begin(first)
        study.written_by, study.hides_source = "both", True
        save_settings(study)
        self.visit(url)
        for kind, person in zip(("false", "hateful"), others, strict=True):
            Topic.objects.update(claim_kind=kind)
            self.to_the_end(*self.begin(person))
        for written in ({"text": "3001"}, {"origin": "supplied"}):
            CounterNarrative.objects.filter(**written).update(origin="rehearsal")
            study = self.study(allocation="overlap", pairs_per_claim=15)
            Study.objects.filter(pk=study.pk).update(kind="validation")
            self.begin(study.participants.first())
