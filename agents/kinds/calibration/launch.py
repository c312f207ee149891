"""Turn a researcher's choices into a calibration, with a copy of all that the panel will see."""

import hashlib
from dataclasses import astuple
from statistics import fmean

from agents.kinds.calibration.inputs import CalibrationInputs, SampledPair, Wording
from agents.kinds.calibration.people import Texts, annotators_by_pair
from agents.kinds.calibration.roles import JUDGE, REASON_WORDS
from agents.kinds.readers import quality_of, readers_of, typical_tokens
from agents.models import Panel, Run
from agents.roles.materials import Reader
from agents.roles.replies import one_line
from agents.runs.launch import Setup, launch
from agents.runs.workload import Demand, Workload, tokens_for, tokens_in
from annotation.errors import InputError
from annotation.models import Claim, CounterNarrative, Study
from annotation.studies.life_cycle import is_rehearsal, paired_texts

KIND = "calibration"
DEFAULT_PAIRS = 200
MOST_PAIRS = 5000
PAIRS_A_STEP = 10
# A KPI's name, two scores and a choice, in JSON.
ENTRY_TOKENS = 30


def launch_calibration(
    study: Study, panel: Panel | None, setup: Setup, max_pairs: int = DEFAULT_PAIRS
) -> Run:
    if not 1 <= max_pairs <= MOST_PAIRS:
        raise InputError(f"The number of pairs must be from 1 to {MOST_PAIRS:,}.")
    if panel is None:
        raise InputError(f"The topic {study.topic.slug} has no panel of personas. Add one first.")
    if panel.topic_id != study.topic_id:
        raise InputError(f"The panel {panel} and the study {study} belong to different topics.")
    panel.check_fit_for(setup.profile)
    if not (readers := guiding_readers(panel)):
        raise InputError(f"The panel {panel} has no personas that guide a refinement. Add some.")
    if setup.profile and not setup.profile.is_rehearsal and is_rehearsal(study):
        raise InputError(
            f"The study {study.name} holds placeholder texts from a rehearsal, so a real model "
            "would be paid to judge nothing. Choose another study."
        )
    pairs, available, unusable = _sample(study, max_pairs, setup.seed)
    inputs = CalibrationInputs(
        panel=str(panel),
        panel_id=panel.pk,
        readers=readers,
        qualities=[quality_of(asked.kpi) for asked in study.questions.select_related("kpi")],
        max_pairs=max_pairs,
        pairs=pairs,
        pairs_available=available,
        pairs_unusable=unusable,
    )
    return launch(KIND, study.topic, setup, inputs, study=study)


def guiding_readers(panel: Panel) -> list[Reader]:
    """Those whose mean a refinement climbs. Held-out personas only confirm its gain."""
    return readers_of(panel.personas.filter(held_out=False))


def estimate(run: Run) -> Workload:
    inputs = CalibrationInputs.of(run)
    pairs, qualities = inputs.pairs, inputs.qualities
    prompt = tokens_in(*(inputs.templates[name] for name in JUDGE.templates))
    prompt += tokens_in(*(part for quality in qualities for part in astuple(quality)))
    prompt += typical_tokens(inputs.readers)
    prompt += round(fmean(tokens_in(*pair.wordings) for pair in pairs))
    reply = len(qualities) * (tokens_for(REASON_WORDS) + ENTRY_TOKENS)
    demand = Demand(JUDGE.name, inputs.calls_planned, prompt, reply)
    return Workload([demand], longest_chain=max(len(pairs) // PAIRS_A_STEP, 1))


def _sample(study: Study, size: int, seed: int) -> tuple[list[SampledPair], int, int]:
    """The sample, how many pairs it was drawn from, and how many could not be shown."""
    annotators = annotators_by_pair(study)
    if not annotators:
        raise InputError(
            f"The study {study.name} has no judgments that count. Calibration compares a panel "
            "with people, so they must judge first."
        )
    usable = paired_texts(study).exclude(status=CounterNarrative.Status.REJECTED)
    texts = usable.exclude(text="").exclude(claim__text="").select_related("claim").in_bulk()
    pairs = [pair for pair in annotators if all(text in texts for text in pair)]
    if not pairs:
        raise InputError(
            f"No judged pair of the study {study.name} can be shown to a panel: its texts or "
            "claims have no wording, or were withdrawn. Import the wordings first."
        )

    def turn(pair: Texts) -> tuple[bool, bytes]:
        # Shared pairs show people's own agreement. A hash keeps a small sample inside a large one.
        names = seed, texts[pair[0]].claim.key, *sorted(texts[text].key for text in pair)
        return annotators[pair] < 2, hashlib.sha256(repr(names).encode()).digest()

    sample = [(texts[one], texts[other]) for one, other in sorted(pairs, key=turn)[:size]]
    copies = [SampledPair(_copy(one.claim), _copy(one), _copy(other)) for one, other in sample]
    return copies, len(pairs), len(annotators) - len(pairs)


def _copy(row: Claim | CounterNarrative) -> Wording:
    # On one line, so that no text can pose as the line of the other.
    return Wording(row.pk, row.key, one_line(row.text))
