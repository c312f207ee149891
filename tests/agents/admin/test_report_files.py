"""A run's report as files, and the LaTeX of real reports."""

import io
import json
import re
import zipfile

import pytest
from django.core.management import CommandError

from agents.models import PromptVersion
from annotation.reports.files import REHEARSAL_STAMP
from tests.agents.admin.test_pages import url
from tests.agents.runs.driving import SMALL, refine, report
from tests.agents.studying import improved, start
from tests.factories import command, make_study, make_topic, record_answers
from tests.typesetting import pdf_text, typeset


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def by_command(folder, *arguments):
    command(*arguments, "--output", folder / "all.zip")
    return unzipped((folder / "all.zip").read_bytes())


@pytest.mark.figures
def test_every_file_of_a_rehearsal_downloads_and_says_so(admin_client, lone_persona, tmp_path):
    run = refine(*SMALL, "--iterations", 2, model="dry")
    tabs = ("", "findings", "methods")
    pages = "".join(admin_client.get(url("run", run.pk), {"tab": tab}).text for tab in tabs)
    links = set(re.findall(rf'href="({url("run", run.pk)}report[/.][^"]+)"', pages))
    endings = {link.rpartition(".")[2] for link in links}
    assert endings == {"html", "json", "zip", "txt", "svg", "pdf", "png", "csv", "xlsx", "tex"}
    files = {link.rpartition("/")[2]: admin_client.get(link) for link in links}
    assert {response.status_code for response in files.values()} == {200}
    assert json.loads(files["report.json"].content) == report(run)
    for name, content in unzipped(files["report.zip"].content).items():
        if name.endswith(".pdf"):
            (tmp_path / "figure.pdf").write_bytes(content)
            assert REHEARSAL_STAMP in pdf_text(tmp_path / "figure.pdf")
        elif not name.endswith(".png"):
            assert "rehearsal" in content.decode().lower(), name
    assert admin_client.get(url("run_report_file", run.pk, "usage-table-9.csv")).status_code == 404


def test_the_files_hold_no_prompt_or_persona(model, lone_persona, staff_with, tmp_path):
    run = improved(model, *SMALL)
    assert PromptVersion.objects.update(guidance="Secret guidance")
    address = url("run_report_file", run.pk, "report.zip")
    assert staff_with("view_study").get(address).status_code in (403, 404)
    files = unzipped(staff_with("view_run").get(address).content)
    assert files.keys() == by_command(tmp_path, "run_report", run.pk).keys()
    everything = b" ".join(files.values()).decode()
    assert "Secret guidance" not in everything
    assert run.topic.panels.first().personas.get().summary[:40] not in everything
    assert command("run_report", run.pk, "--format", "methods") == files["methods.txt"].decode()
    with pytest.raises(CommandError, match="needs a file"):
        command("run_report", run.pk, "--format", "zip")


@pytest.mark.usefixtures("undrawn")
def test_the_tables_of_study_and_run_reports_compile(moon, model, lone_persona, tmp_path):
    name = "„Przekonująca“ siła"
    moon.kpis.filter(slug="persuasiveness").update(name=name)
    run = improved(model, *SMALL)
    runs = [run, start("simulate", "--from-run", run.pk)]
    study = make_study(
        make_topic("sun"), annotator_count=3, pairs_per_claim=6, allocation="overlap"
    )
    for person in study.participants.all():
        record_answers(person, choose=lambda left, right: "AB"[left < right])
    archives = [by_command(tmp_path, "report", study.slug, "--bootstraps", 20)]
    archives += [by_command(tmp_path, "run_report", each.pk) for each in runs]
    tables = [[files[n].decode() for n in files if n.endswith(".tex")] for files in archives]
    assert min(map(len, tables)) >= 2
    words = typeset([table for some in tables for table in some], tmp_path)
    assert "„Przekonująca“" in words
