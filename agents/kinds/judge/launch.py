"""Turn a researcher's choices into a run, with a copy of all that the judge will see."""

from collections.abc import Sequence
from statistics import fmean

from agents.kinds.judge.inputs import JUDGE_KIND, JudgeInputs, SampledPair
from agents.kinds.judge.people import annotators_by_pair
from agents.kinds.judge.roles import JUDGE, REASON_WORDS, as_told, templates_used
from agents.kinds.judge.sampling import asked_pairs, balanced, shuffled, usable_pairs
from agents.kinds.readers import quality_of, readers_of, typical_tokens
from agents.models import Panel, Run
from agents.roles.materials import Reader
from agents.roles.replies import one_line
from agents.runs.launch import Setup, launch
from agents.runs.workload import Demand, Workload, tokens_for, tokens_in
from annotation.errors import InputError
from annotation.models import Study
from annotation.studies.life_cycle import is_rehearsal, require_written
from annotation.studies.life_cycle.states import require_pairs

KIND = JUDGE_KIND
DEFAULT_PAIRS = 1000
MOST_PAIRS = 5000
MOST_GUIDANCE = 10_000
# A KPI's name and a choice in JSON, and a persona's two scores.
ENTRY_TOKENS, SCORE_TOKENS = 18, 12


def launch_judge(
    study: Study,
    setup: Setup,
    panel: Panel | None = None,
    guidance: str = "",
    max_pairs: int = DEFAULT_PAIRS,
) -> Run:
    check_choices(study, setup, panel, max_pairs)
    guidance = "\n".join(map(one_line, guidance.splitlines())).strip()
    if len(guidance) > MOST_GUIDANCE:
        raise InputError(f"Your own words can have at most {MOST_GUIDANCE:,} characters.")
    if guidance and panel:
        raise InputError(
            "Your own words are part of the rubric, and a panel judges as its personas would. "
            "Remove the words, or choose no panel."
        )
    require_written(study)
    if not (asked := asked_pairs(study)):
        raise InputError(f"The study {study.name} has no pairs yet. Review its texts first.")
    if not (usable := usable_pairs(study, asked)):
        raise InputError(
            f"No pair of the study {study.name} can be shown to a model: its texts or claims have "
            "no wording, or were rejected. Import the wordings first."
        )
    sample = balanced(shuffled(usable, setup.seed), max_pairs, annotators_by_pair(study))
    inputs = inputs_of(study, panel, sample, max_pairs, len(usable), len(asked))
    if panel is None:
        inputs.questions, inputs.guidance = questions_of(study), guidance
    return launch(KIND, study.topic, setup, inputs, study=study)


def check_choices(study: Study, setup: Setup, panel: Panel | None, max_pairs: int) -> None:
    require_pairs(study)
    if not 1 <= max_pairs <= MOST_PAIRS:
        raise InputError(f"The number of pairs must be from 1 to {MOST_PAIRS:,}.")
    if panel:
        if panel.topic_id != study.topic_id:
            raise InputError(f"The panel {panel} and the study {study} belong to different topics.")
        panel.check_fit_for(setup.profile)
        if not guiding_readers(panel):
            raise InputError(
                f"The panel {panel} has no personas that guide a refinement. Add some."
            )
    if setup.profile and not setup.profile.is_rehearsal and is_rehearsal(study):
        raise InputError(
            f"The study {study.name} holds placeholder texts from a rehearsal, so a real model "
            "would be paid to judge nothing. Choose another study."
        )


def inputs_of(
    study: Study,
    panel: Panel | None,
    sample: Sequence[SampledPair],
    max_pairs: int,
    n_usable: int,
    n_offered: int,
) -> JudgeInputs:
    return JudgeInputs(
        panel=str(panel or ""),
        panel_id=panel.pk if panel else None,
        readers=guiding_readers(panel) if panel else [],
        qualities=[quality_of(asked.kpi) for asked in study.asked_questions()],
        ties=study.ties,
        max_pairs=max_pairs,
        pairs=list(sample),
        pairs_available=n_usable,
        pairs_unusable=n_offered - n_usable,
    )


def guiding_readers(panel: Panel) -> list[Reader]:
    """Those whose mean a refinement climbs. Held-out personas only confirm its gain."""
    return readers_of(panel.personas.filter(held_out=False))


def questions_of(study: Study) -> dict[str, str]:
    """As annotators read them, by KPI."""
    return {asked.kpi.slug: one_line(asked.wording) for asked in study.asked_questions()}


def estimate(run: Run) -> Workload:
    inputs = JudgeInputs.of(run)
    pairs = inputs.pairs
    prompt = tokens_in(inputs.guidance, *(inputs.templates[n] for n in templates_used(inputs)))
    prompt += typical_tokens(inputs.readers) if inputs.readers else 0
    told = {quality: as_told(inputs, quality) for quality in inputs.qualities}
    asked = [[told[quality] for quality in inputs.asked_of(pair)] for pair in pairs]
    prompt += round(fmean(tokens_in(*pair.wordings) for pair in pairs))
    prompt += round(fmean(tokens_in(*own) for own in asked))
    entry = tokens_for(REASON_WORDS) + ENTRY_TOKENS + SCORE_TOKENS * bool(inputs.readers)
    reply = round(entry * fmean(map(len, asked)))
    demand = Demand(JUDGE.name, inputs.calls_planned, prompt, reply)
    return Workload([demand], longest_chain=max(len(pairs) // inputs.pairs_a_step, 1))
