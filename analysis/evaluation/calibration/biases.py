"""What sways a model apart from the texts' merit: their order and their length."""

from functools import partial

import pandas as pd

from analysis.evaluation.calibration import intervals
from analysis.evaluation.calibration.terms import CHANCE, MEASURE_COLUMNS

# These describe a judge, which is then trusted with other claims. So any two are clusters.
_share = partial(intervals.share_of, claims_from=2)
_mean = partial(intervals.mean_of, claims_from=2)


def biases(verdicts: pd.DataFrame, pairs: pd.DataFrame, kpis: list[str]) -> pd.DataFrame:
    """The model's from `pair_verdicts`, and people's from `with_people`. A pair counts once."""
    rows = []
    for kpi in kpis:
        model, both = (table[table["kpi"] == kpi] for table in (verdicts, pairs))
        found = {
            "model_left": (_share(model, "panel_left"), CHANCE),
            "people_left": (_share(both, "people_left"), CHANCE),
            # No level of flips is neutral, so they have no chance.
            "flips": (_share(model.assign(flips=1 - model["steady"]), "flips"), None),
            "model_longer": (_share(model, "verdict_longer"), CHANCE),
            "people_longer": (_share(both, "people_longer"), CHANCE),
            "longer_less_people": (_mean(both, both["verdict_longer"] - both["people_longer"]), 0),
        }
        rows += [(kpi, name, *mean, chance) for name, (mean, chance) in found.items()]
    return pd.DataFrame(rows, columns=MEASURE_COLUMNS)
