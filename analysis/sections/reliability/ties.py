"""Sections speak of ties only where there were some."""

import pandas as pd


def has_ties(rows: pd.DataFrame) -> bool:
    """A table that an earlier release made has no such column."""
    return "ties" in rows and bool(rows["ties"].any())
