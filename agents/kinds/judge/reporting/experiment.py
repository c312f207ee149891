"""The best systems of a model's leaderboard, as the arms of an experiment."""

from agents.kinds.judge.inputs import JudgeInputs, kpi_names
from agents.kinds.judge.reporting.tables import Judged
from agents.models import Run
from agents.roles.replies import one_line
from annotation.reports.proposals.leaderboard import Contest, propose_best_systems
from annotation.studies.scales.proposals import Proposal


def has_systems(run: Run) -> bool:
    sides = ({pair.first.condition, pair.second.condition} for pair in JudgeInputs.of(run).pairs)
    return any(len(conditions - {""}) == 2 for conditions in sides)


def source_of(run: Run) -> str:
    return f"the judge in run {run.pk}: the model {run.model_settings['model_id']}"


def propose(run: Run) -> Proposal:
    judged = Judged(run)
    unchanged = {
        key: now
        for key, text in judged.texts.items()
        if (now := judged.texts_now.get(text.id))
        and one_line(now.text) == text.text
        and one_line(now.claim.text) == judged.claims[key[0]].text
    }
    votes, names = judged.as_judgments(), kpi_names(run)
    return propose_best_systems(
        Contest(
            run.topic, f"run {run.pk}", source_of(run), votes, names, unchanged, run.is_rehearsal
        )
    )
