"""Every number in every form, command, API call and topic file, just past its limit."""

import re
from html import unescape
from urllib.parse import urlencode

import pytest
from django import forms
from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.test import RequestFactory
from django.urls import reverse

from annotation.admin.studies.design.experiment_plan import SizeForm
from annotation.limits import LARGEST, Limit, limit_of
from annotation.models import Study, Topic
from annotation.pay.amounts import RATE
from annotation.pay.sheet import BONUS_LISTS
from annotation.topic_files import schema
from cnstudy.models import User
from tests.cnstudy.limits import finding
from tests.cnstudy.limits.conftest import launches, writes
from tests.cnstudy.limits.finding import NO_NUMBERS, declared, just_past
from tests.forms import fields_of
from tests.release.using import analyst, command, researcher

pytestmark = pytest.mark.database

STUDIES = "/admin/annotation/study"
# Its form is sent by GET.
PLANNER = f"{STUDIES}/plan-experiment/"
NEW_STUDIES = {
    "create_study": ["--annotators=1", "--pairs-per-claim=1"],
    "create_experiment": ["--participants=9"],
    "create_rating_study": ["--annotators=1", "--ratings-per-text=1"],
}


def changes(statements):
    return [sql for sql in statements if sql.startswith(("INSERT", "UPDATE", "DELETE"))]


def names(bound, text):
    return re.search(rf"(?<![\d.]){re.escape(str(bound))}(?!\d)", text.replace(",", ""))


def pages():
    """Each address with a number to type, and what to send beside that page's own fields."""
    topic = Topic.objects.get(slug="bats")
    systems = ("--topic", "bats", "--annotators", 1, "--compare-conditions", "--open")
    command("create_study", "systems", *systems)
    rated = ("--topic", "bats", *NEW_STUDIES["create_rating_study"], "--open")
    command("create_rating_study", "rated", *rated)
    pk = dict(Study.objects.values_list("slug", "pk"))
    for form, start, _ in launches():
        yield f"/admin/agents/run/add/{form.kind}/?{urlencode(start)}", {}
    for compares in Study.Compares.values:
        yield f"{STUDIES}/add/?topic=bats", {"compares": compares, "fields_for": compares}
        yield f"{STUDIES}/plan/", {"compares": compares, "topic": topic.pk}
    yield f"{STUDIES}/plan/", {"study": pk["second-round"]}
    yield PLANNER, {}
    yield "/admin/agents/run/14/budget/", {"budget_calls": "many"}
    for page in (
        f"{STUDIES}/{pk['second-round']}/design/",
        f"{STUDIES}/{pk['half']}/settings/",
        f"{STUDIES}/{pk['half']}/pairs/add/",
        f"{STUDIES}/{pk['systems']}/pairs/add/",
        f"{STUDIES}/{pk['systems']}/annotators/add/",
        f"{STUDIES}/{pk['rated']}/annotators/add/",
        f"{STUDIES}/import-pairs/?topic=bats",
        f"/admin/annotation/topic/{topic.pk}/change/",
        "/admin/agents/modelprofile/add/",
        "/admin/agents/run/prompts/generator.system/",
    ):
        yield page, {}


@pytest.fixture
def checked(monkeypatch):
    """The forms that have been validated."""
    seen, validate = [], forms.BaseForm.full_clean

    def noting(form):
        validate(form)
        if form.is_bound and not isinstance(form, forms.formsets.ManagementForm):
            seen.append(form)

    monkeypatch.setattr(forms.BaseForm, "full_clean", noting)
    return seen


def test_forms(lab, checked):
    browser, tried = researcher(lab["username"]), set()

    def post(url, data):
        checked.clear()
        with writes() as statements:
            response = (browser.get if url == PLANNER else browser.post)(url, data)
        assert (response.status_code, changes(statements)) == (200, []), url
        numbers = {
            form.add_prefix(name): (form, name)
            for form in checked
            for name in finding.numbers_of(form.fields)
        }
        return unescape(response.text), numbers

    for url, more in list(pages()):
        data = fields_of(browser.get(url).text) | more
        # An empty form is refused, and shows which numbers it has.
        _, numbers = post(url, _formsets(data) | more)
        assert numbers, url
        limits = {key: declared(*finding.fields_behind(*at)) for key, at in numbers.items()}
        for side in (0, 1):
            past = {key: just_past(limit)[side] for key, limit in limits.items()}
            page, refused = post(url, data | {key: value for key, (value, _) in past.items()})
            for key, (form, name) in refused.items():
                fault = " ".join(form.errors.get(name, ()))
                assert names(past[key][1], fault), (url, key, fault)
                assert form[name].is_hidden or form.errors[name][0] in page, (url, key)
        for key, (form, name) in numbers.items():
            _takes_no_more(limits[key], finding.fields_behind(form, name))
            model = getattr(getattr(form, "_meta", None), "model", None)
            tried |= {(owner, name) for owner in (*type(form).__mro__, model)}

    tried |= _planned_sizes(browser)
    request = RequestFactory().get("/")
    request.user = User.objects.get(username=lab["username"])
    # A page may drop a field, as a run with no model drops its budget. Another must show it.
    owners, shown = {owner for owner, _ in tried}, {finding.declaration(*each) for each in tried}
    untried = [
        (owner, name)
        for owner, name in finding.form_numbers(request)
        if owner not in owners or finding.declaration(owner, name) not in shown
    ]
    assert untried == [], "Add their pages to `pages`."


def _planned_sizes(browser):
    """Nobody types these: the planner's button sends them, and a refusal leads back there."""
    command("create_experiment", "sized", "--topic", "bats", *NEW_STUDIES["create_experiment"])
    study = Study.objects.get(slug="sized")
    url = reverse("admin:experiment_resize", args=[study.pk])
    page = browser.get(PLANNER, {"study": study.pk}).text
    sent = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page))
    numbers = finding.numbers_of(SizeForm.base_fields)
    for name in numbers:
        for value, _ in just_past(declared(SizeForm.base_fields[name])):
            with writes() as statements:
                browser.post(url, sent | {name: value})
            assert changes(statements) == [], name
    browser.post(url, sent)
    study.refresh_from_db()
    assert study.annotator_count == int(sent["annotator_count"]) != 9
    return {(SizeForm, name) for name in numbers}


def _formsets(data):
    return {name: value for name, value in data.items() if name.endswith("_FORMS")}


def _takes_no_more(limit, fields):
    def check(text):
        value = fields[0].clean(text)
        for field in fields[1:]:
            field.run_validators(value)
        return value

    for bound in (limit.low, limit.high):
        assert check(str(bound)) == bound
    for text in NO_NUMBERS:
        with pytest.raises(ValidationError):
            check(text)


def test_commands(lab):
    tried = 0
    for words, parser, action in finding.command_numbers():
        place = " ".join([*words, *action.option_strings[:1]])
        limit, before = action.type, []
        if action.metavar == "AMOUNT":
            # Money stays text, so that it is exact.
            limit = RATE if action.dest == "hourly_rate" else limit_of(Study, action.dest)
            sizes = NEW_STUDIES.get(words[0])
            before = ["new", "--topic=bats", *sizes] if sizes else ["half"]
        else:
            assert isinstance(limit, Limit), f"{place} has no limit"
            assert limit.low != -LARGEST, f"{place} has no lower limit"
            assert [limit(str(bound)) for bound in (limit.low, limit.high)] == [
                limit.low,
                limit.high,
            ]
        assert str(limit) in action.help, place
        flag = "".join(f"{each}=" for each in action.option_strings[:1])
        with writes() as statements:
            (above, high), (below, low) = just_past(limit)
            with pytest.raises(CommandError) as refusal:
                command(*words, *before, flag + above)
            assert names(high, str(refusal.value)), (place, refusal.value)
            for text in (below, *NO_NUMBERS):
                # The rest go straight to its parser, which takes long to build.
                given = [flag + text] if flag else ["--", text]
                with pytest.raises(CommandError) as refusal:
                    command(*words, *before, *given) if before else parser.parse_args(given)
                assert text != below or names(low, str(refusal.value)), (place, refusal.value)
        assert changes(statements) == [], place
        tried += 1
    assert tried > 150


def test_the_api(lab):
    client, tried = analyst(lab["token"]), 0
    rows = {"studies": "second-round", "topics": "bats", "runs": "14"}

    def refusal(method, path, body):
        with writes() as statements:
            response = getattr(client, method)(path, body, content_type="application/json")
        assert (response.status_code, changes(statements)) == (400, []), (path, body)
        return response.json()

    def try_all(method, path, limits, around=dict, within=dict):
        for side in (0, 1):
            past = {name: just_past(limit)[side] for name, limit in limits.items()}
            faults = within(refusal(method, path, around({n: v for n, (v, _) in past.items()})))
            for name, (_, bound) in past.items():
                assert names(bound, " ".join(faults[name])), (path, name, faults[name])
        for text in NO_NUMBERS:
            faults = within(refusal(method, path, around(dict.fromkeys(limits, text))))
            assert limits.keys() <= faults.keys(), (path, text)
        return len(limits)

    for method, path, numbers, query in finding.api_operations():
        path = re.sub(r"{\w+}", rows.get(path.split("/")[3], "1"), path)
        if numbers:
            tried += try_all(method, path, {name: limit for name, (_, limit) in numbers.items()})
        for field, limit in numbers.values():
            for bound in (limit.low, limit.high) if field else ():
                assert field.run_validation(str(bound)) == bound
        for name in query:
            most = 999_999_999 if name == "page_size" else LARGEST
            assert client.get(path, {name: most}).status_code == 200
            assert names(most, str(refusal("get", path, {name: most + 1}))), (path, name)
            for text in ("-1", *NO_NUMBERS):
                refusal("get", path, {name: text})
    for text in (*dict(just_past(RATE)), *NO_NUMBERS):
        pay, rate = "/api/v1/studies/half/pay/", {"hourly_rate": text}
        assert names(RATE.high, str(refusal("get", pay, rate)))
        assert names(RATE.high, str(refusal("post", pay, rate | {"list": BONUS_LISTS[0]})))
    for form, start, options in launches():
        offered = form.base_fields
        numbers = [
            name
            for name in finding.numbers_of(offered)
            if "budget" not in name or "model" in options
        ]
        tried += try_all(
            "post",
            "/api/v1/runs/",
            {name: declared(offered[name]) for name in numbers},
            lambda given, kind=form.kind, start=start: {"kind": kind, **start, "options": given},
            lambda faults: faults["options"],
        )
    assert tried > 90
    for number in ("1e309", "NaN", "9" * 5000):
        refusal("patch", "/api/v1/topics/bats/", f'{{"max_words": {number}}}')


def test_topic_files(lab, tmp_path):
    described = schema.TopicFile.model_json_schema()
    numbers = {
        name: Limit(rule["minimum"], rule["maximum"])
        for part in (described, *described["$defs"].values())
        for name, field in part.get("properties", {}).items()
        for rule in field.get("anyOf", [field])
        if rule.get("type") in ("integer", "number")
    }
    assert numbers == {"max_words": limit_of(Topic, "max_words")}
    file, limit = tmp_path / "topic.yaml", numbers["max_words"]
    for text, bound in (*just_past(limit), *((text, None) for text in (".nan", *NO_NUMBERS))):
        file.write_text(f"slug: new\nname: New\nmax_words: {text}\n")
        with writes() as statements, pytest.raises(CommandError, match="max_words") as refusal:
            command("load_topic", file)
        assert bound is None or names(bound, str(refusal.value))
        assert changes(statements) == []


@pytest.mark.parametrize(
    "address",
    [
        "/admin/annotation/counternarrative/?claim__topic__id__exact=",
        "/admin/agents/run/add/refinement/?clone=",
        "/admin/agents/run/add/refinement/?topic=bats&example_ids_shareability=",
    ],
)
def test_an_id_that_is_too_long_breaks_no_page(lab, address):
    for digits in (30, 5000):
        assert researcher(lab["username"]).get(address + "9" * digits).status_code in (
            200,
            302,
            404,
        )
