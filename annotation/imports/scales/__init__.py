"""Import a table of responses or ratings as a closed study."""

from annotation.imports.scales.importing import (
    ScaleImport,
    import_ratings,
    import_responses,
    plan_ratings,
    plan_responses,
)
from annotation.imports.scales.layouts import RATINGS, RESPONSES

__all__ = [
    "RATINGS",
    "RESPONSES",
    "ScaleImport",
    "import_ratings",
    "import_responses",
    "plan_ratings",
    "plan_responses",
]
