"""What every validation design does: start a study, and save the texts that it pairs."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from agents.checks.gates import save_checks
from agents.kinds.refinement.follow_up.generators import require_same_claim
from agents.loop.gate import Findings
from agents.models import Generation, Generator, PromptVersion, Run
from annotation.errors import InputError
from annotation.models import Claim, CounterNarrative, Study
from annotation.naming import unused_keys
from annotation.studies.life_cycle import save_design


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


def start_study(
    study: Study, source: Run, generators: Sequence[Generator], pairs: int, rehearsal: bool
) -> None:
    """`study` is unsaved, with its name, annotators, allocation and seed set."""
    for generator in generators:
        require_same_claim(generator.claim, generator.brief["claim"], generator.run_id)
    if study.allocation == Study.Allocation.DISJOINT and study.annotator_count > pairs:
        raise InputError(
            f"Run {source.pk} gives {pairs} pairs, too few to share among "
            f"{study.annotator_count} annotators. Use fewer, or full overlap."
        )
    study.topic = source.topic
    study.kind = Study.Kind.VALIDATION
    study.status = Study.Status.BUILDING
    study.rehearsal = rehearsal
    kpis = list(dict.fromkeys(generator.kpi for generator in generators))
    save_design(study, [generator.claim for generator in generators], kpis)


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
    saved = {}
    # Saved in random order, so that a reviewer cannot tell the sources apart by id or place.
    rng = random.Random(f"{study.seed}/{generator.number}")
    for place in rng.sample(range(len(drafts)), len(drafts)):
        draft = drafts[place]
        saved[place] = CounterNarrative.objects.create(
            claim=claim,
            key=next(keys),
            text=draft.wording,
            technique_id=draft.generator.technique_id if draft.generator else None,
            style_id=draft.generator.style_id if draft.generator else None,
            condition=draft.condition,
            origin=origins.REHEARSAL if study.rehearsal else origins.GENERATED,
            drafted_for=study,
        )
        Generation.objects.create(
            text=saved[place], run=run, prompt=draft.prompt, step=draft.step, written=draft.wording
        )
    save_checks(run, {text: drafts[place].findings for place, text in saved.items()})
    return [saved[place] for place in range(len(drafts))]
