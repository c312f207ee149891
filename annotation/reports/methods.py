"""A study's settings and history, as the methods paragraph needs them."""

from collections import Counter

from django.conf import settings
from django.db.models import Count

from analysis.presentation.methods import StudyDescription
from annotation.allocation.material import skipped_pairs
from annotation.allocation.shares import judged_again
from annotation.languages.tags import is_english, name_of
from annotation.models import Assignment, CounterNarrative, Pair, Study
from annotation.studies.life_cycle import is_rehearsal, paired_texts


def describe(study: Study) -> StudyDescription:
    people = study.participants.all()
    excluded = people.excluded_from_reports().filter(ineligible=False)
    replies = paired_texts(study).exclude(origin=CounterNarrative.Origin.CHECK)
    checks, repeats = (_allocated(study, kind) for kind in (Pair.Type.CHECK, Pair.Type.REPEAT))
    if study.uses_scales:
        checks = {study.check_pairs}
    each = study.claims_per_annotator
    # By what each agreed to, since the settings may have changed since.
    agreed = people.exclude(consent=None).filter(withdrawn_at=None)
    tags = agreed.values_list("consent__language", flat=True)
    languages = Counter(name_of(tag) for tag in tags if not is_english(tag))
    return StudyDescription(
        software=f"cnstudy {settings.CNSTUDY_VERSION}",
        imported=study.kind == Study.Kind.IMPORTED,
        rehearsal=is_rehearsal(study),
        simulated=study.simulated,
        still_open=study.status != Study.Status.CLOSED,
        questions=tuple((asked.kpi.name, asked.wording) for asked in study.asked_questions()),
        origins=tuple(sorted(Counter(replies.values_list("origin", flat=True)).items())),
        allocation=study.allocation,
        judges_per_pair=study.judges_per_pair,
        anchor_pairs=study.anchor_pairs,
        fixed_share=study.fixed_percent / 100,
        aim=study.adaptive_aim,
        top=study.best_few,
        pairs_per_claim=study.pairs_per_claim if study.kind == Study.Kind.PILOT else None,
        seed=study.seed,
        enrolment="" if study.simulated else study.enrolment,
        practice_pairs=study.practice_pairs,
        check_pairs=max(checks),
        repeat_pairs=max(repeats),
        extras_vary=len(checks) > 1 or len(repeats) > 1,
        screen_out_after=study.screen_out_after,
        exclusions=tuple(
            sorted(Counter(excluded.values_list("exclusion_reason", flat=True)).items())
        ),
        withdrawn=people.exclude(withdrawn_at=None).count(),
        skipped=skipped_pairs(study).count(),
        ties=study.ties,
        claims_per_annotator=each if each and each < study.claims.count() else None,
        conditions_meet=study.kind == Study.Kind.SYSTEMS,
        languages=tuple(sorted(languages.items())),
        model_translated=agreed.filter(consent__model_translated=True).exists(),
        hides_source=set(agreed.values_list("consent__hides_source", flat=True)) == {True},
        whole_shares=study.is_paid and judged_again(study) > 0,
        ineligible=people.filter(ineligible=True).count(),
    )


def _allocated(study: Study, kind: str) -> set[int]:
    """The numbers of such pairs that annotators had. A short queue has no room for all."""
    pairs = Assignment.objects.filter(pair__study=study, pair__pair_type=kind)
    held = dict(pairs.values_list("participant").annotate(Count("pk")))
    people = study.participants.filter(withdrawn_at=None, ineligible=False).exclude(
        consented_at=None
    )
    return {held.get(pk, 0) for pk in people.values_list("pk", flat=True)} or {0}
