"""Checking the texts, a batch at a time."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from agents.checks.gates import save_checks
from agents.kinds.checks.inputs import TextChecksInputs, TextChecksResults, TextToCheck
from agents.kinds.refusals import WORTH_PROBING, always_refused, pause_if_broken, spread
from agents.loop.gate import Findings, Gate
from agents.models import Run
from agents.roles.crew import Crew, Stalled, scope_of
from agents.roles.prompts import CHECKER
from agents.runs import stalls
from agents.runs.calls.saved import valid_calls
from agents.runs.lease import Lease
from agents.runs.stalls import Item
from annotation.models import Claim, CounterNarrative

BATCH = 100


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    """A text whose facts get no verdict is marked so, and keeps the other checks' marks."""
    inputs, results = TextChecksInputs.ready(run, lease), TextChecksResults.of(run)
    aside, unanswered = stalls.aside(run), set(results.unanswered)
    again = [
        text
        for text in inputs.texts
        if text.pk in unanswered and not {_name(text), _claim_key(text.claim_id)} & aside
    ]
    left = again + inputs.texts[results.done :]
    batch = left[:BATCH]
    if refused := _refused_claims(crew, inputs, left, aside):
        stalls.set_aside(run, lease, refused)
        return True

    too_long: dict[TextToCheck, Stalled] = {}

    def inspect(text: TextToCheck) -> Findings:
        gate = _gate(inputs, text)
        if _claim_key(text.claim_id) not in aside:
            try:
                return gate.inspect(crew, _name(text), text.wording)
            except Stalled as stall:
                too_long[text] = stall
        found = replace(gate, passages=()).inspect(crew, _name(text), text.wording)
        return replace(found, passages=len(gate.passages))

    found = dict(zip(batch, crew.each(inspect, batch), strict=True))
    failed = [text for text in batch if _is_unanswered(found[text])]
    results.done += max(len(batch) - len(again), 0)
    unanswered -= {text.pk for text in batch}
    results.unanswered = sorted(unanswered | {text.pk for text in failed})
    with lease.fenced():
        _save(run, found)
        results.save(run)
    asked = [text for text in failed if _claim_key(text.claim_id) not in aside]
    stalls.set_aside(run, lease, _stalled_texts(inputs, asked, too_long))
    pause_if_broken(run, len(asked), BATCH)
    return len(batch) < len(left)


def keep_paid(run: Run, crew: Crew, lease: Lease) -> None:
    """The checker's verdicts alone, since a classifier is too slow to load for a cancel."""
    inputs, results = TextChecksInputs.of(run), TextChecksResults.of(run)
    asked = {key.partition("/")[0] for key in run.calls.values_list("key", flat=True)}
    checked = set(run.text_checks.values_list("text", flat=True))
    paid = [t for t in inputs.texts[results.done :] if _name(t) in asked and t.pk not in checked]
    found, _ = stalls.try_each(crew, lambda text: _facts(crew, inputs, text), paid)
    with lease.fenced():
        _save(run, dict(found))


def progress(run: Run) -> tuple[int, int]:
    total = len(TextChecksInputs.of(run).texts)
    return max(TextChecksResults.of(run).done, min(valid_calls(run, CHECKER.name), total)), total


def anything_left(run: Run) -> bool:
    inputs = TextChecksInputs.of(run)
    sourced = sum(text.claim_id in inputs.sources for text in inputs.texts)
    has_toxicity = bool(inputs.checks.toxicity_model) and run.text_checks.exists()
    return has_toxicity or len(TextChecksResults.of(run).unanswered) < sourced


def _name(text: TextToCheck) -> str:
    return f"text-{text.pk}"


def _claim_key(claim_id: int) -> str:
    return f"claim-{claim_id}"


def _gate(inputs: TextChecksInputs, text: TextToCheck) -> Gate:
    claim = inputs.claims[text.claim_id]
    return inputs.gate(text.claim_id, claim, inputs.max_words) or Gate(claim, inputs.max_words)


def _is_unanswered(found: Findings) -> bool:
    return bool(found.passages) and found.statements is None


def _stall(text: TextToCheck) -> Stalled:
    return Stalled(scope_of(_name(text), CHECKER.name), "The checker gave no valid reply.")


def _facts(crew: Crew, inputs: TextChecksInputs, text: TextToCheck) -> Findings:
    found = replace(_gate(inputs, text), toxicity=None).inspect(crew, _name(text), text.wording)
    if _is_unanswered(found):
        raise _stall(text)
    return found


def _refused_claims(
    crew: Crew, inputs: TextChecksInputs, left: list[TextToCheck], aside: set[str]
) -> list[tuple[Item, Stalled]]:
    """Of the claims that the next batch is the first to ask about."""
    waiting: dict[int, list[TextToCheck]] = defaultdict(list)
    for text in left:
        waiting[text.claim_id].append(text)
    begun = {text.claim_id for text in set(inputs.texts) - set(left)}
    new = {text.claim_id for text in left[:BATCH]} - begun
    subjects = _subjects(inputs, new)
    probes = {
        Item(_claim_key(pk), subjects[pk], "the facts of its texts"): spread(waiting[pk])
        for pk in sorted(new)
        if pk in inputs.sources and len(waiting[pk]) > WORTH_PROBING and _claim_key(pk) not in aside
    }
    return always_refused(crew, lambda text: _facts(crew, inputs, text), probes)


def _stalled_texts(
    inputs: TextChecksInputs, texts: list[TextToCheck], known: dict[TextToCheck, Stalled]
) -> list[tuple[Item, Stalled]]:
    subjects = _subjects(inputs, {text.claim_id for text in texts})
    rows = CounterNarrative.objects.in_bulk([text.pk for text in texts])
    parts = {pk: f"the facts of text {row.key}" for pk, row in rows.items()}
    return [
        (
            Item(_name(text), subjects[text.claim_id], parts.get(text.pk, "a deleted text")),
            known.get(text) or _stall(text),
        )
        for text in texts
    ]


def _subjects(inputs: TextChecksInputs, claim_ids: Iterable[int]) -> dict[int, str]:
    keys = dict(Claim.objects.filter(pk__in=claim_ids).values_list("pk", "key"))
    return {
        pk: stalls.claim_subject(keys.get(pk, "(deleted)"), inputs.claims[pk]) for pk in claim_ids
    }


def _save(run: Run, found: dict[TextToCheck, Findings]) -> None:
    ids = [text.pk for text in found]
    left = CounterNarrative.objects.select_for_update(no_key=True).in_bulk(ids)
    run.text_checks.filter(text__in=ids).delete()
    # As they were at launch, so that an edit since then shows as not checked.
    save_checks(
        run,
        {
            CounterNarrative(pk=text.pk, claim_id=text.claim_id, text=text.wording): findings
            for text, findings in found.items()
            if text.pk in left
        },
    )
