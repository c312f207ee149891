"""Start another round: from a run's best prompts, with its annotators' feedback."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

from agents.checks.gates import Checks
from agents.checks.sources import writer_sources
from agents.kinds.refinement.follow_up.by_source import plan_source_study
from agents.kinds.refinement.follow_up.claims import chosen_claims
from agents.kinds.refinement.follow_up.generators import generator_templates, generators_of
from agents.kinds.refinement.follow_up.parent import require_refinement
from agents.kinds.refinement.inputs import TEXTS_PER_PROMPT, RefinementInputs
from agents.kinds.refinement.launch import refinement_inputs
from agents.kinds.refinement.records import first_and_best
from agents.kinds.refinement.rounds.feedback import Feedback, anonymous_words, gather
from agents.kinds.refinement.rounds.lineage import judged_studies_of, round_of
from agents.loop.plan import Rules
from agents.models import Generator, Panel, PromptVersion, Quote, Run
from agents.runs.launch import Setup, plan, queue
from annotation.errors import InputError
from annotation.models import Claim, Pair, Participant, Study
from annotation.studies.life_cycle import PHRASES

PURPOSE = "Another round"
# The next study takes these from the last, so that its annotators are told the same.
CARRIED_OVER = (
    "consent_text",
    "instructions",
    "background_questions",
    "debrief",
    "language",
    *PHRASES,
    "written_by",
    "hides_source",
    "reward",
    "screen_out_reward",
    "judges_per_pair",
    "anchor_pairs",
    "practice_pairs",
    "check_pairs",
    "check_text",
    "screen_out_after",
    "repeat_pairs",
    "min_seconds",
    "ties",
)


def feedback_studies(parent: Run | None) -> list[Study]:
    parent = require_refinement(parent, PURPOSE)
    if studies := list(judged_studies_of(parent)):
        return studies
    raise InputError(
        f"{PURPOSE} needs people's feedback, and no validation study of run {parent.pk} has been "
        "judged yet."
    )


def next_seed(parent: Run) -> int:
    """Another than the last round's, or a model that honours seeds would repeat its luck."""
    return (parent.seed + 1) % 2**31


def launch_round(
    parent: Run | None,
    setup: Setup,
    panel: Panel | None,
    rules: Rules,
    checks: Checks,
    study: Study,
    feedback_from: Sequence[Study] = (),
    approve: bool = False,
    claims: Sequence[Claim] = (),
) -> Run:
    """`study` is the next validation: unsaved, with its name, annotators, allocation and seed."""
    parent = require_refinement(parent, PURPOSE)
    studies = _chosen_studies(parent, feedback_from)
    for name in CARRIED_OVER:
        setattr(study, name, getattr(studies[-1], name))
    qualities, claim_ids = RefinementInputs.of(parent).qualities, chosen_claims(parent, claims)
    earlier = generators_of(parent, claim_ids)
    save_study = plan_source_study(study, parent, earlier, setup, TEXTS_PER_PROMPT)
    inputs = refinement_inputs(parent.topic, setup, panel, qualities, rules, checks, claim_ids)
    inputs.templates = generator_templates(parent)
    inputs.approve = approve
    inputs.chosen_claims = claim_ids
    inputs.round = round_of(parent) + 1
    inputs.feedback_studies = [each.pk for each in studies]
    unpaired = parent.topic.claims.filter(pk__in=claim_ids).exclude(
        pk__in=Pair.objects.filter(study__in=studies).values("claim")
    )
    inputs.claims_without_feedback = list(unpaired.values_list("key", flat=True))
    run = plan(Run.Kind.REFINEMENT, parent.topic, setup, inputs, parent=parent, study=study)
    run.unsaved.first += [partial(_drop_withdrawn_quotes, run, studies), save_study]
    sources, numbers = writer_sources([each.claim for each in earlier]), count(1)
    for before in earlier:
        feedback = gather(before, studies, setup.seed)
        _add_generator(run, before, sources[before.claim_id], feedback, numbers)
    return queue(run, setup)


def _drop_withdrawn_quotes(run: Run, studies: Sequence[Study]) -> None:
    """With these locks, a withdrawal either comes first or finds the quotes that are saved."""
    people = Participant.objects.filter(study__in=studies).select_for_update(no_key=True)
    sharing = dict(people.order_by("pk").values_list("pk", "shares_comments"))
    run.unsaved.rows = [
        row
        for row in run.unsaved.rows
        if not isinstance(row, Quote) or sharing.get(row.participant_id)
    ]


def _chosen_studies(parent: Run, wanted: Sequence[Study]) -> list[Study]:
    judged = feedback_studies(parent)
    for study in wanted:
        if study not in judged:
            raise InputError(f"{study.slug} is not a judged validation study of run {parent.pk}.")
    studies = [study for study in judged if study in wanted or not wanted]
    for study in studies:
        if (study.rehearsal or study.simulated) and not parent.is_rehearsal:
            raise InputError(f"{study.slug} is a dry run, so it cannot guide a real refinement.")
    return studies


def _add_generator(
    run: Run, before: Generator, sources: list[str], feedback: Feedback, numbers: Iterator[int]
) -> None:
    """The fixed part stays as it was, but for the claim's present sources."""
    same = ("number", "claim_id", "kpi_id", "technique_id", "style_id")
    generator = Generator(
        run=run,
        **{name: getattr(before, name) for name in same},
        brief=before.brief | {"sources": sources},
        testimony=feedback.stored,
    )
    best = first_and_best(before)[1]
    first = PromptVersion(generator=generator, parent=best, number=1, guidance=best.guidance)
    run.unsaved.rows += [generator, first]
    run.unsaved.rows.extend(
        Quote(
            generator=generator,
            participant=answer.participant,
            number=next(numbers),
            words=anonymous_words(answer),
            reply_a=answer.left.text,
            reply_b=answer.right.text,
        )
        for answer in feedback.commented
    )
