"""Every run that a release stored gives a methods paragraph, whatever its kind and state."""

import pytest

from agents.kinds import KINDS
from agents.models import Run
from tests.agents.reading import read
from tests.release.releases import each_release


@pytest.mark.database
@each_release
def test_each_stored_run_has_its_methods(lab):
    runs = Run.objects.all()
    assert set(KINDS) - {run.kind for run in runs} <= {"judge"}
    for run in runs:
        methods = read(run).methods
        assert methods.startswith("REHEARSAL"), run
        assert (f"[The run is {run.status}" in methods) == (run.status != "done"), run
        assert f"cnstudy {run.version}, with seed {run.seed}" in methods
        assert ("Kronfeld" in methods) == (run.kind not in ("checks", "calibration")), run
