"""A report as a whole: its sections behind a summary, and its methods paragraph."""

from analysis.old_paths import keep_old_names

keep_old_names(__name__)
