"""Calibration: a panel judges the pairs of a human study, to show whether it can be trusted."""
