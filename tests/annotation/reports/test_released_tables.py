"""The tables that 5ef83f7 served under numbered names, with the columns that it gave them."""

import csv
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from analysis.design.planning import Spreads
from analysis.design.simulated_studies import World
from analysis.presentation.assemble import assemble, write_sections
from analysis.report import build_report
from analysis.sections.parts import Labels
from annotation.reports.drawing import figures_put_off
from annotation.reports.files import archive, document_file, section_items

TESTED = "Chance,95% interval,p,Claims,Clustered 95% interval"
KAPPA = "Kappa (chance 0),Kappa's clustered 95% interval"


def written(frame, sections):
    report = build_report(frame, sections)
    with figures_put_off():
        return report, assemble(report, write_sections(report, Labels({}, {}, {}, {})))


def fetched(document, stem):
    content = document_file(f"{stem}.csv", "", document)
    return content and pd.read_csv(io.BytesIO(content), dtype={"Text": str})


@pytest.fixture(scope="module")
def pilot():
    rng = np.random.default_rng(0)
    world = World.drawn(rng, claims=2, techniques=3, styles=3, spreads=Spreads(1, 0, 0, 0.1))
    frame = pd.concat(world.study(12, 4, rng, kpi=kpi) for kpi in ("reach", "warmth"))
    return written(frame.reset_index(drop=True), ["rankings", "effects"])


def test_each_claim_and_kpi_has_a_ranking_of_its_own(pilot):
    report, document = pilot
    assert "Others whose interval overlaps" in fetched(document, "rankings-table-1")
    for number, (_, rows) in enumerate(report.tables["rankings"].groupby(["claim", "kpi"]), 2):
        table = fetched(document, f"rankings-table-{number}")
        assert ",".join(table) == "Rank,Text,Strength,95% low,95% high,Copeland,Judgments"
        assert list(table["Strength"]) == pytest.approx(list(rows["strength"]))
    assert (number, fetched(document, "rankings-table-6")) == (5, None)
    assert b"Claim 2, warmth" in document_file("rankings-table-5.tex", "", document)


def test_prediction_is_the_last_table_of_effects(pilot):
    report, document = pilot
    losses = fetched(document, "effects-table-5")["Log loss"]
    assert list(losses) == pytest.approx(list(report.tables["prediction"]["log_loss"]))


@pytest.mark.usefixtures("undrawn")
def test_the_page_links_its_own_tables_and_the_archive_has_both(pilot):
    document = pilot[1]
    files = zipfile.ZipFile(io.BytesIO(archive("", document)))
    assert {"tables/rankings-table-5.csv", "tables/effects-table-5.tex"} <= {*files.namelist()}
    for section in document.sections:
        for stem, table in section_items(section).items():
            if "-table-" in stem:
                text = files.read(f"tables/{stem}.csv").decode("utf-8-sig")
                header, *rows = csv.reader(text.splitlines())
                assert (header, len(rows)) == ([c.title for c in table.columns], len(table.rows))


def validated(gold):
    rng = np.random.default_rng(0)
    rows = [
        (who, claim, "k", *rng.permutation([new, f"old {new}"]), rng.random() < 0.7, kind, new)
        for who in "abc"
        for claim in "123456"
        for kind in ("high", "low")
        for new in (f"{kind} {n}" for n in range(3))
    ]
    columns = "annotator", "claim", "kpi", "left", "right", "left_chosen", "pair_type", "gold"
    frame = pd.DataFrame(rows, columns=columns)
    return written(frame if gold else frame.assign(gold=""), ["validation"])


def test_validation_keeps_its_five_tables():
    report, document = validated(gold=True)
    tables = [fetched(document, f"validation-table-{n}") for n in range(1, 6)]
    assert [",".join(table) for table in tables] == [
        f"KPI,Judgments,Accuracy,{TESTED},{KAPPA}",
        f"Annotator,KPI,Judgments,Accuracy,{TESTED},{KAPPA}",
        f"KPI,Judgments,Left chosen,{TESTED}",
        f"KPI,Pairs judged by two or more,Agreement,Chance,Clustered 95% interval,{KAPPA}",
        "KPI,Judgments,Gold chosen,Chance,Clustered 95% interval",
    ]
    assert not any(table.isna().any(axis=None) for table in tables)
    binomial = report.tables["validation"].set_index("pair_type")["p"]
    assert [tables[0]["p"][0], tables[2]["p"][0]] == pytest.approx(list(binomial[["high", "low"]]))
    assert [table["Chance"][0] == 0.5 for table in tables] == [True, True, True, False, True]


def test_validation_with_no_gold_leaves_its_tests_blank():
    table = fetched(validated(gold=False)[1], "validation-table-1")
    assert table[["Accuracy", "p"]].isna().all(axis=None)
