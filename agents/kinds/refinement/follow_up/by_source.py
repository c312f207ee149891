"""Writing a by-source study: fresh texts from each generator's first and best prompts, in pairs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from django.db.models import Count, QuerySet

from agents.kinds.refinement.follow_up.drafts import (
    Draft,
    fit_design,
    hand_over,
    plan_study,
    save_drafts,
    study_of,
)
from agents.kinds.refinement.follow_up.generators import (
    Writer,
    gate_of,
    generators_used,
    item_of,
    loaded,
)
from agents.kinds.refinement.follow_up.parent import parent_of
from agents.kinds.refinement.inputs import SourceStudyInputs
from agents.models import Generator, Run
from agents.roles.crew import Crew, Stalled
from agents.roles.prompts import GENERATOR
from agents.runs import stalls
from agents.runs.launch import Setup
from agents.runs.lease import Lease
from analysis.conventions import UNCHANGED_PROMPT
from annotation.errors import InputError
from annotation.models import CounterNarrative, Pair, Study

GENERATORS_A_STEP = 20
KEPT = (
    "Every text that it has written for its study is kept, though the last ones are unchecked. If "
    "they make any pairs, the study becomes a draft."
)


def plan_source_study(
    study: Study, refinement: Run, generators: Sequence[Generator], setup: Setup, texts_each: int
) -> Callable[[], object]:
    rehearsal = refinement.is_rehearsal or bool(setup.profile and setup.profile.is_rehearsal)
    return plan_study(study, refinement, generators, 2 * texts_each * len(generators), rehearsal)


def tested_by(run: Run) -> Run:
    """The refinement whose prompts write this run's study. A later round writes its own."""
    return run if run.kind == Run.Kind.REFINEMENT else parent_of(run)


def tested_generators(run: Run) -> list[Generator]:
    """Those that have pairs in the run's study, or still may."""
    if run.status == Run.Status.CANCELLED:
        kept = _paired(run)
    else:
        kept = [each.pk for each in _without(run, stalls.left_out_keys(run))]
    return loaded(_candidates(run).filter(pk__in=kept))


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    """Write and pair some generators' texts. After the last, hand the study over."""
    inputs, study = SourceStudyInputs.of(run), study_of(run)
    written = set(run.generations.values_list("prompt__generator", flat=True))
    waiting = [each for each in _without(run, stalls.aside(run)) if each.pk not in written]
    if not (writers := list(map(Writer.of, waiting[:GENERATORS_A_STEP]))):
        stalls.require_decision(run)
        hand_over(run, study, lease, inputs.approve)
        return False
    SourceStudyInputs.ready(run, lease)
    done, stalled = stalls.try_each(
        crew, lambda writer: _checked_drafts(run, crew, writer, inputs.texts_each), writers
    )
    with lease.fenced():
        for writer, drafts in done:
            _pair(study, writer, save_drafts(run, study, writer.generator, drafts))
    stalls.set_aside(run, lease, [(_item(writer.generator), stall) for writer, stall in stalled])
    return True


def keep_paid(run: Run, crew: Crew, lease: Lease) -> None:
    """A generator with all its texts gets its pairs. A study with any pairs becomes a draft."""
    study = Study.objects.filter(runs=run, opened_at=None).first()
    if study is None:
        return
    number = SourceStudyInputs.of(run).texts_each
    saved = {each.step: each.text for each in run.generations.select_related("text")}
    reworded = None
    for generator in _candidates(run).filter(stage=Generator.Stage.DONE):
        writer, drafts = Writer.of(generator), []
        with suppress(Stalled):
            for draft in _drafts(crew, writer, number):
                drafts.append(draft)
        if not (new := [draft for draft in drafts if draft.step not in saved]):
            continue
        try:
            with lease.fenced():
                texts = save_drafts(run, study, generator, new)
                saved |= {draft.step: text for draft, text in zip(new, texts, strict=True)}
                if len(drafts) == 2 * number:
                    _pair(study, writer, [saved[draft.step] for draft in drafts])
                    if study.status == Study.Status.DRAFT:
                        fit_design(study)
        except InputError as error:
            reworded = error
    if study.pairs.exists():
        hand_over(run, study, lease, approve=False)
    if reworded:
        raise reworded


def progress(run: Run) -> tuple[int, int]:
    total = _candidates(run).count()
    if run.status == Run.Status.DONE:
        return total, total
    # Texts are saved in batches, so the bar follows the replies.
    paid = run.calls.filter(role=GENERATOR.name, problem="", key__contains="/fresh-").count()
    written = max(len(_paired(run)), paid // (2 * SourceStudyInputs.of(run).texts_each))
    left_out = total - len(_without(run, stalls.left_out_keys(run)))
    return min(total, written + left_out), total


def anything_left(run: Run) -> bool:
    return bool(_without(run, stalls.aside(run)))


def _candidates(run: Run) -> QuerySet[Generator]:
    return run.generators.all() if run.kind == Run.Kind.REFINEMENT else generators_used(run)


def _paired(run: Run) -> list[int]:
    """The ids of the generators that have all their texts. A cancel can leave one with a few."""
    texts = run.generations.order_by().values_list("prompt__generator").annotate(Count("pk"))
    wanted = 2 * SourceStudyInputs.of(run).texts_each
    return [pk for pk, saved in texts if saved == wanted]


def _without(run: Run, keys: set[str]) -> list[Generator]:
    """In a later round, a generator may have stalled before it came to write for the study."""
    return [each for each in _candidates(run) if not {each.call_name, _item_key(each)} & keys]


def _item_key(generator: Generator) -> str:
    return f"{generator.call_name}/fresh"


def _item(generator: Generator) -> stalls.Item:
    return item_of(generator, _item_key(generator), "texts for the study")


def _drafts(crew: Crew, writer: Writer, number: int) -> Iterator[Draft]:
    """Those of the first prompt, and then those of the best."""
    wordings: list[str] = []
    for name, prompt in (("fresh-first", writer.first), ("fresh-best", writer.best)):
        condition = "initial" if prompt == writer.first else "refined"
        calls = f"{writer.generator.call_name}/{name}"
        for turn, text in enumerate(writer.write(crew, name, prompt, number, [*wordings]), start=1):
            wordings.append(text)
            yield Draft(text, condition, f"{calls}-{turn}", writer.generator, prompt)


def _checked_drafts(run: Run, crew: Crew, writer: Writer, number: int) -> list[Draft]:
    drafts = list(_drafts(crew, writer, number))
    if (gate := gate_of(run, writer.generator)) is None:
        return drafts
    return [replace(each, findings=gate.inspect(crew, each.step, each.wording)) for each in drafts]


def _pair(study: Study, writer: Writer, written: list[CounterNarrative]) -> None:
    """Each text stands in one mixed pair and one from its own prompt."""
    generator, changed, half = writer.generator, writer.changed, len(written) // 2
    initial, refined = written[:half], written[half:]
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
