"""What researchers do with a study: review its texts, open and change it, and manage annotators."""

from analysis.old_paths import keep_old_names

keep_old_names(__name__)
