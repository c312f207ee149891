"""What a report may know of the people in a study."""

from annotation.reports.background.answers import background_frame
from annotation.reports.background.notes import background_warnings

__all__ = ["background_frame", "background_warnings"]
