"""Annotators who chose one side every time, where luck does not explain it."""

import pandas as pd

from analysis.judgments import signs_of

# In a crowd that judges a few pairs of each claim, someone always has a shorter run by luck.
LONG_RUN, CROWD = 10, 20


def one_sided(judgments: pd.DataFrame) -> set[tuple[str, str, str]]:
    """Each annotator, claim and KPI of prepared judgments with a long run of one side.

    A short run counts too if the annotator gave no other answer on that claim and KPI, or in a
    crowd on any claim.
    """
    keys = ["annotator", "claim", "kpi"]
    signs = signs_of(judgments)
    rows = judgments[keys].assign(net=signs, chosen=abs(signs), n=1)
    runs = rows.groupby(keys, observed=True).sum()
    whole = runs
    if rows["annotator"].nunique() > CROWD:
        whole = runs.groupby(["annotator", "kpi"], observed=True).transform("sum")
    is_run = (runs["net"].abs() == runs["chosen"]) & (runs["chosen"] > 1)
    telling = (runs["chosen"] >= LONG_RUN) | (whole["net"].abs() == whole["n"])
    return set(runs.index[is_run & telling])
