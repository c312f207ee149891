"""Writing the plan, and keeping it as it was at opening."""

from typing import Any

from django.conf import settings
from django.db.models import OuterRef, Subquery
from django.dispatch import receiver
from django.template.loader import render_to_string

from annotation.background import read_questions
from annotation.errors import InputError
from annotation.models import CounterNarrative, OpeningPlan, Study
from annotation.models.scales.words import words_of
from annotation.plan_document import design
from annotation.plan_document.analyses import analyses
from annotation.signals import opened
from annotation.studies.life_cycle import is_rehearsal, paired_texts, require_written
from annotation.studies.plan import changes_since_opening, framed, stored_page
from annotation.views.previewing import screens

MAX_TEXTS = 5000


def plan_page(study: Study, **context: Any) -> str:
    """A whole page, which needs no other file. Once the study has opened, it is the stored plan."""
    require_written(study)
    if study.kind == Study.Kind.IMPORTED or study.simulated:
        raise InputError(f"Nobody takes part in “{study.name}” here, so it has no study plan.")
    if page := stored_page(study, **context):
        return page
    if changes_since_opening(study) == []:
        # The process that opened it died before writing this.
        _keep(study)
    return stored_page(study, **context) or framed(study, _body(study), **context)


@receiver(opened)
def _keep(study: Study, **_: object) -> None:
    unwritten = OpeningPlan.objects.filter(study=study, html="")
    if plan := unwritten.values_list("pk", flat=True).first():
        # By id, since the study may go back to draft and open again meanwhile.
        unwritten.filter(pk=plan).update(html=_body(Study.objects.get(pk=study.pk)))


def _body(study: Study) -> str:
    texts = paired_texts(study).exclude(origin=CounterNarrative.Origin.CHECK)
    texts = texts.exclude(status=CounterNarrative.Status.REJECTED)
    arms = study.stimuli.filter(text=OuterRef("pk")).values("arm__name")
    listed = texts.annotate(arm=Subquery(arms)).select_related("claim", "technique", "style")
    unreviewed = texts.awaiting_review().count()
    context = {
        "study": study,
        "words": words_of(study),
        "rehearsal": is_rehearsal(study),
        "software": f"cnstudy {settings.CNSTUDY_VERSION}",
        "design": list(design.design(study)),
        "sample": list(design.sample(study)),
        "exclusions": list(design.exclusions(study)),
        "analyses": list(analyses(study)),
        "background": read_questions(study.background_questions),
        "screens": screens(study),
        "phrases": study.phrasebook,
        "texts": listed.order_by("claim", "arm", "condition", "pk")[:MAX_TEXTS],
        "unlisted": max(texts.count() - MAX_TEXTS, 0),
        "unreviewed": unreviewed,
    }
    return render_to_string("plans/body.html", context)
