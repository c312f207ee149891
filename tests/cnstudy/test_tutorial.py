"""The tutorial's commands, read from its Markdown and run in order."""

import json
import re
import shlex
import zipfile
from pathlib import Path
from string import Template

import pytest
from django.core.management import load_command_class
from django.test import Client
from openpyxl import load_workbook

from agents.models import Run
from annotation.models import CounterNarrative, Participant, Study
from tests.factories import Annotator, attentively, command
from tests.scale_bots import take_part

pytestmark = pytest.mark.slow

TUTORIAL = (Path(__file__).resolve().parents[2] / "docs" / "tutorial.md").read_text()
# The test has its own installation and data folder.
SETTING_UP = ("make install", "source .venv/bin/activate", "export CNSTUDY_DATA_DIR=")


def run(line, variables):
    assigned = re.fullmatch(r"(\w+)=\$\((.*)\)", line)
    program, name, *arguments = shlex.split(
        Template(assigned[2] if assigned else line).substitute(variables)
    )
    assert program == "cnstudy"
    if name == "serve":
        # It never ends. tests/cnstudy/test_serving.py runs it.
        load_command_class("cnstudy", name).create_parser(program, name).parse_args(arguments)
        return
    printed = command(name, *arguments)
    if assigned:
        variables[assigned[1]] = printed.strip()
    for token in re.findall(r"/judge/([^/]+)/", printed):
        person = Participant.objects.get(token=token)
        if person.study.uses_scales:
            take_part(Client(), person)
        else:
            Annotator(Client(), person).consent().judge_all(attentively)


def test_the_tutorial_s_commands_run(transactional_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rows in re.findall(r"Save this as `(\S+)`.*?```csv\n(.*?)```", TUTORIAL, re.DOTALL):
        Path(name).write_text(rows)
    variables = {}
    for line in "".join(re.findall(r"```sh\n(.*?)```", TUTORIAL, re.DOTALL)).splitlines():
        if not line.startswith(SETTING_UP):
            run(line, variables)

    report = Path("pilot.html").read_text()
    assert "36 judgments of 12 pairs by 2 annotators" in report
    assert "Applies to: claim 1, Emotional engagement; " in report
    assert load_workbook("judgments.xlsx").active.max_row == 1 + 36
    assert "judgments.csv" in zipfile.ZipFile("pilot.zip").namelist()
    refinement = json.loads(Path("refinement.json").read_text())
    assert (refinement["status"], refinement["rehearsal"]) == ("done", True)
    validation = Study.objects.get(slug="validation-1")
    assert (validation.status, validation.rehearsal) == ("open", True)
    assert "Leaderboard" in Path("systems.html").read_text()
    assert "As stored when the study opened" in Path("plan.html").read_text()
    assert "Of 8 assigned, 8 participants gave an outcome" in Path("belief.html").read_text()
    assert Run.objects.get(kind="judge").status == "done"
    assert CounterNarrative.objects.filter(claim__topic__slug="owls", status="pending").count() == 4
