"""Sentences of the methods paragraph that the runs after a refinement share."""

from collections.abc import Iterator

from agents.kinds.refinement.follow_up.by_source import tested_by, tested_generators
from agents.kinds.refinement.follow_up.claims import NAMED_CLAIMS, count_claims
from agents.kinds.refinement.follow_up.generators import count_unchanged
from agents.kinds.refinement.inputs import SourceStudyInputs
from agents.models import Generator, Run
from agents.runs.reports.methods import PAPER
from analysis.phrases import count, some_of


def by_source_methods(run: Run) -> Iterator[str]:
    inputs, refinement = SourceStudyInputs.of(run), tested_by(run)
    generators, each = tested_generators(run), inputs.texts_each
    if not generators:
        yield "No pairs were made for a validation by source."
        return
    yield (
        f"For a validation by source, as in {PAPER}, we drew {each:,} fresh texts from the first "
        f"prompt and {each:,} from the best, for {of_refinement(refinement, generators)}. Each "
        "text stood in one pair across the two prompts, and in one within its own."
    )
    if refinement.status == Run.Status.DONE and (unchanged := count_unchanged(generators)):
        yield (
            f"The pairs of the {count(unchanged, 'generator')} whose best prompt was the first "
            "have no expected winner."
        )
    if run.status == Run.Status.CANCELLED and inputs.has_checks:
        yield "[Texts that were saved at the cancel are unchecked. Say whether you checked them.]"
    # A cancel hands the study over as a draft.
    yield review_in_words(inputs.approve and run.status != Run.Status.CANCELLED)


def of_refinement(refinement: Run, generators: list[Generator]) -> str:
    keys = list(dict.fromkeys(each.claim.key for each in generators))
    claims, total = count(len(keys), "claim"), count_claims(refinement)
    if len(keys) < total:
        claims = f"{len(keys):,} of its {count(total, 'claim')}: {some_of(keys, NAMED_CLAIMS)}"
    return f"{count(len(generators), 'generator')} of run {refinement.pk} ({claims})"


def review_in_words(approved_unread: bool) -> str:
    review = (
        "Texts were approved unread, unless they failed a check."
        if approved_unread
        else "Each text needed a researcher's approval."
    )
    return f"{review} [The study's own report gives the methods of its judging and analysis.]"
