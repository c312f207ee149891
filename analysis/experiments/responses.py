"""The checked frame of an experiment's responses."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

# A prepared frame names each covariate so, which keeps it apart from the other columns.
COVARIATE = "covariate: "
_OPTIONAL: dict[str, Any] = {
    "text": "",
    "measure": "belief",
    "before": float("nan"),
    "excluded": False,
    "withdrawn": False,
    "scale_min": float("nan"),
    "scale_max": float("nan"),
    "aim": "",
}


def prepare(
    responses: pd.DataFrame, covariates: Sequence[str] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """Everyone who was assigned, drop-outs and the excluded too, and what to warn of."""
    frame = responses.assign(**{k: v for k, v in _OPTIONAL.items() if k not in responses})
    return frame.rename(columns={name: COVARIATE + name for name in covariates}), []
