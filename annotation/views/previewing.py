"""A walk through a study's pages that stores nothing."""

from collections.abc import Callable
from functools import partial

from django.http import HttpRequest, HttpResponse

from annotation.allocation.material import approved_pairs, showing
from annotation.judging import flow
from annotation.judging.enrolment import longest_share
from annotation.judging.forms import BackgroundForm, PairForm
from annotation.judging.queue_sql import Card
from annotation.models import Study
from annotation.studies.invites import previewed_study
from annotation.views import stages
from annotation.views.screens import Screen, annotator_page, whole_number

PAIRS_SHOWN = 3


@annotator_page
def preview(request: HttpRequest, token: str) -> HttpResponse:
    study = previewed_study(token)
    if study is None:
        return Screen(request).show("unknown", 404)
    step = whole_number(request.GET.get("step")) or 0
    screen = Screen(request, study, f"{request.path}?step={step + 1}", preview=True)
    pages = _pages(screen, study)
    return pages[min(step, len(pages) - 1)]()


def _pages(screen: Screen, study: Study) -> list[Callable[[], HttpResponse]]:
    practice = flow.practice_for(study)
    pairs = approved_pairs(study).order_by("pk")[:PAIRS_SHOWN]
    samples = [Card.of(showing(pair, pair.first_id)) for pair in pairs]
    total = longest_share(study) or approved_pairs(study).count()
    claims = study.claims.exclude(correction="")

    def pair_page(done: int, sample: Card) -> HttpResponse:
        form = PairForm(study, sample.kpi_id)
        return screen.show(
            "pair", card=sample, form=form, number=done + 1, done=done, total=len(samples)
        )

    pages: list[Callable[[], HttpResponse]] = [partial(stages.consent_page, screen, study, total)]
    if study.instructions or study.background_questions:
        pages.append(partial(screen.show, "briefing", form=BackgroundForm(study)))
    for done in range(len(practice)):
        pages.append(partial(stages.practice_page, screen, study, practice, done))
    pages += [partial(pair_page, done, sample) for done, sample in enumerate(samples)]
    # A preview link may be passed on, so it does not give the completion code away.
    code = "PREVIEW" if study.completion_code else ""
    return [*pages, partial(screen.show, "finished", claims=claims, consented=True, code=code)]
