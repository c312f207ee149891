"""Calibration: a panel is the judge of pairs that people judged, to show if it can be trusted."""
