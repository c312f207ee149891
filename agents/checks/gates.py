"""The checks that a run makes: chosen at launch, copied into it, and applied to its texts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from statistics import fmean
from typing import Any

from agents.checks.classifiers import TOXICITY, classify
from agents.checks.sources import digest, passages_by_claim
from agents.loop.gate import MAX_TOXICITY, Findings, Gate
from agents.models import Run, TextCheck
from agents.pretrained import resolved
from agents.roles.passages import CHECKER_ROOM, Passage
from agents.roles.prompts import CHECKER
from agents.runs.workload import Demand, tokens_for, tokens_in
from annotation.errors import InputError
from annotation.models import CounterNarrative


@dataclass(frozen=True)
class Checks:
    # Of the claims that have sources.
    facts: bool = True
    # Empty leaves toxicity unchecked.
    toxicity_model: str = ""
    max_toxicity: float = MAX_TOXICITY

    @classmethod
    def of(cls, run: Run) -> "Checks":
        return cls(**run.inputs.get("checks", {"facts": False}))

    def inputs(self, claim_ids: Iterable[int]) -> dict[str, Any]:
        """What a run keeps of them, with a copy of the claims' sources."""
        if not 0 <= self.max_toxicity < 1:
            raise InputError("The toxicity threshold must be at least 0, and under 1.")
        found = passages_by_claim(claim_ids) if self.facts else {}
        return {
            "checks": asdict(self) | {"toxicity_model": resolved(self.toxicity_model)},
            "sources": {str(pk): list(map(asdict, own)) for pk, own in found.items()},
        }


def inherited_inputs(run: Run) -> dict[str, Any]:
    """For a run that writes with this one's prompts, and so makes the same checks."""
    return {name: run.inputs[name] for name in ("checks", "sources") if name in run.inputs}


def has_checks(run: Run) -> bool:
    return bool(any(run.inputs.get("sources", {}).values()) or Checks.of(run).toxicity_model)


def passages_in(run: Run, claim_id: int) -> list[Passage]:
    return [Passage(**each) for each in run.inputs.get("sources", {}).get(str(claim_id), [])]


def gate_for(run: Run, claim_id: int, claim: str, max_words: int) -> Gate | None:
    """None where only length could be checked, which the generator enforces by itself."""
    checks, passages = Checks.of(run), passages_in(run, claim_id)
    toxicity = partial(_toxicity, checks.toxicity_model) if checks.toxicity_model else None
    if not (passages or toxicity):
        return None
    return Gate(claim, max_words, passages, toxicity, checks.max_toxicity)


def load_classifier(run: Run) -> None:
    """So that a model which cannot be loaded pauses the run before a call is paid for."""
    if model := Checks.of(run).toxicity_model:
        classify(TOXICITY, model, [])


def save_checks(run: Run, findings: Mapping[CounterNarrative, Findings | None]) -> None:
    """`run` made the findings, on each text's wording as it is given."""
    TextCheck.objects.bulk_create(
        (
            TextCheck(
                text=text,
                run=run,
                wording=text.text,
                findings=asdict(found),
                sources_digest=digest(passages_in(run, text.claim_id)),
                rehearsal=is_dry(run),
            )
            for text, found in findings.items()
            if found
        ),
    )


def is_dry(run: Run) -> bool:
    """Whether its checker is the rehearsal model, which finds nothing."""
    return run.model_settings.get("provider") == "rehearsal"


def checking_demand(run: Run, claim_ids: Sequence[int], texts_each: int) -> Demand:
    """For so many texts on each entry of `claim_ids`."""
    sourced = [passages for pk in claim_ids if (passages := passages_in(run, pk))]
    if not sourced:
        return Demand(CHECKER.name, 0, 0, 0)
    read = fmean(tokens_in("".join(each.text for each in own)[:CHECKER_ROOM]) for own in sourced)
    words = run.topic.max_words
    prompt = tokens_in(*CHECKER.templates.values()) + round(read) + tokens_for(2 * words)
    return Demand(CHECKER.name, texts_each * len(sourced), prompt, tokens_for(4 * words))


def _toxicity(model: str, text: str) -> float:
    return classify(TOXICITY, model, [text])[0][TOXICITY]
