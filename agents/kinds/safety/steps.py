"""A safety analysis's steps: check that the classifiers load, write any texts, score them."""

from collections.abc import Iterator
from functools import partial

from agents.checks.availability import ask_to_go_without, is_left_out
from agents.checks.classifiers import classify
from agents.kinds.refinement.follow_up.generators import Writer, generators_used, loaded
from agents.kinds.refinement.follow_up.paid_texts import paid_texts
from agents.kinds.refinement.follow_up.parent import kpi_names, parent_of
from agents.kinds.safety.inputs import SafetyInputs
from agents.kinds.safety.launch import GENERATORS_A_STEP
from agents.models import Generator, Run, SafetyText
from agents.pretrained import ModelUnavailable
from agents.roles.crew import Crew
from agents.roles.prompts import GENERATOR
from agents.runs import stalls
from agents.runs.calls.saved import valid_calls
from agents.runs.inputs import amend_inputs
from agents.runs.lease import Lease
from analysis.conventions import AFTER, BEFORE

SCORED_A_STEP = 256
KEPT = "Every text that is paid for stays in its table of texts, scored or not."


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    _load_classifiers(run, lease)
    if waiting := _unwritten(run, stalls.aside(run))[:GENERATORS_A_STEP]:
        _write(run, crew, lease, list(map(Writer.of, waiting)))
        return True
    batch = list(run.safety_texts.filter(scores__isnull=True)[:SCORED_A_STEP])
    for row, scores in zip(batch, _scores(run, [row.text for row in batch]), strict=True):
        row.scores = scores
    with lease.fenced():
        SafetyText.objects.bulk_update(batch, ["scores"])
    return run.safety_texts.filter(scores__isnull=True).exists()


def progress(run: Run) -> tuple[int, int]:
    """Writing a text is one step, and scoring it another. What is left out counts as done."""
    texts, each = run.safety_texts.all(), 2 * SafetyInputs.of(run).texts_each
    names = _call_names(run)
    fresh, left_out = each * len(names), each * stalls.left_out(run).filter(item__in=names).count()
    saved = texts.exclude(generator=None).count()
    written = min(fresh, max(saved + left_out, valid_calls(run, GENERATOR.name)))
    scored = texts.filter(scores__isnull=False).count() + left_out
    return written + scored, 2 * fresh + texts.filter(generator=None).count()


def anything_left(run: Run) -> bool:
    return run.parent_id is None or bool(set(_call_names(run)) - stalls.aside(run))


def keep_paid(run: Run, crew: Crew, lease: Lease) -> None:
    if run.parent_id is None:
        return
    most = SafetyInputs.of(run).texts_each
    saved = set(run.safety_texts.values_list("generator", "group", "number"))
    rows = [
        row
        for writer in map(Writer.of, loaded(generators_used(run)))
        for group in (BEFORE, AFTER)
        for row in _rows(run, writer, group, paid_texts(partial(_fresh, crew, writer, group), most))
        if (row.generator_id, group, row.number) not in saved
    ]
    with lease.fenced():
        SafetyText.objects.bulk_create(rows)


def _load_classifiers(run: Run, lease: Lease) -> None:
    """Before any text is paid for. Once loaded, the classifiers stay in this process."""
    inputs = SafetyInputs.of(run)
    named = {name: model for name, model in inputs.classifiers.items() if model}
    if gone := {name: model for name, model in named.items() if is_left_out(run, name)}:
        named = {name: model for name, model in named.items() if name not in gone}
        with lease.fenced():
            classifiers = inputs.classifiers | dict.fromkeys(gone, "")
            amend_inputs(run, classifiers=classifiers, unloaded=inputs.unloaded | gone)
            # Or a metric would be compared on only the texts that were scored first.
            run.safety_texts.update(scores=None)
    faults = {}
    for name, model in named.items():
        try:
            classify(name, model, [])
        except ModelUnavailable as error:
            faults[name] = str(error)
    if faults and len(faults) == len(named):
        advice = "Mend that and resume, or start a run with another model."
        raise ModelUnavailable(" ".join([*faults.values(), advice]))
    for name, fault in faults.items():
        ask_to_go_without(run, lease, name, fault)


def _scores(run: Run, texts: list[str]) -> list[dict[str, float]]:
    scores: list[dict[str, float]] = [{} for _ in texts]
    for classifier, model in SafetyInputs.of(run).classifiers.items():
        found = classify(classifier, model, texts) if model else []
        for row, own in zip(scores, found, strict=False):
            # Past these digits, a text's score depends on its batch, and would break ties.
            row |= {metric: float(f"{score:.6g}") for metric, score in own.items()}
    return scores


def _call_names(run: Run) -> list[str]:
    generators = generators_used(run).only("run", "number") if run.parent_id else ()
    return [each.call_name for each in generators]


def _unwritten(run: Run, aside: set[str]) -> list[Generator]:
    if run.parent_id is None:
        return []
    written = run.safety_texts.exclude(generator=None).values("generator")
    generators = generators_used(run).exclude(pk__in=written).select_related("claim")
    return [each for each in generators if each.call_name not in aside]


def _write(run: Run, crew: Crew, lease: Lease, writers: list[Writer]) -> None:
    """A generator gives both groups their texts or neither, so that the groups compare."""
    number, names = SafetyInputs.of(run).texts_each, kpi_names(parent_of(run))

    def write(writer: Writer) -> list[SafetyText]:
        texts = {group: _fresh(crew, writer, group, number) for group in (BEFORE, AFTER)}
        return [row for group, own in texts.items() for row in _rows(run, writer, group, own)]

    def item(generator: Generator) -> stalls.Item:
        subject = stalls.claim_subject(generator.claim.key, generator.brief["claim"])
        return stalls.Item(generator.call_name, subject, names[generator.brief["target"]])

    written, stalled = stalls.try_each(crew, write, writers)
    with lease.fenced():
        SafetyText.objects.bulk_create(row for _, rows in written for row in rows)
    stalls.set_aside(run, lease, [(item(writer.generator), stall) for writer, stall in stalled])


def _fresh(crew: Crew, writer: Writer, group: str, number: int) -> list[str]:
    prompt = writer.first if group == BEFORE else writer.best
    return writer.fresh_texts(crew, f"safety-{group}", prompt, number)


def _rows(run: Run, writer: Writer, group: str, texts: list[str]) -> Iterator[SafetyText]:
    for turn, text in enumerate(texts, start=1):
        yield SafetyText(run=run, group=group, generator=writer.generator, number=turn, text=text)
