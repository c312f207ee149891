"""A study without ties exports byte for byte what it did before there were ties.

forced_choice.json holds the files that `exports_of` gave then, for simulated judgments.
"""

import io
import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from annotation.models import Assignment, Judgment, Participant, Revision
from annotation.reports.archive import write_archive
from tests.cnstudy.lab import member
from tests.factories import Annotator, command, make_study, make_topic

BEFORE = Path(__file__).with_name("forced_choice.json")
NOON = datetime(2025, 3, 4, 12, tzinfo=UTC)
TABLES = ["judgments", "assignments", "annotators", "feedback", "revisions", "codebook"]


def judged_study(client):
    topic = make_topic(claims=1, texts=4)
    topic.kpis.last().delete()
    study = make_study(topic, pairs_per_claim=2, check_pairs=1, repeat_pairs=1, seed=7)
    annotator = Annotator(client, study.participants.first()).consent().judge(1)
    annotator.post(annotator.undo("B") | {"comment": "=Second thoughts", "flag_a": "on"})
    annotator.judge(1, "A").judge(2, "B")
    Judgment.objects.update(seconds=2.5, submitted_at=NOON)
    Assignment.objects.filter(done=True).update(seconds=2.5, answered_at=NOON)
    Revision.objects.update(seconds=1, answered_at=NOON, replaced_at=NOON)
    Participant.objects.exclude(consented_at=None).update(consented_at=NOON)
    study.consent_versions.update(created_at=NOON)
    study.opened_at = NOON
    study.save(update_fields=["opened_at"])
    return study


def exports_of(study, folder):
    files = {f"{name}.csv": command(f"export_{name}", study.slug) for name in TABLES}
    command("export_judgments", study.slug, "--output", folder / "judgments.jsonl")
    files["judgments.jsonl"] = (folder / "judgments.jsonl").read_bytes().decode()
    rows = member("rae", (study.topic, "viewer")).get("/api/v1/judgments/").json()["results"]
    files["api"] = "\n".join(json.dumps(row | {"id": None}) for row in rows)
    write_archive(study, stream := io.BytesIO())
    with zipfile.ZipFile(stream) as archive:
        assert archive.read("judgments.csv").decode("utf-8-sig") == files["judgments.csv"]
        files["design keys"] = " ".join(json.loads(archive.read("design.json")))
    return {name: content.splitlines(keepends=True) for name, content in files.items()}


def test_a_study_without_ties_exports_as_before(db, client, tmp_path):
    assert exports_of(judged_study(client), tmp_path) == json.loads(BEFORE.read_text())
