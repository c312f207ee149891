import os

import pytest


def require(present, reason):
    """Skip where a developer lacks an optional tool. In CI a missing one is a failure."""
    if present:
        return
    if os.environ.get("CNSTUDY_CI"):
        pytest.fail(reason)
    pytest.skip(reason)
