"""Only annotation/models/counting.py may select by exclusion, or compare the chosen text.

Other code may store, show and export both. The check reads syntax, so it cannot follow a value
into a variable of another name. `analysis` works on exported rows, and is not checked.
"""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
HOME = "annotation/models/counting.py"

LOOKUP = re.compile(r"(^|__)(excluded|chosen|chosen_id)($|__)")
CHOSEN = re.compile(r"chosen(_id|_key|_pk)?")
SELECTING = {"filter", "exclude", "get", "get_object_or_404", "Q", "When"}
SQL = re.compile(r"\b(WHERE|WHEN|AND|OR)\s+(NOT\s+)?(\w+\.)?(excluded|chosen_id)\b")


def last_name(node):
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
        case ast.Subscript(slice=ast.Constant(str(name))):
            return name
    return ""


def conditions(node):
    """The expressions whose truth `node` asks for."""
    match node:
        case ast.If(test) | ast.IfExp(test) | ast.UnaryOp(ast.Not() | ast.Invert(), test):
            return [test]
        case ast.BoolOp(values=tests) | ast.comprehension(ifs=tests):
            return tests
    return []


def breaks_the_rule(node):
    match node:
        case ast.Call(function, _, keywords) if last_name(function) in SELECTING:
            return any(LOOKUP.search(keyword.arg or "") for keyword in keywords)
        case ast.Call(function, [ast.Constant(str(path))]):
            return last_name(function) in ("F", "OuterRef") and bool(LOOKUP.search(path))
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
            return any(CHOSEN.fullmatch(last_name(side)) for side in (left, right))
        case ast.Constant(str(text)):
            return bool(SQL.search(text))
    tests = [test for test in conditions(node) if not isinstance(test, ast.Name)]
    return "excluded" in map(last_name, tests)


def breaches(source):
    if "excluded" not in source and "chosen" not in source:
        return []
    return [ast.unparse(node) for node in ast.walk(ast.parse(source)) if breaks_the_rule(node)]


def test_no_other_module_decides_what_counts_or_who_won():
    found = {
        path.relative_to(ROOT).as_posix(): lines
        for package in ("annotation", "agents", "cnstudy")
        for path in (ROOT / package).rglob("*.py")
        if "migrations" not in path.parts and (lines := breaches(path.read_text()))
    }
    assert found.pop(HOME)
    assert found == {}


@pytest.mark.parametrize(
    "source",
    [
        "Assignment.objects.filter(done=True, participant__excluded=False)",
        "people.exclude(excluded=True)",
        "Count('pk', filter=~Q(chosen=F('assignment__pair__gold')))",
        "pairs.filter(gold=OuterRef('chosen'))",
        "[person for person in people if not person.excluded]",
        "rows[~rows['excluded']]",
        "int(chosen_id == left_id)",
        "np.where(choices['chosen'] == choices['left'], 1, -1)",
        "sql = 'SELECT * FROM annotation_participant p WHERE NOT p.excluded'",
    ],
)
def test_the_check_finds_a_reader_that_decides_for_itself(source):
    assert breaches(source)
