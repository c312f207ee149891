"""Where each text came from. Prompts appear by number alone, since their wording is sensitive."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from agents.models import Call, Generation, Iteration
from annotation.models import CounterNarrative
from annotation.tables.text import tidy

Origin = CounterNarrative.Origin

# The value in an export, and the label that goes wherever the text does.
LABELS = {
    Origin.GENERATED.value: ("yes", "AI-generated"),
    Origin.REHEARSAL.value: ("placeholder", "Rehearsal placeholder, not a real reply"),
    Origin.SUPPLIED.value: ("unknown", "Supplied: may be AI-generated"),
}
WRITING_ROLES = ("generator", "vanilla_writer")


@dataclass(frozen=True)
class Provenance:
    ai_generated: str
    label: str
    approver: str
    # The rest is known only of a text that a run wrote here.
    run_id: int | None = None
    model: str = ""
    edited: bool | None = None
    # The refinement whose prompt wrote it, and which of its generators and prompts.
    prompt_run_id: int | None = None
    generator: int | None = None
    prompt_version: int | None = None


def with_origins(texts: QuerySet[CounterNarrative]) -> QuerySet[CounterNarrative]:
    return texts.select_related("claim__topic", "technique", "style", "reviewed_by")


def provenance_of(texts: Sequence[CounterNarrative]) -> dict[int, Provenance]:
    """By text. `texts` come from `with_origins`."""
    generations = Generation.objects.filter(text__in=texts).select_related("prompt__generator")
    by_text = {each.text_id: each for each in generations.defer("prompt__guidance")}
    steps = _writing_steps(list(by_text.values()))
    models = _models({run_id for run_id, _ in steps.values()})
    found = {}
    for text in texts:
        approver = text.reviewed_by.get_username() if text.reviewed_by else ""
        if (generation := by_text.get(text.pk)) is None:
            found[text.pk] = Provenance(*LABELS[text.origin], approver)
            continue
        prompt = generation.prompt
        found[text.pk] = Provenance(
            *LABELS[text.origin],
            approver,
            run_id=steps[text.pk][0],
            model=models.get(steps[text.pk], ""),
            edited=tidy(generation.written) != tidy(text.text) if generation.written else None,
            prompt_run_id=prompt.generator.run_id if prompt else None,
            generator=prompt.generator.number if prompt else None,
            prompt_version=prompt.number if prompt else None,
        )
    return found


def _writing_steps(generations: Sequence[Generation]) -> dict[int, tuple[int, str]]:
    """By text: the run whose journal holds its call, and how that call's key begins."""
    steps = {each.text_id: (each.run_id, each.step) for each in generations}
    # A validation by score gap names no step. It copies texts from a refinement's iterations.
    copied = [(each, each.prompt) for each in generations if each.prompt and not each.step]
    iterations = Iteration.objects.filter(prompt__in=[prompt for _, prompt in copied])
    latest_first = iterations.order_by("-number").values_list("prompt_id", "text", "number")
    numbers = {(prompt_id, text): number for prompt_id, text, number in latest_first}
    for generation, prompt in copied:
        if number := numbers.get((prompt.pk, generation.written)):
            step = f"{prompt.generator.call_name}/iteration-{number}"
            steps[generation.text_id] = prompt.generator.run_id, step
    return steps


def _models(run_ids: set[int]) -> dict[tuple[int, str], str]:
    """As the provider named it in the reply that was used, since a run can change its model."""
    calls = Call.objects.filter(run__in=run_ids, role__in=WRITING_ROLES, problem="").order_by("pk")
    return {
        (run_id, key.rpartition(f"/{role}/")[0]): model
        for run_id, key, role, model in calls.values_list("run", "key", "role", "reported_model")
    }
