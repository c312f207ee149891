"""Writing a by-source study: fresh texts from each generator's first and best prompts, in pairs."""

from dataclasses import replace

from agents.kinds.refinement.follow_up.drafts import (
    Draft,
    hand_over,
    save_drafts,
    start_study,
    study_of,
)
from agents.kinds.refinement.follow_up.generators import Writer, gate_of, generators_of
from agents.kinds.refinement.follow_up.parent import parent_of
from agents.kinds.refinement.inputs import SourceStudyInputs
from agents.models import Generator, Run
from agents.roles.crew import Crew
from agents.runs.launch import Setup
from agents.runs.lease import Lease
from analysis.conventions import UNCHANGED_PROMPT
from annotation.models import CounterNarrative, Pair, Study

GENERATORS_A_STEP = 20


def start_source_study(study: Study, refinement: Run, setup: Setup, texts_each: int) -> None:
    generators = generators_of(refinement)
    rehearsal = refinement.is_rehearsal or bool(setup.profile and setup.profile.is_rehearsal)
    start_study(study, refinement, generators, 2 * texts_each * len(generators), rehearsal)


def tested_by(run: Run) -> Run:
    """The refinement whose prompts write this run's study. A later round writes its own."""
    return run if run.kind == Run.Kind.REFINEMENT else parent_of(run)


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    """Write and pair some generators' texts. After the last, hand the study over."""
    inputs, study = SourceStudyInputs.of(run), study_of(run)
    written = run.generations.values("prompt__generator")
    waiting = tested_by(run).generators.exclude(pk__in=written)[:GENERATORS_A_STEP]
    if not (writers := list(map(Writer.of, waiting))):
        hand_over(run, study, lease, inputs.approve)
        return False
    number = inputs.texts_each
    inputs.load_classifier()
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
