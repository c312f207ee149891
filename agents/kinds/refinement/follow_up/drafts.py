"""What every validation design does: start a study, save its texts, and hand it over."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from django.db import transaction

from agents.checks.gates import save_checks
from agents.kinds.refinement.follow_up.generators import require_same_claim
from agents.loop.gate import Findings
from agents.models import Generation, Generator, PromptVersion, Run
from agents.runs.lease import Lease
from analysis.phrases import count
from annotation.allocation.material import judges_per_pair
from annotation.errors import InputError, validate
from annotation.marks import failing
from annotation.models import Claim, CounterNarrative, Study
from annotation.models.studies import MAX_ASSIGNMENTS
from annotation.naming import unused_keys
from annotation.studies.allocating.marks import allocate_here
from annotation.studies.life_cycle import asked_kpis, copy_questions, open_study, save_design
from annotation.studies.review import review_texts
from annotation.tables.text import tidy


@dataclass(frozen=True)
class Draft:
    """A text that a model wrote, and where it came from."""

    wording: str
    condition: str
    # How the keys of its calls begin.
    step: str
    # Both are None for a text that no refinement's prompt wrote.
    generator: Generator | None = None
    prompt: PromptVersion | None = None
    findings: Findings | None = None


def plan_study(
    study: Study, source: Run, generators: Sequence[Generator], pairs: int, rehearsal: bool
) -> Callable[[], object]:
    """Returns what saves `study`, which has its name, annotators, allocation and seed set."""
    for generator in generators:
        require_same_claim(generator.claim, generator.brief["claim"], generator.run_id)
    if study.allocation == Study.Allocation.DISJOINT and study.annotator_count > pairs:
        raise InputError(
            f"Run {source.pk} gives {count(pairs, 'pair')}, too few to share among "
            f"{study.annotator_count} annotators. Use fewer, or full overlap."
        )
    study.topic = source.topic
    study.kind = Study.Kind.VALIDATION
    study.status = Study.Status.BUILDING
    study.rehearsal = rehearsal
    kpis = list(dict.fromkeys(generator.kpi for generator in generators))
    validate(study)
    if (assignments := pairs * judges_per_pair(study, study.annotator_count)) > MAX_ASSIGNMENTS:
        raise InputError(
            f"The study would have {assignments:,} assignments, and the most is "
            f"{MAX_ASSIGNMENTS:,}. Use fewer annotators, claims or texts."
        )
    return partial(save_design, study, [generator.claim for generator in generators], kpis)


def study_of(run: Run) -> Study:
    study = Study.objects.filter(runs=run).first()
    if study is None:
        raise InputError(
            "The study that this run was writing for has been deleted. Cancel the run."
        )
    return study


def save_drafts(
    run: Run, study: Study, generator: Generator, drafts: Sequence[Draft]
) -> list[CounterNarrative]:
    """Texts on `generator`'s claim, awaiting review, in the order of `drafts`."""
    # The lock keeps two runs from giving out the same ids.
    claim = Claim.objects.select_for_update().get(pk=generator.claim_id)
    require_same_claim(claim, generator.brief["claim"], generator.run_id)
    keys = unused_keys(claim.texts.values_list("key", flat=True))
    origins = CounterNarrative.Origin
    saved, generations = {}, []
    # Saved in random order, so that a reviewer cannot tell the sources apart by id or place.
    rng = random.Random(f"{study.seed}/{generator.number}")
    for place in rng.sample(range(len(drafts)), len(drafts)):
        draft = drafts[place]
        saved[place] = CounterNarrative(
            claim=claim,
            key=next(keys),
            text=tidy(draft.wording),
            technique_id=draft.generator.technique_id if draft.generator else None,
            style_id=draft.generator.style_id if draft.generator else None,
            condition=draft.condition,
            origin=origins.REHEARSAL if study.rehearsal else origins.GENERATED,
            drafted_for=study,
        )
        written = {"prompt": draft.prompt, "step": draft.step, "written": draft.wording}
        generations.append(Generation(text=saved[place], run=run, **written))
    # In bulk, since callers hold the write lock.
    CounterNarrative.objects.bulk_create(saved.values())
    Generation.objects.bulk_create(generations)
    save_checks(run, {text: drafts[place].findings for place, text in saved.items()})
    return [saved[place] for place in range(len(drafts))]


def hand_over(run: Run, study: Study, lease: Lease, approve: bool) -> None:
    """In two commits, so that a study which cannot open is left as a draft that can be edited."""
    row = Study.objects.filter(pk=study.pk)
    with lease.fenced():
        if row.filter(status=Study.Status.BUILDING).update(status=Study.Status.DRAFT):
            fit_design(study)
    with lease.fenced():
        if approve and row.filter(status=Study.Status.DRAFT).exists():
            approve_and_open(study, run.created_by_id)


def fit_design(study: Study) -> None:
    """Its claims and KPIs become those of its pairs, since a generator may have been left out."""
    pairs = study.pairs.order_by("pk").select_related("kpi")
    study.claims.set({pair.claim_id for pair in pairs})
    paired, asked = dict.fromkeys(pair.kpi for pair in pairs if pair.kpi), asked_kpis(study)
    if set(asked) != set(paired):
        copy_questions(study, list(paired))


def approve_and_open(study: Study, user_id: int | None) -> None:
    """Nobody reads the texts, so those that failed a check are rejected."""
    pending = study.drafted_texts.filter(status=CounterNarrative.Status.PENDING)
    failed = pending.filter(pk__in=failing(pending.all()))
    review_texts(failed, CounterNarrative.Status.REJECTED, user_id)
    review_texts(pending, CounterNarrative.Status.APPROVED, user_id)
    # Callers hold the write lock, so a large study is dealt once they have let go.
    open_study(study, lambda draft: transaction.on_commit(lambda: allocate_here(draft)))
