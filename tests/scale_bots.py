"""Taking part in an experiment or a rating study through its real pages."""

import html
import re
from dataclasses import dataclass

from django.urls import reverse

from tests.forms import fields_of


@dataclass
class Page:
    """What a participant can tell of a page with a claim or a scale."""

    html: str

    @property
    def is_item(self):
        return 'id="item"' in self.html

    @property
    def claim(self):
        return self._text("claim")

    @property
    def reply(self):
        return self._text("reply")

    @property
    def scales(self):
        """The lowest and highest point of each, by the name of its field."""
        found = {}
        for part in self.html.split('<div class="scale"')[1:]:
            ends = re.findall(r'<bdi dir="ltr">(-?\d+)', part)
            found[re.search(r'name="(scale_\d+)"', part)[1]] = int(ends[0]), int(ends[-1])
        return found

    @property
    def check(self):
        """The answer that an attention check asks for. None on any other page."""
        if self.claim is not None:
            return None
        wording = re.search(r'class="wording"[^>]*>(?:<span[^>]*>)?([^<]*)', self.html)[1]
        return int(re.search(r"-?\d+", html.unescape(wording))[0])

    def form(self, value=None):
        """Filled in with one value or a list of them. Without, it passes a check."""
        values = []
        for low, high in self.scales.values():
            usual = (low + high) // 2 if self.check is None else self.check
            values.append(usual if value is None else value)
        values = value if isinstance(value, list) else values
        return fields_of(self.html) | dict(zip(self.scales, values, strict=True))

    def _text(self, name):
        found = re.search(f'class="{name}">.*?<p [^>]*>(.*?)</p>', self.html, re.DOTALL)
        return found and html.unescape(found[1])


class Bot:
    def __init__(self, client, participant_or_url):
        """The address may be a study's link, from which it follows on to their own."""
        self.client, self.url, self.seen = client, participant_or_url, []
        if not isinstance(self.url, str):
            self.url = reverse("judge", args=[participant_or_url.token])
        self.reload()

    def reload(self):
        return self._read(self.client.get(self.url, follow=True))

    def post(self, data, **options):
        return self._read(self.client.post(self.url, data, follow=True, **options))

    def begin(self, background=()):
        """Consent, and answer the background questions in their order."""
        if 'name="consent"' in self.page.html:
            self.post(fields_of(self.page.html))
        if 'name="briefed"' in self.page.html:
            fields = fields_of(self.page.html)
            asked = [name for name in fields if name.startswith("about_")]
            self.post(fields | dict(zip(asked, background, strict=False)))
        return self

    def answer(self, value=None):
        self.seen.append(self.page)
        self.post(self.page.form(value))
        assert self.status == 200, self.page.html
        return self

    def leave(self, keep_answers=False):
        data = {"stop": "yes"} if keep_answers else {}
        return self._read(self.client.post(f"{self.url}withdraw/", data, follow=True))

    def _read(self, response):
        if response.redirect_chain:
            self.url = response.redirect_chain[-1][0].partition("?")[0]
        self.page, self.status = Page(response.text), response.status_code
        return self


def take_part(client, participant_or_url, answer=None, pages=None, background=()):
    """Consent and answer that many pages, or all. Returns the Bot, with `.page` and `.seen`.

    `answer` is a number, or a function of the Bot that gives one, a list with one for each scale,
    or None for the middle. Attention checks are passed.
    """
    bot = Bot(client, participant_or_url).begin(background)
    while bot.page.is_item and len(bot.seen) != pages:
        asks = bot.page.scales and bot.page.check is None
        bot.answer((answer(bot) if callable(answer) else answer) if asks else None)
    return bot
