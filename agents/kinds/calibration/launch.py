"""Turn a researcher's choices into a calibration: a panel, and pairs that people have judged."""

from agents.kinds.judge.inputs import CALIBRATION_KIND
from agents.kinds.judge.launch import check_choices, inputs_of
from agents.kinds.judge.people import annotators_by_pair
from agents.kinds.judge.sampling import shuffled, usable_pairs
from agents.models import Panel, Run
from agents.runs.launch import Setup, launch
from annotation.errors import InputError
from annotation.models import Study

KIND = CALIBRATION_KIND
DEFAULT_PAIRS = 200


def launch_calibration(
    study: Study, panel: Panel | None, setup: Setup, max_pairs: int = DEFAULT_PAIRS
) -> Run:
    if panel is None:
        raise InputError(f"The topic {study.topic.slug} has no panel of personas. Add one first.")
    check_choices(study, setup, panel, max_pairs)
    if not (annotators := annotators_by_pair(study)):
        raise InputError(
            f"The study {study.name} has no judgments that count. Calibration compares a panel "
            "with people, so they must judge first. To begin without them, have a model judge the "
            "study (judge_pairs)."
        )
    if not (usable := usable_pairs(study, dict.fromkeys(annotators, ()))):
        raise InputError(
            f"No judged pair of the study {study.name} can be shown to a panel: its texts or "
            "claims have no wording, or were withdrawn. Import the wordings first."
        )
    # Shared pairs come first, since they show people's own agreement.
    sample = sorted(shuffled(usable, setup.seed), key=lambda pair: annotators[pair.ids] < 2)
    inputs = inputs_of(study, panel, sample[:max_pairs], max_pairs, len(usable), len(annotators))
    return launch(KIND, study.topic, setup, inputs, study=study)
