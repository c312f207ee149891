"""The commands, flags, routes and Python names that each release offered."""

import inspect
import subprocess
import sys
from functools import reduce
from importlib import import_module
from operator import attrgetter

import pytest

from tests.release import surface
from tests.release.comparing import losses, still_fits
from tests.release.releases import RELEASES, each_release


def test_the_first_release_is_found():
    assert "5ef83f7" in map(str, RELEASES)


@each_release
def test_commands_take_the_same_arguments(release):
    recorded = release.surface["commands"]
    now = {name: surface.arguments(name) for name in surface.own_commands()}
    relaxed = "/required was True, and is False"
    assert [loss for loss in losses(recorded, now) if not loss.endswith(relaxed)] == []
    newly_required = [
        (name, label)
        for name, arguments in recorded.items()
        for label, argument in now[name].items()
        if argument["required"] and label not in arguments
    ]
    assert newly_required == []


@each_release
def test_routes_remain(release):
    assert losses(release.surface["routes"], surface.routes()) == []


@each_release
def test_released_migrations_are_unedited(release):
    assert losses(release.surface["migrations"], surface.migrations()) == []


@each_release
def test_python_names_remain_and_take_the_same_calls(release):
    """A name that has moved needs a row in `analysis/old_paths.py`."""
    broken = []
    for module, names in release.surface["python"].items():
        import_module(module)
        for name, recorded in names.items():
            try:
                now = surface.describe(module, name)
            except AttributeError:
                now = "gone"
            if now == "gone" or not still_fits(recorded, now):
                broken.append(f"{module}:{name} was {recorded}, and is {now}")
    assert not broken, "\n".join(broken)


@each_release
def test_an_old_path_gives_the_same_objects_as_the_new(release):
    """A file that was loaded under two names would have two of each class."""
    for path, names in release.surface["python"].items():
        module = import_module(path)
        home = surface.path_of(module)
        assert import_module(home) is module, path
        package, *below = path.split(".")
        assert reduce(getattr, below, import_module(package)) is module, path
        for name in names:
            value = getattr(module, name, None)
            if inspect.isclass(value) and value.__module__.startswith(surface.PACKAGES):
                home = import_module(surface.path_of(inspect.getmodule(value)))
                assert attrgetter(value.__qualname__)(home) is value, f"{path}:{name}"


def test_a_notebook_imports_old_paths_without_django():
    script = """
import sys, analysis.designs
from analysis.calibration.verdict import Verdict
analysis.designs.__name__, analysis.calibration.verdict.Verdict
print("django" in sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "False\n", result.stderr


@pytest.mark.parametrize(
    ("now", "fits"),
    [
        ("(a, b=1, c=2, *, d, e=3, **more)", True),
        ("(a=0, b=1, *, d=0)", True),
        ("(b=1, a=0, *, d)", False),
        ("(a, c=2, b=1, *, d)", False),
        ("(a, b, *, d)", False),
        ("(a, b=2, *, d)", False),
        ("(a, *, b=1, d)", False),
        ("(a, b=1, *, d, e)", False),
        ("(a, b=1)", False),
        ("attribute", False),
    ],
)
def test_a_signature_may_only_grow(now, fits):
    assert still_fits("(a, b=1, *, d)", now) == fits


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        ({"new": 1, "rows": [{"p": "0.50000001", "new": 2}]}, 0),
        ({"rows": [{"p": "0.501"}]}, 1),
        ({"rows": [{"p": 0.5}]}, 1),
        ({"rows": [{}]}, 1),
        ({"rows": [{"p": "0.5"}] * 2}, 1),
        ({"n": "1.0"}, 1),
        ({"flag": 1}, 1),
    ],
)
def test_a_result_may_only_gain_keys(change, lost):
    recorded = {"rows": [{"p": "0.5"}], "n": "1", "flag": True}
    assert len(losses(recorded, recorded | change)) == lost
