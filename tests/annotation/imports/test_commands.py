import csv
import io
import json
from statistics import mean

import pytest
from django.core.management import CommandError, call_command

from annotation.management.files import ExportCommand
from tests.annotation.imports.database import snapshot

pytestmark = pytest.mark.django_db


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def rows(*arguments):
    return list(csv.DictReader(io.StringIO(run(*arguments)[0])))


@pytest.fixture
def judgments_file(tmp_path):
    path = tmp_path / "judgments.csv"
    path.write_text("annotator,claim,left,right,kpi,choice,mood\nann,1,7,5,2,right,fine\n")
    return path


def test_texts_go_in_and_come_out(tmp_path):
    path = tmp_path / "texts.csv"
    path.write_text('claim,text,mood\nBats are blind.,"No, 🦇 see",fine\n', encoding="utf-8")
    assert run("import_texts", path, "--topic", "myths") == (
        "Topic myths: texts added 1, unchanged 0; claims added 1.\n",
        "Warning: These columns are not known and were left out: 'mood'.\n",
    )
    [row] = rows("export_texts", "--topic", "myths")
    assert (row["claim_text"], row["text"]) == ("Bats are blind.", "No, 🦇 see")


def test_judgments_go_in_and_come_out(judgments_file):
    out, err = run("import_judgments", judgments_file, "--study", "pilot")
    assert out == "Study pilot in topic pilot: judgments added 1, unchanged 0.\n"
    assert "Warning: These columns" in err
    [row] = rows("export_judgments", "pilot")
    assert (row["left"], row["right"], row["left_chosen"], row["chosen"]) == ("7", "5", "0", "5")
    [row] = rows("export_assignments", "pilot")
    assert (row["annotator"], row["left"], row["kpis"]) == ("ann", "7", "emotional_engagement")


@pytest.mark.parametrize(
    ("ending", "start"), [("csv", b"\xef\xbb\xbfannotator,"), ("xlsx", b"PK"), ("jsonl", b'{"')]
)
def test_the_ending_chooses_the_format(judgments_file, tmp_path, ending, start):
    run("import_judgments", judgments_file, "--study", "pilot")
    path = tmp_path / f"out.{ending}"
    assert run("export_judgments", "pilot", "--output", path) == ("", f"Wrote {path}.\n")
    assert path.read_bytes().startswith(start)
    assert "added 0, unchanged 1" in run("import_judgments", path, "--study", "pilot")[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("import_texts absent.csv --topic myths", "Cannot read absent.csv: No such file"),
        ("import_judgments bad.csv --study pilot", "Row 3, column 'kpi', value '9'"),
        ("export_judgments absent", "There is no study 'absent'"),
        ("export_assignments absent", "There is no study 'absent'"),
        ("export_texts --topic absent", "There is no topic 'absent'"),
    ],
)
def test_bad_input_is_a_command_error(judgments_file, monkeypatch, tmp_path, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bad.csv").write_text(judgments_file.read_text() + "ann,1,7,5,9,left,\n")
    with pytest.raises(CommandError, match=message):
        run(*arguments.split())
    assert not any(snapshot().values())


def test_an_export_that_nobody_reads_on_lets_go_of_its_rows():
    class ShortPipe(io.StringIO):
        def write(self, line):
            if self.tell():
                raise BrokenPipeError
            return super().write(line)

    source = ({"id": number} for number in range(5))
    with pytest.raises(BrokenPipeError):
        ExportCommand(stdout=ShortPipe()).export(["id"], source, None)
    assert list(source) == []


def test_the_pilot_file_gives_the_papers_figures(pilot_file):
    out, err = run("import_judgments", pilot_file, "--study", "pilot")
    assert "judgments added 7650" in out
    assert err == ""
    out, _ = run("report", "pilot", "--format", "json", "--sections", "consistency,concordance")
    report = json.loads(out)
    consistency, concordance = report["consistency"], report["concordance"]

    mean_r = [mean(row["r"] for row in consistency if row["annotator"] == who) for who in "12345"]
    assert mean_r == pytest.approx([0.774, 0.760, 0.784, 0.783, 0.652], abs=0.001)
    assert len(consistency) == 45
    assert sum(row["p"] < 0.05 for row in consistency) == pytest.approx(34, abs=2)

    kpis = ["persuasiveness", "emotional_engagement", "shareability"]
    mean_w = [mean(row["w"] for row in concordance if row["kpi"] == kpi) for kpi in kpis]
    assert mean_w == pytest.approx([0.376, 0.374, 0.237], abs=0.001)
    common_texts = {(row["claim"], row["n_texts"]) for row in concordance}
    assert common_texts == {("1", 89), ("2", 93), ("3", 95)}
    at_chance = [(row["claim"], row["kpi"]) for row in concordance if row["p"] > 0.2]
    assert at_chance == [("2", "shareability")]
