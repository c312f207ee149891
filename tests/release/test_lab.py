"""A lab that a release stored opens whole, shows the same, and goes on."""

import csv
import json
import re
import zipfile

import pytest
from django.test import Client, override_settings
from django.utils.module_loading import import_string

from agents.providers.registry import PROVIDERS
from tests.release.comparing import losses
from tests.release.releases import each_case, each_release
from tests.release.using import analyst, command, fetched, judge, look, printed, saved_calls

pytestmark = [pytest.mark.database, pytest.mark.usefixtures("undrawn")]
both_ways = pytest.mark.parametrize("way", ["database", "backup"])
# The places of results that a release got wrong. Each must still be there.
CORRECTED = (
    # Chance agreement depended on the texts' ids.
    r"/agreement(_by_annotators)?/\d+/(value|low|high|kappa|chance_agreement)",
    # It said that every p took judgments as independent.
    r"--sections validation [^/]*/warnings/2",
    # Two warnings now name the rankings, and the interval, of which they are true.
    r"report adaptive --sections rankings,position [^/]*/warnings/3",
    r"report first-source --sections validation [^/]*/warnings/5",
    # The effects model gave everyone one taste, and the library a fixed prior.
    r"/position/\d+/adjusted_\w+",
    r"/(strengths|effects|main_effects)/\d+/(strength|effect|low|high|p_best|p_near_best)",
    r"export_library .*/rows/\d+/(strength|low|high|rank)",
    # A simulation's intervals were too narrow with few claims.
    r"run_report \d+( --table differences/rows|/differences)/\d+/(low|high|p)",
    # Whoever had left long ago read as "judging", with "pairs still to judge".
    r"export_annotators (half/rows/3|adaptive/rows/1)/state",
    r"report (half [^/]*/warnings/3|adaptive [^/]*/warnings/1)",
    # A drop-out's pairs were counted after their handover, and a skipped pair was shown again.
    r"export_codebook .*/(annotators\.pairs|assignments\.skipped)/meaning",
    # A simulation did not check its texts' facts.
    r"launch simulation parent=1 model=dry/calls",
    # The progress of four unfinished runs left out the calls of a step that was under way.
    r"(run_report (19|20|25|26)|/runs/.*/results/(18|19|24|25))/progress/done",
)
# The same intervals, as a simulation's page showed them.
CORRECTED_ON_PAGES = r"/run/12//numbers/(0\.617|132\.2|161\.7)"
# A released simulation's two writers had different rules, and its report did not say so.
NEW_WARNING = "The vanilla writer's prompt lacked"
# The tables that those figures put in order, and what tells their rows apart.
RANKED = r"/(strengths|effects|main_effects)$|export_library .*/rows$"
ROW_NAMES = "claim", "kpi", "question", "text", "technique", "style", "factor", "level"


def unranked(value, path=""):
    """With the rows of ranked tables in an order that their figures cannot change."""
    if isinstance(value, dict):
        return {name: unranked(each, f"{path}/{name}") for name, each in value.items()}
    if re.search(r"export_codebook .*/rows$", path):
        # A new column brings a new row.
        return {f"{row['file']}.{row['column']}": row for row in value}
    if path.endswith("/warnings") and isinstance(value, list):
        return [each for each in value if not str(each).startswith(NEW_WARNING)]
    if re.search(RANKED, path):
        return sorted(value, key=lambda row: [row.get(name, "") for name in ROW_NAMES])
    return value


def assert_nothing_lost(recorded, now):
    corrected = re.compile(f"({'|'.join(CORRECTED)}) was |{CORRECTED_ON_PAGES} is gone")
    found = losses(unranked(recorded), unranked(now))
    lost = [line for line in found if not corrected.search(line)]
    assert not lost, "\n".join(lost[:30])


def assert_looks_the_same(views, lab):
    assert_nothing_lost(views, {view: look(view, lab) for view in views})


def rows_in(backup):
    """By table, then by id."""
    with zipfile.ZipFile(backup) as archive:
        tables = {}
        for table, about in json.loads(archive.read("manifest.json"))["tables"].items():
            rows = map(json.loads, archive.read(f"tables/{table}.jsonl").splitlines())
            tables[table] = {row[0]: dict(zip(about["columns"], row, strict=True)) for row in rows}
        return tables


@each_release
@both_ways
def test_every_stored_value_is_kept(release, lab, tmp_path):
    (tmp_path / "secret_key").touch()
    command("backup", tmp_path / "again.zip")
    assert_nothing_lost(rows_in(release.folder / "backup.zip"), rows_in(tmp_path / "again.zip"))


@each_release
@both_ways
# The `settings` fixture would end after the lab, and put the lab's data folder back.
@override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.PBKDF2PasswordHasher"])
def test_the_password_and_the_token_work(lab):
    browser = Client()
    browser.post("/admin/login/", {name: lab[name] for name in ("username", "password")})
    assert "Myths about bats" in fetched(browser, "/admin/annotation/topic/").text
    assert fetched(analyst(lab["token"]), "/api/v1/topics/bats/").json()["slug"] == "bats"
    assert analyst(lab["token"] + "x").get("/api/v1/topics/").status_code == 401


@each_case("views")
def test_pages_reports_and_tables_give_what_they_gave(case, lab):
    assert_looks_the_same(case, lab)


@each_release
def test_the_api_takes_the_same_options_for_each_kind_of_run(release, lab):
    assert_looks_the_same(release.surface["launches"], lab)


@each_case("judged")
@both_ways
def test_a_link_goes_on_at_the_same_pair_and_finishes(case, lab):
    assert {link: judge(link) for link in case["screens"]} == case["screens"]
    assert_looks_the_same(case["views"], lab)


@each_case("resumed")
def test_a_run_resumes_to_the_same_result_and_repeats_no_call(case, lab, monkeypatch):
    provider = import_string(PROVIDERS["rehearsal"].implementation.replace(":", "."))
    complete, requests = provider.complete, []

    def counted(self, request):
        requests.append(request)
        return complete(self, request)

    monkeypatch.setattr(provider, "complete", counted)
    saved = saved_calls(case["id"])
    command("resume", case["id"], "--no-budget", "--foreground")
    assert_nothing_lost(case["calls"], saved_calls(case["id"]))
    assert len(requests) == len(case["calls"]) - len(saved)
    assert_looks_the_same(case["views"], lab)


@each_release
def test_an_export_imports(release, lab):
    def choices(rows):
        columns = ("annotator", "claim", "kpi", "left", "right", "left_chosen", "pair_type")
        columns += ("left_text", "right_text", "excluded", "simulated")
        return sorted([row[column] for column in columns] for row in rows)

    file = release.folder / "judgments.csv"
    command("import_judgments", file, "--study", "again")
    exported = csv.DictReader(file.read_text("utf-8-sig").splitlines())
    assert choices(printed("export_judgments again")["rows"]) == choices(exported)
