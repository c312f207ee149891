import math
import subprocess
import sys

import pandas as pd

from analysis.document import Column
from analysis.rendering import tabulating as t

ROWS = [{"kpi": "p", "n": 1200, "share": 0.12345}, {"kpi": "e", "n": 0, "share": None}]
FIELDS = (
    t.text("KPI", "kpi", {"p": "Persuasive"}),
    t.whole("Judgments", "n"),
    t.share("Share", "share"),
    ("Twice", lambda row: str(2 * row["n"]), True),
)


def test_json_rows_and_a_frame_give_one_table_with_its_unrounded_values():
    table = t.table("T", iter(ROWS), *FIELDS)
    assert table.columns[:2] == (Column("KPI"), Column("Judgments", numeric=True))
    assert table.rows == (("Persuasive", "1,200", "12.3%", "2400"), ("e", "0", "n/a", "0"))
    assert table.values == (("Persuasive", 1200, 0.12345, "2400"), ("e", 0, None, "0"))
    assert t.frame_table("T", pd.DataFrame(ROWS), *FIELDS) == table


def test_a_count_beside_fractions_stays_whole():
    frame = pd.DataFrame({"n": [3], "r": [math.nan]})
    table = t.frame_table("T", frame, t.whole("N", "n"), t.decimal("r", "r"))
    assert table.rows == (("3", "n/a"),)


def test_long_tables_start_folded():
    rows, field = [{"n": 1}] * 21, t.whole("N", "n")
    assert [t.table("T", rows[:n], field).collapsed for n in (0, 20, 21)] == [False, False, True]
    frames = (pd.DataFrame(rows[:n]) for n in (12, 13))
    assert [t.frame_table("T", frame, field).collapsed for frame in frames] == [False, True]


def test_the_released_way_to_build_a_table_still_works():
    from analysis.presentation.parts import KPI, Field, interval, table, whole

    frame = pd.DataFrame({"kpi_name": ["P"], "n": [1200], "low": [0.123], "high": [1.0]})
    built = table("T", frame, KPI, Field("N", source="n", as_text=whole), *interval())
    assert built.rows == (("P", "1,200", "0.12", "1.00"),)
    assert built.values == (("P", 1200, 0.123, 1.0),)


def test_it_loads_no_pandas():
    code = f"import sys, {t.__name__}; print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert b"pandas" not in result.stdout.split()
