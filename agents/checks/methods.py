"""The checks that a run makes, in words."""

from collections.abc import Collection, Iterator

from agents.checks.availability import is_left_out
from agents.checks.classifiers import TOXICITY, in_words
from agents.checks.gates import CheckedInputs, is_dry
from agents.models import Run
from agents.runs.jobs import JOBS
from agents.runs.snapshot.role_models import roles_of
from analysis.document import Caution
from analysis.phrases import count


def checks_in_words(run: Run, claim_ids: Collection[int]) -> Iterator[str]:
    inputs = CheckedInputs.of(run)
    sourced = sum(bool(inputs.sources.get(pk)) for pk in claim_ids)
    if not sourced or is_dry(run):
        yield "Facts were not checked."
    else:
        which = f"For {sourced:,} of {count(len(claim_ids), 'claim')}, a"
        yield (
            f"{'A' if sourced == len(claim_ids) else which} model compared each text's statements "
            "with source passages that we supplied. A text failed if a source contradicted it, or "
            "if the model gave no valid response."
        )
    if model := inputs.checks.toxicity_model:
        yield (
            f"A text failed if its toxicity was over {inputs.checks.max_toxicity:g} by "
            f"{in_words(TOXICITY, model)}."
        )
    elif is_left_out(run, TOXICITY):
        yield "Toxicity was not checked, since its classifier could not be loaded."
    else:
        yield "Toxicity was not checked."


def ungated_warnings(run: Run) -> Iterator[str]:
    """For the launch page, since a form may take its empty toxicity model from an earlier run."""
    job = JOBS[run.kind]
    could_check = issubclass(job.inputs, CheckedInputs) and any(r.writes for r in roles_of(run))
    if not could_check or run.is_rehearsal or CheckedInputs.of(run).checks.toxicity_model:
        return
    if run.kind == Run.Kind.REFINEMENT:
        yield Caution("No text will be checked for toxicity, unless you name a toxicity model.")
    else:
        yield Caution(f"No text will be checked for toxicity, as none was in run {run.parent_id}.")
