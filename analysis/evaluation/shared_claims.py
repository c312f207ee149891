"""Conditions that may cover different claims, and so compare only on those that they share."""

from collections.abc import Iterable, Sequence

import pandas as pd

NO_COMMON_CLAIM = "No claim is covered by every condition, so there is no mean on common claims."


def in_order(labels: pd.Series, conditions: Sequence[str]) -> list[str]:
    """The conditions that occur, in the order given, or else in their own."""
    found = list(labels.unique())
    if conditions and (unknown := sorted(set(found) - set(conditions))):
        raise ValueError(f"Unknown condition {unknown[0]!r}; use {', '.join(conditions)}.")
    return [name for name in dict.fromkeys(conditions or found) if name in found]


def common_claims(groups: Iterable[pd.DataFrame]) -> list[str]:
    claims = [set(rows["claim"]) for rows in groups]
    return sorted(set.intersection(*claims)) if claims else []
