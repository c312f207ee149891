"""Read a page's form as a browser would submit it."""

from collections import defaultdict
from html.parser import HTMLParser


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values = defaultdict(list)
        self.select = self.textarea = None

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        name, kind = attributes.get("name"), attributes.get("type")
        if "disabled" in attributes or "__prefix__" in (name or ""):
            self.select = None
        elif tag == "input" and name and kind not in ("file", "submit"):
            if kind not in ("checkbox", "radio"):
                self.values[name].append(attributes.get("value") or "")
            elif "checked" in attributes:
                self.values[name].append(attributes.get("value", "on"))
        elif tag == "select":
            self.select = name
        elif tag == "option" and self.select:
            if "selected" in attributes or self.select not in self.values:
                self.values[self.select] = [attributes["value"]]
        elif tag == "textarea":
            self.textarea = name

    def handle_data(self, data):
        if self.textarea:
            self.values[self.textarea] = [data.removeprefix("\n")]
            self.textarea = None


def fields_of(html):
    fields = _Fields()
    fields.feed(html)
    return dict(fields.values)


def submit(client, url, **changes):
    return client.post(url, fields_of(client.get(url).text) | changes, follow=True)
