import pickle
import shutil
import subprocess
import sys
from dataclasses import fields, replace
from pathlib import Path

import pandas as pd
import pytest

import analysis
from analysis.presentation.methods import StudyDescription, methods_paragraph
from analysis.rendering.figure_sources import figures_from, no_figure
from analysis.report import Report, ReportBuilder, build_report
from analysis.sections import registry
from tests.analysis.sections import volume
from tests.analysis.simulated import choices, high_pairs

JUDGED = pd.concat(
    [choices("a>b", "b>c"), choices("a>c", pair_type="adaptive"), high_pairs([[3, 1], [0, 0]])]
)


@pytest.fixture
def register(monkeypatch):
    def register(**options):
        monkeypatch.setattr(volume, "SECTION", replace(volume.SECTION, **options))
        monkeypatch.setattr(registry, "MODULES", (*registry.MODULES, volume.__name__))

    return register


def chosen(judgments, sections=None):
    return ReportBuilder(judgments, sections).settings.sections


def test_a_file_and_a_line_add_a_section(tmp_path):
    copy = shutil.copytree(Path(analysis.__file__).parent, tmp_path / "analysis")
    shutil.copy(volume.__file__, copy / "sections/reliability")
    listing = copy / "sections/registry.py"
    last = f'    "{registry.MODULES[-1]}",\n'
    line = '    "analysis.sections.reliability.volume",\n'
    listing.write_text(listing.read_text().replace(last, last + line))
    JUDGED.to_csv(tmp_path / "judged.csv", index=False)
    code = (
        "import analysis, pandas; print(*analysis.SECTIONS);"
        "print(analysis.build_report(pandas.read_csv('judged.csv'), ['volume']).volume.n[0])"
    )
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    slow = analysis.report.SLOW_SECTIONS
    *quick, of_any_study = [key for key in analysis.SECTIONS if key not in slow]
    expected = [*quick, "volume", of_any_study, *slow, "3"]
    assert result.stdout.decode().split() == expected, result.stderr


def test_its_table_is_an_attribute_that_survives_storing(register):
    register()
    report = pickle.loads(pickle.dumps(replace(build_report(JUDGED, ["volume"]), warnings=())))
    assert report.volume["n"].tolist() == [3]
    assert report.to_dict()["volume"] == [{"kpi": "k", "n": 3}]
    assert report.effects is None
    assert build_report(JUDGED, ["rankings"]).volume is None
    assert not hasattr(report, "volumes")


@pytest.mark.parametrize(("pairs", "n"), [("all", 7), ("ranking", 3), ("fixed", 2)])
def test_it_gets_the_pairs_that_it_asks_for_and_warns_of_the_rest(register, pairs, n):
    register(pairs=pairs)
    report = build_report(JUDGED, ["volume"])
    warnings = " ".join(report.warnings)
    assert report.volume["n"].tolist() == [n]
    assert ("Counted in validation only: 4 judgments" in warnings) == (pairs != "all")
    assert ("and volume: 1 judgment of adaptive pairs" in warnings) == (pairs == "fixed")
    assert ("volume" in chosen(high_pairs([[1, 0], [0, 0]]))) == (pairs == "all")


def test_it_is_left_out_of_studies_that_it_does_not_suit_unless_named(register):
    register(suits=lambda study: study.extent.texts > 2)
    assert "volume" in chosen(JUDGED)
    assert "volume" not in chosen(choices("a>b"))
    assert chosen(choices("a>b"), ["volume"]) == ("volume",)


def test_it_has_its_place_in_the_document_and_the_methods(register):
    register(slow=True, order=0, methods={"volume": "We counted judgments."})
    report = build_report(JUDGED, ["volume", "rankings"])
    with figures_from(no_figure):
        document = report.to_document()
    assert [section.key for section in document.sections] == ["volume", "rankings"]
    assert "We counted judgments. Texts were" in methods_paragraph(StudyDescription(), report)
    without = build_report(JUDGED, ["rankings"])
    assert "We counted" not in methods_paragraph(StudyDescription(), without)


def test_every_section_gives_the_tables_that_it_declares_and_no_two_share_a_key():
    specs = registry.section_specs()
    assert len(specs) == len(registry.MODULES) + len(registry.AUDIENCE_MODULES)
    keys = [key for spec in specs.values() for key in spec.table_keys]
    assert len(keys) == len(set(keys))
    assert {key for spec in specs.values() for key in spec.methods} <= set(keys)
    others = {field.name for field in fields(Report) if "DataFrame |" not in str(field.type)}
    assert not {*others, "tables", "study", "rehearsal", "simulated"} & set(keys)
    for key, spec in specs.items():
        declared = {table for name in (key, *spec.brings) for table in specs[name].table_keys}
        assert set(build_report(JUDGED, [key], bootstraps=1).tables) == declared
