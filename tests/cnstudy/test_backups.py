import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test import Client

from agents.models import Run
from annotation.batches.staging import staged
from annotation.models import (
    Allotment,
    Arm,
    EarlierResult,
    Item,
    Judgment,
    OpeningPlan,
    Rating,
    Response,
    Scale,
    Stimulus,
    Study,
)
from cnstudy.backups import writing
from tests.cnstudy.lab import add_scale_studies, everything_stored, make_lab, member
from tests.factories import Annotator, command, make_study, make_topic
from tests.scale_answers import record_pages

pytestmark = pytest.mark.slow


@pytest.fixture
def lab(transactional_db):
    lab = make_lab()
    member("rae", (lab.topic, "owner"))
    return lab


def test_a_lab_moves_to_another_database_and_back_row_for_row(lab, tmp_path, new_site, settings):
    """The other database is SQLite, so on PostgreSQL this crosses between the two both ways."""
    experiment, _ = add_scale_studies(lab).on_scales
    Response.objects.update(covariates={"age": 0.1 + 0.2, "é": None})
    Run.objects.update(results={"none": None, "tiny": 1e-9, "list": ["é", 1]})
    before, there, back = everything_stored(), tmp_path / "there.zip", tmp_path / "back.zip"
    command("backup", there)
    assert there.stat().st_mode & 0o077 == 0
    elsewhere = new_site(tmp_path)
    elsewhere.run("restore", there)
    assert (elsewhere.sqlite_file.parent / "secret_key").read_text() == settings.SECRET_KEY
    elsewhere.run("backup", back)

    make_topic("later")
    with pytest.raises(CommandError, match="holds data"):
        command("restore", back)
    command("restore", back, "--replace")
    assert everything_stored() == before
    assert sum(map(bool, before.values())) > 25
    on_scales = (
        Scale,
        Arm,
        Stimulus,
        EarlierResult,
        OpeningPlan,
        Allotment,
        Item,
        Response,
        Rating,
    )
    assert all(before[model._meta.db_table] for model in on_scales)
    # New rows get new ids, and the old links still work.
    make_topic("after")
    Annotator(Client(), lab.study.participants.first()).judge(1)
    assert Judgment.objects.count() == 6
    # An experiment goes on from its place in the sequence.
    newcomer = record_pages(experiment.participants.last())
    assert newcomer.allotment.number == 3
    assert not newcomer.responses.filter(after=None).exists()


def test_a_backup_from_the_middle_of_a_large_write_restores_without_it(lab, tmp_path):
    before = everything_stored()
    with staged() as (topic, _):
        topic.claims.create(key="half", text="Half imported.")
        Study.objects.filter(pk=make_study(lab.topic, "half").pk).update(topic=topic)
        command("backup", tmp_path / "middle.zip")
    command("restore", tmp_path / "middle.zip", "--replace")
    assert everything_stored() == before


def test_a_backup_is_of_one_instant_and_holds_nobody_up(lab, tmp_path, monkeypatch):
    before, write_table = everything_stored(), writing._write_table
    annotator = Annotator(Client(), lab.study.participants.first())

    def judge_elsewhere():
        annotator.judge(1)
        connection.close()

    def write_between_answers(archive, model):
        if model._meta.model_name in ("assignment", "judgment"):
            with ThreadPoolExecutor(1) as thread:
                thread.submit(judge_elsewhere).result()
        return write_table(archive, model)

    monkeypatch.setattr(writing, "_write_table", write_between_answers)
    command("backup", tmp_path / "lab.zip")
    assert Judgment.objects.count() == 9
    command("restore", tmp_path / "lab.zip", "--replace")
    assert everything_stored() == before


def test_a_damaged_backup_changes_nothing(lab, tmp_path):
    command("backup", tmp_path / "lab.zip")
    make_topic("later")
    before = everything_stored()
    damage = [
        ("tables/annotation_judgment.jsonl", lambda rows: rows.partition(b"\n")[2], "2 of its 3"),
        ("tables/annotation_pair.jsonl", lambda rows: rows[:-9], "damaged"),
        ("tables/annotation_claim.jsonl", lambda rows: rows.replace(b"[", b"[9999", 1), "refused"),
        ("manifest.json", lambda text: text.replace(b"0001_initial", b"0099_later"), "newer"),
    ]
    for damaged, change, cause in damage:
        with (
            zipfile.ZipFile(tmp_path / "lab.zip") as whole,
            zipfile.ZipFile(tmp_path / "x", "w") as copy,
        ):
            for name in whole.namelist():
                copy.writestr(
                    name, change(whole.read(name)) if name == damaged else whole.read(name)
                )
        with pytest.raises(CommandError, match=cause):
            command("restore", tmp_path / "x", "--replace")
    assert everything_stored() == before
