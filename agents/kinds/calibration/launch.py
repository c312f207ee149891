"""Turn a researcher's choices into a calibration, with a copy of all that the panel will see."""

import hashlib
from dataclasses import asdict
from statistics import fmean
from typing import Any

from agents.kinds.calibration.judge import JUDGE, REASON_WORDS
from agents.kinds.calibration.people import Texts, annotators_by_pair
from agents.kinds.readers import readers_in, stored_readers, typical_tokens
from agents.models import Panel, Run
from agents.roles.materials import Quality
from agents.roles.replies import one_line
from agents.runs.launch import Setup, launch
from agents.runs.workload import Demand, Workload, tokens_for, tokens_in
from annotation.errors import InputError
from annotation.models import Claim, CounterNarrative, Kpi, Study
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
    inputs = {
        "panel": str(panel),
        "panel_id": panel.pk,
        "readers": readers,
        "qualities": [quality_of(asked.kpi) for asked in study.questions.select_related("kpi")],
        "max_pairs": max_pairs,
        **_sample(study, max_pairs, setup.seed),
    }
    return launch(KIND, study.topic, setup, inputs, study=study)


def guiding_readers(panel: Panel) -> list[dict[str, Any]]:
    """Those whose mean a refinement climbs. Held-out personas only confirm its gain."""
    return stored_readers(panel.personas.filter(held_out=False))


def quality_of(kpi: Kpi) -> dict[str, str]:
    return asdict(Quality(kpi.slug, kpi.name, kpi.definition))


def calls_planned(run: Run) -> int:
    return 2 * len(run.inputs["pairs"]) * len(run.inputs["readers"])


def estimate(run: Run) -> Workload:
    inputs = run.inputs
    pairs, qualities = inputs["pairs"], inputs["qualities"]
    prompt = tokens_in(*(inputs["templates"][name] for name in JUDGE.templates))
    prompt += tokens_in(*(part for quality in qualities for part in quality.values()))
    prompt += typical_tokens(readers_in(inputs))
    prompt += round(fmean(tokens_in(*wordings(pair)) for pair in pairs))
    reply = len(qualities) * (tokens_for(REASON_WORDS) + ENTRY_TOKENS)
    demand = Demand(JUDGE.name, calls_planned(run), prompt, reply)
    return Workload([demand], longest_chain=max(len(pairs) // PAIRS_A_STEP, 1))


def wordings(pair: dict[str, Any]) -> list[str]:
    """Of the claim, the first text and the second."""
    return [pair[part]["text"] for part in ("claim", "first", "second")]


def _sample(study: Study, size: int, seed: int) -> dict[str, Any]:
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
    return {
        "pairs": [
            {"claim": _copy(first.claim), "first": _copy(first), "second": _copy(second)}
            for first, second in sample
        ],
        "pairs_available": len(pairs),
        "pairs_unusable": len(annotators) - len(pairs),
    }


def _copy(row: Claim | CounterNarrative) -> dict[str, Any]:
    # On one line, so that no text can pose as the line of the other.
    return {"id": row.pk, "key": row.key, "text": one_line(row.text)}
