"""Checking the texts, a batch at a time."""

from agents.checks.gates import save_checks
from agents.kinds.checks.inputs import TextChecksInputs, TextChecksResults, TextToCheck
from agents.loop.gate import Findings
from agents.models import Run
from agents.roles.crew import Crew
from agents.runs.lease import Lease
from annotation.models import CounterNarrative

BATCH = 100


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    inputs, done = TextChecksInputs.of(run), TextChecksResults.of(run).done
    inputs.load_classifier()
    batch = inputs.texts[done : done + BATCH]

    def inspect(text: TextToCheck) -> Findings | None:
        gate = inputs.gate(text.claim_id, inputs.claims[text.claim_id], inputs.max_words)
        return gate.inspect(crew, f"text-{text.pk}", text.wording) if gate else None

    found = crew.each(inspect, batch)
    with lease.fenced():
        ids = [text.pk for text in batch]
        left = CounterNarrative.objects.select_for_update(no_key=True).in_bulk(ids)
        # As they were at launch, so that an edit since then shows as not checked.
        texts = [CounterNarrative(pk=pk, claim_id=claim, text=words) for pk, claim, words in batch]
        save_checks(
            run, {text: one for text, one in zip(texts, found, strict=True) if text.pk in left}
        )
        TextChecksResults(done=done + len(batch)).save(run)
    return done + len(batch) < len(inputs.texts)


def progress(run: Run) -> tuple[int, int]:
    return TextChecksResults.of(run).done, len(TextChecksInputs.of(run).texts)
