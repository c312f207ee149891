import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

PILOT_FILE = Path(__file__).resolve().parents[2] / "shared" / "data" / "pilot_judgments.csv"


@pytest.fixture(scope="session")
def pilot_file():
    """The paper's judgments, which are not ours to ship."""
    path = Path(os.environ.get("CNSTUDY_PILOT_FILE", PILOT_FILE))
    if not path.exists():
        pytest.skip("the paper's pilot judgments are absent; set CNSTUDY_PILOT_FILE")
    return path
