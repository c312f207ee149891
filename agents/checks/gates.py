"""The checks that a run makes: chosen at launch, copied into it, and applied to its texts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from statistics import fmean
from typing import Self

from agents.checks.availability import ask_to_go_without, is_left_out
from agents.checks.classifiers import TOXICITY, classify
from agents.checks.sources import digest, passages_by_claim
from agents.loop.gate import MAX_TOXICITY, Findings, Gate
from agents.models import Run, TextCheck
from agents.pretrained import ModelUnavailable, resolved
from agents.roles.passages import CHECKER_ROOM, Passage
from agents.roles.prompts import CHECKER
from agents.runs.inputs import Inputs, amend_inputs
from agents.runs.lease import Lease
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

    def to_keep(self) -> "Checks":
        """As a run stores them."""
        if not 0 <= self.max_toxicity < 1:
            raise InputError("The toxicity threshold must be at least 0, and under 1.")
        return replace(self, toxicity_model=resolved(self.toxicity_model))

    def sources_of(self, claim_ids: Iterable[int]) -> dict[int, list[Passage]]:
        return passages_by_claim(claim_ids) if self.facts else {}


class CheckedInputs(Inputs):
    """The inputs of every kind of run that checks texts."""

    checks: Checks = Checks(facts=False)
    # By the claim's id. A claim with none has no entry.
    sources: dict[int, list[Passage]] = {}

    @property
    def has_checks(self) -> bool:
        return bool(any(self.sources.values()) or self.checks.toxicity_model)

    def pretrained_models(self) -> dict[str, str]:
        return {TOXICITY: self.checks.toxicity_model}

    def checks_claim(self, claim_id: int) -> bool:
        """False where only length could be checked, which the generator enforces by itself."""
        return bool(self.sources.get(claim_id) or self.checks.toxicity_model)

    def gate(self, claim_id: int, claim: str, max_words: int) -> Gate | None:
        if not self.checks_claim(claim_id):
            return None
        model, passages = self.checks.toxicity_model, self.sources.get(claim_id, [])
        toxicity = partial(_toxicity, model) if model else None
        return Gate(claim, max_words, passages, toxicity, self.checks.max_toxicity)

    @classmethod
    def ready(cls, run: Run, lease: Lease) -> Self:
        """For a step. A model that cannot be loaded pauses the run before a call is paid for.

        A run that has not begun can go on without it. One that has would hold some of its texts
        to a rule that others escape.
        """
        inputs = cls.of(run)
        if inputs.checks.toxicity_model and is_left_out(run, TOXICITY):
            inputs.checks = replace(inputs.checks, toxicity_model="")
            with lease.fenced():
                amend_inputs(run, checks=asdict(inputs.checks))
        try:
            if model := inputs.checks.toxicity_model:
                classify(TOXICITY, model, [])
        except ModelUnavailable as fault:
            if run.calls.exists() or run.text_checks.exists():
                raise ModelUnavailable(f"{fault} Mend that and resume: no work is lost.") from fault
            ask_to_go_without(run, lease, TOXICITY, str(fault))
        return inputs


def save_checks(run: Run, findings: Mapping[CounterNarrative, Findings | None]) -> None:
    """`run` made the findings, on each text's wording as it is given."""
    sources = CheckedInputs.of(run).sources
    TextCheck.objects.bulk_create(
        (
            TextCheck(
                text=text,
                run=run,
                wording=text.text,
                findings=asdict(found),
                sources_digest=digest(sources.get(text.claim_id, [])),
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
    sources = CheckedInputs.of(run).sources
    sourced = [passages for pk in claim_ids if (passages := sources.get(pk))]
    if not sourced:
        return Demand(CHECKER.name, 0, 0, 0)
    read = [tokens_in("".join(each.text for each in own)[:CHECKER_ROOM]) for own in sourced]
    words, language = run.topic.max_words, run.topic.language
    frame = tokens_in(*CHECKER.templates.values()) + tokens_for(2 * words, language)
    return Demand(
        CHECKER.name,
        texts_each * len(sourced),
        frame + round(fmean(read)),
        tokens_for(4 * words, language),
        most_input_tokens=frame + max(read),
        least_input_tokens=frame + max(tokens_in(each.text) for own in sourced for each in own),
    )


def _toxicity(model: str, text: str) -> float:
    return classify(TOXICITY, model, [text])[0][TOXICITY]
