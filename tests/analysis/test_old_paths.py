"""The ways in which a script can reach an old name. Some work only in a fresh interpreter."""

import pickle
import subprocess
import sys
from importlib import import_module
from pkgutil import resolve_name

import pytest

from analysis.old_paths import MOVED

NAMES = [key for key in MOVED if key.startswith("analysis.") and ":" in key]


@pytest.mark.parametrize("old", NAMES)
def test_no_newer_name_hides_an_old_one(old):
    assert resolve_name(old) is resolve_name(MOVED[old])


def test_a_module_gives_its_old_names_however_it_was_reached():
    lines = ["from importlib import import_module"]
    for key in NAMES:
        old, name = key.split(":")
        lines.append(f"import_module({import_module(old).__name__!r}).{name}")
    lines += [
        "from analysis.adaptive import share; share.fixed_pairs",
        "import analysis.presentation; analysis.presentation.effects.write",
        "from analysis.tables import *; checked, as_json",
        "from analysis.results import *; holm, Result",
    ]
    result = subprocess.run([sys.executable, "-c", "\n".join(lines)], capture_output=True)
    assert result.stderr.decode() == ""


def test_a_pickle_finds_a_class_by_its_old_path_and_name():
    found = pickle.loads(b"canalysis.adaptive.verdict\nVerdict\n.")
    assert found is resolve_name("analysis.design.adaptive.verdict:LeaderVerdict")


def test_a_name_that_never_was_is_an_ordinary_error():
    with pytest.raises(ImportError, match="cannot import name 'nope'"):
        from analysis.results import nope  # noqa: F401
