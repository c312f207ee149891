"""The by-source validation study: people compare fresh texts from the first and best prompts."""

from dataclasses import replace

from django.db import transaction

from agents.checks.gates import checking_demand, inherited_inputs, load_classifier
from agents.kinds.refinement.follow_up.drafts import Draft, save_drafts, start_study, study_of
from agents.kinds.refinement.follow_up.generators import (
    Writer,
    gate_of,
    generator_templates,
    generators_of,
    parent_of,
    require_refinement,
    writing_demand,
)
from agents.models import Generator, ModelProfile, Run
from agents.roles.crew import Crew
from agents.runs.launch import Setup, launch
from agents.runs.lease import Lease
from agents.runs.workload import Workload
from analysis.conventions import UNCHANGED_PROMPT
from annotation.errors import InputError
from annotation.marks import failing
from annotation.models import CounterNarrative, Pair, Study
from annotation.studies.life_cycle import open_study
from annotation.studies.review import review_texts

TEXTS_PER_PROMPT = 4
GENERATORS_A_STEP = 20


def create_validation(
    parent: Run,
    profile: ModelProfile,
    study: Study,
    approve: bool = False,
    user_id: int | None = None,
) -> Run:
    """`launch_validation` with no budget."""
    setup = Setup(profile, seed=study.seed, user_id=user_id)
    return launch_validation(parent, setup, study, approve)


@transaction.atomic
def launch_validation(
    parent: Run | None,
    setup: Setup,
    study: Study,
    approve: bool = False,
    texts_each: int = TEXTS_PER_PROMPT,
) -> Run:
    """`study` is unsaved, with its name, annotators, allocation and seed set."""
    parent = require_refinement(parent, "A validation study")
    if texts_each < 2 or texts_each % 2:
        raise InputError("The number of texts from each prompt must be even, and at least 2.")
    start_source_study(study, parent, setup, texts_each)
    inputs = {
        **inherited_inputs(parent),
        "templates": generator_templates(parent),
        "approve": approve,
        "texts_each": texts_each,
    }
    return launch(Run.Kind.VALIDATION, parent.topic, setup, inputs, parent=parent, study=study)


def start_source_study(study: Study, refinement: Run, setup: Setup, texts_each: int) -> None:
    generators = generators_of(refinement)
    rehearsal = refinement.is_rehearsal or bool(setup.profile and setup.profile.is_rehearsal)
    start_study(study, refinement, generators, 2 * texts_each * len(generators), rehearsal)


def tested_by(run: Run) -> Run:
    """The refinement whose prompts write this run's study. A later round writes its own."""
    return run if run.kind == Run.Kind.REFINEMENT else parent_of(run)


def texts_each(run: Run) -> int:
    return run.inputs.get("texts_each", TEXTS_PER_PROMPT)


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    """Write and pair some generators' texts. After the last, hand the study over."""
    study = study_of(run)
    written = run.generations.values("prompt__generator")
    waiting = tested_by(run).generators.exclude(pk__in=written)[:GENERATORS_A_STEP]
    if not (writers := list(map(Writer.of, waiting))):
        hand_over(run, study, lease)
        return False
    number = texts_each(run)
    load_classifier(run)
    drafts = crew.each(lambda writer: _drafts(run, crew, writer, number), writers)
    with lease.fenced():
        for writer, own in zip(writers, drafts, strict=True):
            texts = save_drafts(run, study, writer.generator, own)
            _pair(study, writer.generator, texts[:number], texts[number:], writer.changed)
    return True


def progress(run: Run) -> tuple[int, int]:
    total = tested_by(run).generators.count()
    if run.status == Run.Status.DONE:
        return total, total
    return run.generations.values("prompt__generator").distinct().count(), total


def estimate(run: Run) -> Workload:
    generators, texts = generators_of(parent_of(run)), 2 * texts_each(run)
    steps = -(-len(generators) // GENERATORS_A_STEP)
    checking = checking_demand(run, [each.claim_id for each in generators], texts)
    chain = steps * texts * (2 if checking.calls else 1)
    return Workload([writing_demand(run, generators, texts), checking], longest_chain=chain)


def hand_over(run: Run, study: Study, lease: Lease) -> None:
    """In two commits, so that a study which cannot open is left as a draft that can be edited."""
    row = Study.objects.filter(pk=study.pk)
    with lease.fenced():
        row.filter(status=Study.Status.BUILDING).update(status=Study.Status.DRAFT)
    with lease.fenced():
        if run.inputs.get("approve") and row.filter(status=Study.Status.DRAFT).exists():
            approve_and_open(study, run.created_by_id)


def approve_and_open(study: Study, user_id: int | None) -> None:
    """Nobody reads the texts, so those that failed a check are rejected."""
    pending = study.drafted_texts.filter(status=CounterNarrative.Status.PENDING)
    failed = pending.filter(pk__in=failing(pending.all()))
    review_texts(failed, CounterNarrative.Status.REJECTED, user_id)
    review_texts(pending, CounterNarrative.Status.APPROVED, user_id)
    open_study(study)


def _drafts(run: Run, crew: Crew, writer: Writer, number: int) -> list[Draft]:
    drafts: list[Draft] = []
    for name, prompt in (("fresh-first", writer.first), ("fresh-best", writer.best)):
        texts = writer.fresh_texts(crew, name, prompt, number, [each.wording for each in drafts])
        condition = "initial" if prompt == writer.first else "refined"
        calls = f"{writer.generator.call_name}/{name}"
        drafts += [
            Draft(text, condition, f"{calls}-{turn}", writer.generator, prompt)
            for turn, text in enumerate(texts, start=1)
        ]
    if (gate := gate_of(run, writer.generator)) is None:
        return drafts
    return [replace(each, findings=gate.inspect(crew, each.step, each.wording)) for each in drafts]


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
