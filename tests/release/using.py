"""Using a lab as its people do. The recording and the tests both look through these functions."""

import csv
import io
import json
import re
from html import unescape
from urllib.parse import parse_qsl

from django.core.management import call_command
from django.test import Client
from django.test.html import parse_html

from agents.models import Call
from cnstudy.models import User

# The test client's own host name is allowed only under pytest.
HOST = {"host": "localhost"}


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue()


def printed(line):
    """What a command prints: JSON, or a CSV table's columns and rows."""
    text = command(*line.split()).removeprefix("\ufeff")
    if text.startswith("{"):
        return json.loads(text)
    table = csv.DictReader(io.StringIO(text))
    return {"columns": dict.fromkeys(table.fieldnames, True), "rows": list(table)}


def researcher(username):
    client = Client(headers=HOST)
    client.force_login(User.objects.get(username=username))
    return client


def analyst(token):
    return Client(headers=HOST | {"authorization": f"Token {token}"})


def fetched(client, url):
    response = client.get(url)
    assert response.status_code == 200, f"{url} answers {response.status_code}"
    return response


def look(view, people):
    """Looks at a lab in the way that `view` names: a word, then a command line or an address."""
    way, _, target = view.partition(" ")
    if way == "command":
        return printed(target)
    if way == "api":
        return fetched(analyst(people["token"]), target).json()
    if way == "launch":
        return launch_offer(analyst(people["token"]), *target.split())
    return {"page": page, "form": form_values}[way](researcher(people["username"]), target)


def launch_offer(client, kind, start, options=""):
    """The options that the API takes for a launch, and the calls that it estimates."""
    launch = {"kind": kind, **dict(parse_qsl(start)), "options": dict(parse_qsl(options))}

    def estimate(body):
        return client.post("/api/v1/runs/estimate/", body, content_type="application/json")

    refusal, answer = estimate(launch | {"options": {"?": 1}}), estimate(launch)
    assert (refusal.status_code, answer.status_code) == (400, 200), (launch, answer.text)
    names = re.findall(r"\w+", refusal.text.partition("Use: ")[2])
    return {"options": dict.fromkeys(sorted(names), True), "calls": answer.json()["calls"]}


def page(client, url):
    """A page's numbers, downloads and next runs, on any tab. Wording and layout may change."""
    html = fetched(client, url).text
    tabs = set(re.findall(r'href="(\?tab=\w+)"', html))
    html += "".join(fetched(client, url + tab).text for tab in tabs)
    html = re.sub(r"<(svg|script|style)\b.*?</\1>", "", html, flags=re.S)
    parts = [text for _, text in re.findall(r"<(td|p|li)\b[^>]*>(.*?)</\1>", html, re.S)]
    words = unescape(re.sub(r"<[^>]+>", " ", " ".join(parts)))
    links = re.findall(r'href="(/admin/[^"]*(?:/run/add/[^"]*|\.csv|\.json))"', unescape(html))
    return {
        "numbers": dict.fromkeys(sorted(re.findall(r"\d+(?:[.,]\d+)*%?", words)), True),
        "links": dict.fromkeys(sorted(links), True),
    }


def form_values(client, url):
    """What the page's form holds before anything is typed."""
    values = {}

    def read(element, select=None):
        given = dict(element.attributes)
        name = given.get("name")
        if element.name == "option" and "selected" in given:
            values.setdefault(select, []).append(given["value"])
        elif element.name == "textarea":
            values[name] = [text for text in element.children if text]
        elif element.name == "input" and given.get("type") in ("checkbox", "radio"):
            values.setdefault(name, []).extend([given.get("value", "on")] * ("checked" in given))
        elif element.name == "input" and given.get("type") in ("text", "number"):
            values[name] = [given.get("value", "")]
        for child in element.children:
            if not isinstance(child, str):
                read(child, name if element.name == "select" else select)

    for form in re.findall(r'<form[^>]*method="post".*?</form>', fetched(client, url).text, re.S):
        read(parse_html(form))
    values.pop(None, None)
    return values


def judge(link, pairs=None, **extra):
    """Simulates an annotator for some pairs, or to the end. Returns what each screen showed."""
    client, screens = Client(headers=HOST), []
    html = fetched(client, link).text
    if 'name="consent"' in html:
        agreed = client.post(link, _hidden(html) | {"share_comments": "yes"}, follow=True)
        # A pool's link leads to one of the annotator's own.
        link, html = agreed.request["PATH_INFO"], agreed.text
    while len(screens) != pairs:
        replies = re.findall(r"Reply [AB]</h2>\s*<p[^>]*>(.*?)</p>", html)
        if not replies:
            break
        screens.append([re.search(r"(Pair|Practice) \d+ of \d+", html)[0], *map(unescape, replies)])
        assert screens[-1] not in screens[:-1], "the answer was not taken"
        answers = _hidden(html)
        for name in _questions(html):
            # A fixed taste that differs by question, with a lapse now and then.
            prefers_left = (replies[0] < replies[1]) ^ ((len(name) + len(screens)) % 4 == 0)
            answers[name] = "A" if prefers_left else "B"
        html = client.post(link, answers | extra, follow=True).text
    return screens


def change_last_answer(link):
    client = Client(headers=HOST)
    html = fetched(client, f"{link}?undo").text
    answers = dict.fromkeys(_questions(html), "B") | {"comment": "Simulated second thoughts."}
    client.post(link, _hidden(html) | answers)


def _questions(html):
    return re.findall(r'type="radio" name="(\w+)"', html)


def _hidden(html):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', html))


def saved_calls(run_id):
    calls = Call.objects.filter(run=run_id)
    return {row["key"]: row for row in calls.values("key", "role", "system", "user", "reply")}
