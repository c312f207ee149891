"""The by-source validation study: people compare fresh texts from the first and best prompts."""

import random

from django.db import transaction

from agents.models import Generation, Generator, ModelProfile, PromptVersion, Run
from agents.refinement.records import first_and_best
from agents.roles.crew import Crew
from agents.roles.generator import write
from agents.roles.materials import Brief
from agents.runs.control import create_run
from agents.runs.lease import Lease
from analysis.designs import UNCHANGED_PROMPT
from annotation.errors import InputError
from annotation.keys import unused_keys
from annotation.models import Claim, CounterNarrative, Pair, Study
from annotation.review import review_texts
from annotation.studies import open_study, save_design
from annotation.tables.text import tidy

TEXTS_PER_PROMPT = 4
PAIRS_PER_GENERATOR = 2 * TEXTS_PER_PROMPT


@transaction.atomic
def create_validation(
    parent: Run,
    profile: ModelProfile,
    study: Study,
    approve: bool = False,
    user_id: int | None = None,
) -> Run:
    """`study` is unsaved, with its name, annotators, allocation and seed set."""
    if parent.kind != Run.Kind.REFINEMENT or parent.status != Run.Status.DONE:
        raise InputError(
            f"Run {parent.pk} is a {parent.kind} run that is {parent.status}. "
            "A validation study needs a refinement that is done."
        )
    generators = list(parent.generators.select_related("claim", "kpi"))
    for generator in generators:
        _require_same_claim(generator, generator.claim)
    pairs = PAIRS_PER_GENERATOR * len(generators)
    if study.allocation == Study.Allocation.DISJOINT and study.annotator_count > pairs:
        raise InputError(
            f"Run {parent.pk} gives {pairs} pairs, too few to share among "
            f"{study.annotator_count} annotators. Use fewer, or full overlap."
        )
    study.topic = parent.topic
    study.kind = Study.Kind.VALIDATION
    study.status = Study.Status.BUILDING
    study.rehearsal = parent.is_rehearsal or profile.is_rehearsal
    kpis = list(dict.fromkeys(generator.kpi for generator in generators))
    save_design(study, [generator.claim for generator in generators], kpis)
    return create_run(
        profile,
        kind=Run.Kind.VALIDATION,
        topic=parent.topic,
        parent=parent,
        study=study,
        seed=study.seed,
        created_by_id=user_id,
        inputs={"templates": parent.inputs["templates"], "approve": approve},
    )


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    """Write and pair one generator's texts. After the last, hand the study over."""
    study = Study.objects.filter(runs=run).first()
    if study is None or run.parent is None:
        raise InputError(
            "The study that this run was writing for has been deleted. Cancel the run."
        )
    written = run.generations.values("prompt__generator")
    generator = run.parent.generators.exclude(pk__in=written).first()
    if generator is None:
        _hand_over(run, study, lease)
        return False
    first, best = first_and_best(generator)
    initial = _fresh_texts(crew, generator, "first", first, [])
    refined = _fresh_texts(crew, generator, "best", best, initial)
    with lease.fenced():
        sources = [*((first, text) for text in initial), *((best, text) for text in refined)]
        texts = _save_texts(run, study, generator, first, sources)
        _pair(study, generator, texts[:TEXTS_PER_PROMPT], texts[TEXTS_PER_PROMPT:], best != first)
    return True


def progress(run: Run) -> tuple[int, int]:
    total = run.parent.generators.count() if run.parent else 0
    if run.status == Run.Status.DONE:
        return total, total
    return run.generations.values("prompt__generator").distinct().count(), total


def _require_same_claim(generator: Generator, claim: Claim) -> None:
    if tidy(claim.text) != tidy(generator.brief["claim"]):
        raise InputError(
            f"Claim {claim.key} has been reworded since run {generator.run_id}, so the texts "
            f"would answer another claim. It was: {generator.brief['claim']}"
        )


def _fresh_texts(
    crew: Crew, generator: Generator, source: str, prompt: PromptVersion, others: list[str]
) -> list[str]:
    """Each prompt sees only its own texts, so that neither can borrow from the other."""
    brief = Brief(**generator.brief)
    texts: list[str] = []
    for number in range(1, TEXTS_PER_PROMPT + 1):
        name = f"{generator.call_name}/fresh-{source}-{number}"
        texts.append(write(crew, name, brief, prompt.guidance, texts, taken=[*others, *texts]))
    return texts


def _save_texts(
    run: Run,
    study: Study,
    generator: Generator,
    first: PromptVersion,
    sources: list[tuple[PromptVersion, str]],
) -> list[CounterNarrative]:
    # The lock keeps two runs from giving out the same ids.
    claim = Claim.objects.select_for_update().get(pk=generator.claim_id)
    _require_same_claim(generator, claim)
    keys = unused_keys(claim.texts.values_list("key", flat=True))
    origins = CounterNarrative.Origin
    # Saved in random order, so that a reviewer cannot tell the prompts apart by id or place.
    order = random.Random(f"{run.seed}/{generator.number}").sample(sources, len(sources))
    saved = {}
    for prompt, wording in order:
        saved[wording] = CounterNarrative.objects.create(
            claim=claim,
            key=next(keys),
            text=wording,
            technique_id=generator.technique_id,
            style_id=generator.style_id,
            condition="initial" if prompt == first else "refined",
            origin=origins.REHEARSAL if run.is_rehearsal else origins.GENERATED,
            drafted_for=study,
        )
        Generation.objects.create(text=saved[wording], run=run, prompt=prompt)
    return [saved[wording] for _, wording in sources]


def _pair(
    study: Study,
    generator: Generator,
    initial: list[CounterNarrative],
    refined: list[CounterNarrative],
    changed: bool,
) -> None:
    """Each text stands in one mixed pair and one from its own prompt."""
    shared = {"study": study, "claim_id": generator.claim_id, "kpi_id": generator.kpi_id}
    shared |= {"note": "" if changed else UNCHANGED_PROMPT}
    mixed = [
        Pair(
            first=old, second=new, pair_type=Pair.Type.HIGH, gold=new if changed else None, **shared
        )
        for old, new in zip(initial, refined, strict=True)
    ]
    alike = [
        Pair(first=one, second=other, pair_type=Pair.Type.LOW, **shared)
        for texts in (initial, refined)
        for one, other in zip(texts[::2], texts[1::2], strict=True)
    ]
    Pair.objects.bulk_create(mixed + alike)


def _hand_over(run: Run, study: Study, lease: Lease) -> None:
    """In two commits, so that a study which cannot open is left as a draft that can be edited."""
    row = Study.objects.filter(pk=study.pk)
    with lease.fenced():
        row.filter(status=Study.Status.BUILDING).update(status=Study.Status.DRAFT)
    with lease.fenced():
        if run.inputs["approve"] and row.filter(status=Study.Status.DRAFT).exists():
            pending = study.drafted_texts.filter(status=CounterNarrative.Status.PENDING)
            review_texts(pending, CounterNarrative.Status.APPROVED, run.created_by_id)
            open_study(study)
