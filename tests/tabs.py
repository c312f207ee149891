"""A page that stays open while others save."""

from copy import copy
from html import unescape

from tests.forms import _Fields


class Tab:
    def __init__(self, client, url):
        self.client, self.url = client, url
        self._show(client.get(url))

    def save(self, changes=()):
        """Submit what is on screen with those changes. The tab then shows the reply."""
        response = self.client.post(self.url, self.fields | dict(changes), follow=True)
        self.saved = bool(response.redirect_chain)
        self._show(response)
        return self

    def duplicate(self):
        return copy(self)

    def _show(self, response):
        assert response.status_code == 200
        fields = _Fields()
        fields.feed(response.text)
        self.fields, self.text = dict(fields.values), unescape(response.text)
