"""A registered section reaches every place that shows a report."""

import io
import json
import zipfile
from dataclasses import replace

from django.urls import reverse

from analysis.sections import registry
from annotation.reports.building import step_label
from tests.analysis.sections import volume
from tests.cnstudy.lab import member
from tests.factories import Annotator, command, make_study


def test_it_is_in_the_admin_the_command_the_api_and_the_downloads(
    admin_client, client, topic, undrawn, monkeypatch, settings, tmp_path
):
    settings.DATA_DIR = tmp_path
    monkeypatch.setattr(registry, "MODULES", (*registry.MODULES, volume.__name__))
    study = make_study(topic)
    Annotator(client, study.participants.first()).consent().judge(2)
    counts = [{"kpi": slug, "n": 2} for slug in sorted(topic.kpis.values_list("slug", flat=True))]

    page = admin_client.get(reverse("admin:study_report", args=[study.pk]), {"tab": "findings"})
    assert 'id="volume"' in page.text
    printed = json.loads(command("report", study.slug, "--format", "json", "--sections", "volume"))
    assert (printed["volume"], printed["settings"]["sections"]) == (counts, ["volume"])
    api = member("rae", (topic, "researcher"))
    assert api.get(f"/api/v1/studies/{study.slug}/report/").json()["volume"] == counts

    def download(name):
        url = reverse("admin:study_report_file", args=[study.pk, "current", name])
        return admin_client.get(url).content

    assert b"Persuasiveness,2" in download("volume-table-1.csv")
    assert (
        "tables/volume-table-1.tex"
        in zipfile.ZipFile(io.BytesIO(download("report.zip"))).namelist()
    )


def test_the_progress_bar_uses_its_words(monkeypatch):
    monkeypatch.setattr(registry, "MODULES", (*registry.MODULES, volume.__name__))
    monkeypatch.setattr(volume, "SECTION", replace(volume.SECTION, progress="Counting"))
    assert step_label("volume") == "Counting"
