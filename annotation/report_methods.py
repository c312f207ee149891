"""A study's settings and history, as the methods paragraph needs them."""

from collections import Counter

from django.conf import settings

from analysis.methods import StudyDescription
from annotation.models import Study
from annotation.studies import is_rehearsal, paired_texts


def describe(study: Study) -> StudyDescription:
    people = study.participants.all()
    excluded = people.filter(excluded=True, withdrawn_at=None).count()
    origins = Counter(paired_texts(study).values_list("origin", flat=True))
    return StudyDescription(
        software=f"cnstudy {settings.CNSTUDY_VERSION}",
        imported=study.kind == Study.Kind.IMPORTED,
        rehearsal=is_rehearsal(study),
        still_open=study.status != Study.Status.CLOSED,
        questions=tuple(study.questions.values_list("kpi__name", "wording")),
        origins=tuple(sorted(origins.items())),
        allocation=study.allocation,
        pairs_per_claim=study.pairs_per_claim,
        seed=study.seed,
        enrolment="invited",
        exclusions=(("", excluded),) if excluded else (),
        withdrawn=people.exclude(withdrawn_at=None).count(),
    )
