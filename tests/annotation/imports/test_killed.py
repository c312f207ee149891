"""A real command, killed between two batches."""

import signal

from benchmarks.files import write_judgments
from tests.running import wait_for

STORED = "SELECT count(*) FROM annotation_judgment"


def test_a_killed_import_shows_nothing_and_can_be_run_again_at_once(tmp_path, new_site):
    site, file = new_site(tmp_path), tmp_path / "judgments.csv"
    write_judgments(file, 15_000)
    with site.started("import_judgments", file, "--study", "wave") as running:
        wait_for(lambda: site.execute("SELECT id FROM annotation_pair LIMIT 1"))
        running.process.kill()
        assert running.process.wait() == -signal.SIGKILL
    assert site.execute("SELECT staging FROM annotation_topic") == [(1,)]
    assert "There are none yet" in site.run("export_judgments", "wave", check=False).stderr

    # Its lease has not lapsed, so its rows are still there.
    again = site.run("import_judgments", file, "--study", "wave").stdout
    assert "Study wave in topic wave: judgments added 15000," in again
    site.execute("UPDATE annotation_task SET lease_expires_at = '2000-01-01'")
    with site.started("worker"):
        wait_for(lambda: not site.execute("SELECT id FROM annotation_topic WHERE staging"))
    assert site.execute(STORED) == [(15_000,)]
