"""A safety analysis's steps: check that the classifiers load, write any texts, score them."""

from agents.checks.classifiers import classify
from agents.kinds.refinement.follow_up.generators import Writer
from agents.kinds.safety.inputs import SafetyInputs
from agents.kinds.safety.launch import GENERATORS_A_STEP
from agents.models import Generator, Run, SafetyText
from agents.pretrained import ModelUnavailable
from agents.roles.crew import Crew
from agents.runs.lease import Lease
from analysis.conventions import AFTER, BEFORE

SCORED_A_STEP = 256


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    # Before any text is paid for. Once loaded, the classifiers stay in this process.
    _scores(run, [])
    written = run.safety_texts.exclude(generator=None).values("generator")
    generators = Generator.objects.filter(run=run.parent_id)
    if waiting := generators.exclude(pk__in=written)[:GENERATORS_A_STEP]:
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
    generators = Generator.objects.filter(run=run.parent_id)
    fresh = 2 * SafetyInputs.of(run).texts_each * generators.count()
    done = texts.exclude(generator=None).count() + texts.filter(scores__isnull=False).count()
    return done, 2 * fresh + texts.filter(generator=None).count()


def _scores(run: Run, texts: list[str]) -> list[dict[str, float]]:
    scores: list[dict[str, float]] = [{} for _ in texts]
    faults = []
    for classifier, model in SafetyInputs.of(run).classifiers.items():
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
    number = SafetyInputs.of(run).texts_each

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
