"""Topics, texts, studies, the judging pages, study reports, and table import and export."""

import analysis.old_paths  # noqa: F401
