import pytest

from analysis.inference.resampling import random_stream
from analysis.report import SECTIONS, ReportBuilder
from benchmarks import growth
from benchmarks.growing_studies import DESIGNS, background_of
from benchmarks.scratch import MISSED


def test_the_designs_have_every_section_between_them():
    studies = (design.simulate(design.base, random_stream(0)) for design in DESIGNS.values())
    builders = (ReportBuilder(study, background=background_of(study)) for study in studies)
    keys = {key for builder in builders for key in builder.settings.sections}
    assert keys == set(SECTIONS)


@pytest.mark.parametrize(("power", "status"), [(1, 0), (1.1, MISSED)])
def test_a_section_that_outgrows_the_judgments_is_a_miss(monkeypatch, capsys, power, status):
    monkeypatch.setattr(growth, "warm_up", lambda: None)
    monkeypatch.setattr(growth, "timings", lambda rows, *_: {"lasso": len(rows) ** power})
    monkeypatch.setattr("sys.argv", ["growth", "validation"])
    assert growth.main() == status
    assert capsys.readouterr().out.count("MISSED") == 3 * bool(status)
