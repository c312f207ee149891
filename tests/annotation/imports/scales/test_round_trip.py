"""An export, imported again with no flag, is the same study and gives the same report."""

import csv
import io
import json
import random
import re
import zipfile

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotation.exports.answers import answer_columns, answer_rows, answers_name
from annotation.judging.flow import withdraw
from annotation.models import CounterNarrative, Response, Study
from annotation.reports.study_report import study_report
from annotation.studies.participants import exclude
from tests.cnstudy.api.test_api import Api, fresh_throttle  # noqa: F401
from tests.cnstudy.lab import member
from tests.factories import command, make_study, record_answers
from tests.scale_bots import take_part
from tests.scale_studies import (
    add_ratings,
    add_responses,
    bare_experiment,
    bare_rating_study,
    topic_with_conditions,
)

pytestmark = pytest.mark.django_db

# In the order that an import gives them.
TOWN = "Town | Ely | Ystad"


def lived_in(study):
    people = list(study.participants.all())
    for number, person in enumerate(people):
        study.participants.filter(pk=person.pk).update(
            background={"Town": ("Ystad", "Ely")[number % 2]}
        )
    exclude(people[0], "Hasty")
    withdraw(people[1])
    return study


@pytest.fixture
def experiment():
    topic = topic_with_conditions()
    CounterNarrative.objects.filter(key="1").update(origin="rehearsal", text="=1+1 is no reply")
    labels = {"simulated": True, "rehearsal": True}
    study = bare_experiment(topic, annotator_count=45, background_questions=TOWN, **labels)
    add_responses(study, {"facts": -8})
    Response.objects.filter(participant__pseudonym__in=["5", "9"]).update(after=None)
    return lived_in(study)


@pytest.fixture
def rating_study():
    topic = topic_with_conditions()
    return lived_in(add_ratings(bare_rating_study(topic, background_questions=TOWN)))


def rows_of(study, background=True):
    return list(answer_rows(study, answer_columns(study, background)))


def tables(study):
    report = study_report(study).to_dict()
    return {k: v for k, v in report.items() if isinstance(v, list) and k != "warnings"}


@pytest.mark.parametrize("kind", ["experiment", "rating_study"])
def test_every_format_gives_the_same_rows_and_report(request, tmp_path, kind):
    study = request.getfixturevalue(kind)
    name = answers_name(study)
    for ending, where in (("csv", []), ("xlsx", ["--topic", "moon"]), ("jsonl", [])):
        file = tmp_path / f"rows.{ending}"
        command(f"export_{name}", study.slug, "--output", file, "--background")
        command(f"import_{name}", file, "--study", ending, *where)
        copy = Study.objects.get(slug=ending)
        assert rows_of(copy) == rows_of(study)
    assert (copy.rehearsal, copy.simulated) == (study.is_experiment,) * 2
    original = tables(study)
    assert original["condition_effects" if study.is_experiment else "ratings"]
    assert tables(copy) == original
    assert original["audiences"] or study.is_rating_study


def test_an_experiment_that_people_left_at_every_page(client, tmp_path):
    study = bare_experiment(topic_with_conditions(), annotator_count=12, claims_per_annotator=2)
    for number, person in enumerate(study.participants.all()):
        bot = take_part(client, person, pages=number if number < 6 else None)
        if number in (2, 5, 7):
            bot.leave(keep_answers=number == 5)
    command("export_responses", "trial", "--output", tmp_path / "rows.csv")
    command("import_responses", tmp_path / "rows.csv", "--study", "copy")
    copy, rows = Study.objects.get(slug="copy"), rows_of(study)
    assert sum(row["withdrawn"] for row in rows) == 2
    assert any(row["before"] is not None and row["after"] is None for row in rows)
    assert rows_of(copy) == rows
    assert tables(copy) == tables(study)


def test_covariates_are_found_again(tmp_path):
    chance, file = random.Random(1), tmp_path / "r.csv"
    rows = [
        f"{n},c,{('control', 'facts')[n % 2]},{chance.randint(0, 100)},"
        f"{chance.choice(['', 1.234, 20, -3])},{chance.choice(['Peru', '=Fiji', ''])}"
        for n in range(60)
    ]
    file.write_text("\n".join(["participant,claim,condition,after,seconds,origin", *rows]))
    flags = "--covariate", "seconds", "--covariate", "origin", "--aim", "higher"
    command("import_responses", file, "--study", "first", *flags)
    command("import_responses", file, "--study", "bare", "--column=seconds=", "--column=origin=")
    first = Study.objects.get(slug="first")
    for ending in ("csv", "xlsx", "jsonl"):
        command("export_responses", "first", "--output", tmp_path / f"e.{ending}")
        command("import_responses", tmp_path / f"e.{ending}", "--study", ending)
        assert rows_of(copy := Study.objects.get(slug=ending)) == rows_of(first)
    assert tables(copy) == tables(first)
    unadjusted = tables(Study.objects.get(slug="bare"))["condition_effects"]
    assert unadjusted[0]["effect"] != tables(first)["condition_effects"][0]["effect"]


@pytest.mark.parametrize("kind", ["experiment", "rating_study", "pairs"])
def test_background_answers_leave_only_by_choice(request, admin_client, client, kind):
    if kind == "pairs":
        study = make_study(topic_with_conditions(), background_questions=TOWN)
        for person in study.participants.all():
            record_answers(person)
        study.participants.update(background={"Town": "Ystad"})
    else:
        study = request.getfixturevalue(kind)
    name, api = answers_name(study), Api(member("rae", (study.topic, "researcher")))
    url = reverse(f"admin:study_{name}", args=[study.pk])
    for wanted in (False, True):
        query = {"background": "true"} if wanted else {}
        copies = [
            command(f"export_{name}", study.slug, *["--background"] * wanted),
            b"".join(admin_client.get(url, query).streaming_content).decode(),
            json.dumps(api("GET", f"{name}/?study={study.slug}{'&background=true' * wanted}")),
        ]
        assert ["Ystad" in copy for copy in copies] == [wanted] * 3
    page = admin_client.get(reverse("admin:study", args=[study.pk])).text
    assert f"{name.capitalize()}, with background answers" in page
    outsider = Api(member("otto"))
    assert not outsider("GET", f"{name}/?background=true")["results"]


@pytest.mark.parametrize("kind", ["experiment", "rating_study"])
def test_the_api_gives_the_exported_rows(request, kind):
    study = request.getfixturevalue(kind)
    api = Api(member("rae", (study.topic, "researcher")))
    given = api("GET", f"{answers_name(study)}/?study={study.slug}&page_size=1000")["results"]
    exported = [row for row in rows_of(study) if not row.get("withdrawn")]
    shared = given[0].keys() & exported[0].keys() - {"submitted_at"}
    assert len(shared) >= 13
    assert [{k: row[k] for k in shared} for row in given] == [
        {k: row[k] for k in shared} for row in exported
    ]
    in_facts = api("GET", f"{answers_name(study)}/?condition=facts&claim=1&excluded=false")
    assert {(r["condition"], r["claim"], r["excluded"]) for r in in_facts["results"]} == {
        ("facts", "1", False)
    }
    [gone] = [row for row in api("GET", "participants/")["results"] if row["withdrawn_at"]]
    assert gone["condition"] == ("facts" if study.is_experiment else None)


@pytest.mark.parametrize("kind", ["experiment", "rating_study"])
def test_the_archive_reproduces_its_report_by_its_own_commands(request, tmp_path, kind):
    study = request.getfixturevalue(kind)
    command("export_study", study.slug, "--output", tmp_path / "study.zip")
    with zipfile.ZipFile(tmp_path / "study.zip") as archive:
        archive.extractall(tmp_path)
        files = {name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}
    rows = {n[:-4]: list(csv.DictReader(io.StringIO(files[n]))) for n in files if n[-3:] == "csv"}
    described = {(row["file"], row["column"]) for row in rows.pop("codebook")}
    assert described == {(name, column) for name in rows for column in rows[name][0]}
    assert "Ystad" not in "".join(files[f"{name}.csv"] for name in rows)
    for name in ("README.txt", "design.json", "codebook.csv"):
        assert not re.findall(r"\b(?:pair|judg)\w*", files[name])
    assert json.loads(files["design.json"])["scales"][0]["highest"] in (5, 100)

    first, second = (line.split() for line in re.findall("    cnstudy (.*)", files["README.txt"]))
    command(first[0], tmp_path / first[1], *first[2:])
    again, original = json.loads(command(*second)), json.loads(files["report.json"])
    key = "condition_effects" if study.is_experiment else "ratings"
    assert again[key] == original[key] != []


def test_an_export_of_another_kind_names_the_right_one(admin_client, experiment):
    for name in ("judgments", "ratings", "assignments", "feedback", "revisions"):
        with pytest.raises(CommandError, match=f"no {name}.*cnstudy export_responses trial"):
            command(f"export_{name}", "trial")
        response = admin_client.get(reverse(f"admin:study_{name}", args=[experiment.pk]))
        assert (response.status_code, "Download its responses" in response.text) == (404, True)
    pairs = make_study(experiment.topic, "paired")
    with pytest.raises(CommandError, match="cnstudy export_judgments"):
        command("export_responses", pairs.slug)
