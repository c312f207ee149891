import pytest

from tests.agents.runs.driving import SHORT, refine


@pytest.fixture
def no_progress_bar():
    """Takes the place of the fixture that hides it."""


def test_a_foreground_run_draws_its_progress_to_the_end(model, capsys):
    run = refine(*SHORT)
    last = capsys.readouterr().err.rpartition("\r")[2]
    assert last.startswith(f"{run}: 100%")
    assert " 2/2 " in last
