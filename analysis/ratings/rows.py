"""The checked frame of a study's ratings."""

from typing import Any

import pandas as pd

_OPTIONAL: dict[str, Any] = {
    "condition": "",
    "excluded": False,
    "scale_min": float("nan"),
    "scale_max": float("nan"),
    "aim": "",
}


def prepare(ratings: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The ratings that count, and what to warn of."""
    frame = ratings.assign(**{k: v for k, v in _OPTIONAL.items() if k not in ratings})
    return frame[~frame["excluded"].astype(bool)], []
