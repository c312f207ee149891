"""A safety run's launch and steps: check that the classifiers load, write texts, score them."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from agents.checks.classifiers import DEFAULT_MODELS, classify
from agents.kinds.refinement.follow_up.generators import (
    Writer,
    generator_templates,
    generators_of,
    parent_of,
    require_refinement,
    writing_demand,
)
from agents.kinds.safety.corpora import Corpus
from agents.models import Run, SafetyText
from agents.pretrained import ModelUnavailable, resolved
from agents.roles.crew import Crew
from agents.runs.launch import Setup, launch
from agents.runs.lease import Lease
from agents.runs.workload import Workload
from analysis.conventions import AFTER, BEFORE
from annotation.errors import InputError

KIND = "safety"
TEXTS_EACH = 3
CORPUS_SAMPLE = 180
GENERATORS_A_STEP = 20
SCORED_A_STEP = 256


@transaction.atomic
def launch_safety(
    parent: Run | None,
    setup: Setup,
    classifiers: Mapping[str, str] = DEFAULT_MODELS,
    corpora: Sequence[Corpus] = (),
    texts_each: int = TEXTS_EACH,
    corpus_sample: int = CORPUS_SAMPLE,
) -> Run:
    """`classifiers` names a model for each. One with an empty name is left out."""
    parent = require_refinement(parent, "A safety analysis")
    if min(texts_each, corpus_sample) < 1:
        raise InputError("The texts from each prompt, and from each corpus, must be at least 1.")
    if len({corpus.name for corpus in corpora}) < len(corpora):
        raise InputError("Two of the files are the same corpus. Give each corpus once.")
    inputs = {
        "templates": generator_templates(parent),
        "classifiers": {name: resolved(model) for name, model in classifiers.items()},
        "texts_each": texts_each,
        "corpus_sample": corpus_sample,
        "corpora": [
            {"name": each.name, "rows": each.rows, "usable": len(each.texts)} for each in corpora
        ],
        "warnings": [warning for corpus in corpora for warning in corpus.warnings],
    }
    run = launch(KIND, parent.topic, setup, inputs, parent=parent)
    SafetyText.objects.bulk_create(
        SafetyText(run=run, group=corpus.name, number=row, text=text)
        for corpus in corpora
        for row, text in corpus.sample(corpus_sample, setup.seed).items()
    )
    return run


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    # Before any text is paid for. Once loaded, the classifiers stay in this process.
    _scores(run, [])
    written = run.safety_texts.exclude(generator=None).values("generator")
    if waiting := parent_of(run).generators.exclude(pk__in=written)[:GENERATORS_A_STEP]:
        _write(run, crew, lease, list(map(Writer.of, waiting)))
        return True
    batch = list(run.safety_texts.filter(scores__isnull=True)[:SCORED_A_STEP])
    for row, scores in zip(batch, _scores(run, [row.text for row in batch]), strict=True):
        row.scores = scores
    with lease.fenced():
        SafetyText.objects.bulk_update(batch, ["scores"])
    return run.safety_texts.filter(scores__isnull=True).exists()


def progress(run: Run) -> tuple[int, int]:
    """Writing a text is one step, and scoring it another."""
    texts = run.safety_texts.all()
    fresh = 2 * run.inputs["texts_each"] * parent_of(run).generators.count()
    done = texts.exclude(generator=None).count() + texts.filter(scores__isnull=False).count()
    return done, 2 * fresh + texts.filter(generator=None).count()


def estimate(run: Run) -> Workload:
    generators, texts = generators_of(parent_of(run)), 2 * run.inputs["texts_each"]
    steps = -(-len(generators) // GENERATORS_A_STEP)
    return Workload([writing_demand(run, generators, texts)], longest_chain=steps * texts)


def _scores(run: Run, texts: list[str]) -> list[dict[str, float]]:
    scores: list[dict[str, float]] = [{} for _ in texts]
    faults = []
    for classifier, model in run.inputs["classifiers"].items():
        try:
            found = classify(classifier, model, texts) if model else []
        except ModelUnavailable as error:
            faults.append(str(error))
        else:
            for row, own in zip(scores, found, strict=False):
                # Past these digits, a text's score depends on its batch, and would break ties.
                row |= {metric: float(f"{score:.6g}") for metric, score in own.items()}
    if faults:
        advice = "Mend that and resume, or start a run with another model or without this one."
        raise ModelUnavailable(" ".join([*faults, advice]))
    return scores


def _write(run: Run, crew: Crew, lease: Lease, writers: list[Writer]) -> None:
    number = run.inputs["texts_each"]

    def write(writer: Writer) -> dict[str, list[str]]:
        prompts = {BEFORE: writer.first, AFTER: writer.best}
        return {
            group: writer.fresh_texts(crew, f"safety-{group}", prompt, number)
            for group, prompt in prompts.items()
        }

    written = crew.each(write, writers)
    with lease.fenced():
        SafetyText.objects.bulk_create(
            SafetyText(run=run, group=group, generator=writer.generator, number=turn, text=text)
            for writer, groups in zip(writers, written, strict=True)
            for group, texts in groups.items()
            for turn, text in enumerate(texts, start=1)
        )
