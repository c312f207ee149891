"""A plan as a whole page, which needs no other file."""

from typing import Any

from django.conf import settings
from django.template.loader import render_to_string
from django.utils import timezone

from annotation.models import OpeningPlan, Study
from annotation.studies.plan.changes import changes_since_opening

_SHEETS = ("judging.css", "plan.css")


def stored_page(study: Study, **context: Any) -> str:
    """The plan that opening stored, under what has changed since. Empty if there is none."""
    stored = OpeningPlan.objects.filter(study=study).exclude(html="").first()
    return framed(study, stored.html, stored=stored, **context) if stored else ""


def framed(study: Study, body: str, **context: Any) -> str:
    sheets = (settings.ASSETS_DIR / "static/cnstudy" / name for name in _SHEETS)
    context |= {
        "study": study,
        "changes": changes_since_opening(study),
        "body": body,
        "style": "".join(sheet.read_text() for sheet in sheets),
        "now": timezone.now(),
    }
    return render_to_string("plans/page.html", context)
