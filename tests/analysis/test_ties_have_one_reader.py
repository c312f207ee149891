"""Only analysis/judgments.py may read `left_chosen`. As a flag, its 0.5 would pass for a win.

The check reads syntax. Code may still write the column, by keyword.
"""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2] / "analysis"
COLUMN = "left_chosen"
# A model's ratings have a column of the same name, and are never prepared.
OF_RATINGS = ROOT / "evaluation" / "calibration"


def reads_it(node):
    match node:
        case ast.Constant(name) | ast.Attribute(attr=name) if name == COLUMN:
            return True
        case ast.Call(ast.Attribute(attr="query" | "eval"), [ast.Constant(str(text)), *_]):
            return COLUMN in text
    return False


def readings(source):
    return [node.lineno for node in ast.walk(ast.parse(source)) if reads_it(node)]


def test_no_other_module_reads_the_column():
    found = {
        path.relative_to(ROOT).as_posix(): lines
        for path in ROOT.rglob("*.py")
        if OF_RATINGS not in path.parents and (lines := readings(path.read_text()))
    }
    assert found.pop("judgments.py")
    assert found == {}


@pytest.mark.parametrize(
    "source",
    [
        "np.where(rows['left_chosen'], 1, -1)",
        "rows.left_chosen.sum()",
        "rows.groupby('kpi').agg(left=('left_chosen', 'mean'))",
        "rows.query('not left_chosen')",
    ],
)
def test_the_check_finds_a_reader_that_goes_round_the_helpers(source):
    assert readings(source)


def test_writing_the_column_is_allowed():
    assert not readings("rows.assign(left_chosen=answers)")
