"""The study plan as opening stores it, and what has changed since."""

from annotation.studies.plan.changes import changes_since_opening
from annotation.studies.plan.facts import store_plan
from annotation.studies.plan.framing import framed, stored_page

__all__ = ["changes_since_opening", "framed", "store_plan", "stored_page"]
