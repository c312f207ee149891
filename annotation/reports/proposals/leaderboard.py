"""A leaderboard's best systems, as the arms of an experiment."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from analysis.phrases import count
from annotation.errors import InputError
from annotation.models import CounterNarrative, EarlierResult, Study, Topic
from annotation.reports.kept_files.values import Computed
from annotation.reports.study_report import MAX_QUICK_JUDGMENTS, has_at_most, judgment_frame
from annotation.studies.life_cycle import is_rehearsal, paired_texts, require_written
from annotation.studies.scales.proposals import (
    Arms,
    Proposal,
    arm_name,
    can_be_shown,
    choose_arms,
    unshowable_note,
)

if TYPE_CHECKING:
    import pandas as pd

# Each further arm needs as many people again.
BEST_SYSTEMS = 4
# The keys of a claim, and of one of its texts.
Key = tuple[str, str]


@dataclass(frozen=True)
class Contest:
    """People's judgments, or a model's."""

    topic: Topic
    # Of the study or run, and who judged in it.
    name: str
    source: str
    judgments: "pd.DataFrame"
    # By slug. The first that has a leaderboard picks the systems.
    kpi_names: Mapping[str, str]
    # Those that still have the wording that was judged.
    texts: Mapping[Key, CounterNarrative]
    rehearsal: bool


def propose_from_study(study: Study) -> Proposal:
    if study.uses_scales:
        raise InputError(f"“{study.name}” is {study.kind_in_words}, so it has no leaderboard.")
    require_written(study)
    if has_at_most(study, MAX_QUICK_JUDGMENTS):
        return _of_study(study.pk)
    found = Computed(_or_refusal, None, (study.pk,), study.pk).wait()
    if isinstance(found, str):
        raise InputError(found)
    return found


def _or_refusal(study_id: int) -> Proposal | str:
    """To the worker, an error would be a failure."""
    try:
        return _of_study(study_id)
    except InputError as error:
        return str(error)


def _of_study(study_id: int) -> Proposal:
    study = Study.objects.get(pk=study_id)
    texts = paired_texts(study).select_related("claim")
    who = "the simulated annotators" if study.simulated else "the annotators"
    contest = Contest(
        study.topic,
        f"“{study.name}”",
        f"{who} of the study “{study.name}”",
        judgment_frame(study),
        dict(study.questions.values_list("kpi__slug", "kpi__name")),
        {(text.claim.key, text.key): text for text in texts},
        is_rehearsal(study),
    )
    proposal = propose_best_systems(contest)
    proposal.can_change = True
    return proposal


def propose_best_systems(contest: Contest) -> Proposal:
    from analysis.judgments import for_ranking, prepare
    from analysis.ranking.systems.votes import between_conditions

    votes = for_ranking(prepare(contest.judgments)[0])
    votes = votes[between_conditions(votes)]
    board = _leaderboard(votes)
    if (kpi := next((k for k in contest.kpi_names if k in set(board["kpi"])), None)) is None:
        raise InputError(
            f"There is no leaderboard in {contest.name}: no judgment that counts sets two "
            "conditions against each other. Let people judge first, or make a new experiment."
        )
    ranked, judged = list(board.loc[board["kpi"] == kpi, "condition"]), _judged_texts(votes)
    candidates = {
        name: [t for key in judged[name] if (t := contest.texts.get(key)) and can_be_shown(t)]
        for name in ranked
    }
    arms, notes = choose_arms(candidates, BEST_SYSTEMS)
    notes += unshowable_note(sum(len(judged[name]) - len(candidates[name]) for name in arms))
    if len(arms) < len(judged):
        best = f"the best {len(arms)} of {count(len(judged), 'system')}"
        notes.insert(0, f"The arms are {best}, by {contest.kpi_names[kpi]}.")
    if not (held := _on_held_texts(votes, arms)).all():
        board = _leaderboard(votes[held])
    return Proposal(
        contest.topic,
        f"Best systems of {contest.name}, on people",
        f"{contest.source}, against the average system",
        {arm_name(name): texts for name, texts in arms.items()},
        {arm_name(name): _preferences(board[board["condition"] == name], contest) for name in arms},
        notes,
    )


def _leaderboard(votes: "pd.DataFrame") -> "pd.DataFrame":
    """Of each KPI's largest component, since no strength compares across them."""
    from analysis.ranking.systems.leaderboard import ranked_conditions

    board = ranked_conditions(votes).tables["leaderboard"]
    return board[board["component"] == 1]


def _judged_texts(votes: "pd.DataFrame") -> dict[str, list[Key]]:
    found: dict[str, set[Key]] = {}
    for side in ("left", "right"):
        shown = votes[[f"{side}_condition", "claim", side]].drop_duplicates()
        for condition, claim, text in shown.itertuples(index=False):
            found.setdefault(condition, set()).add((claim, text))
    return {condition: sorted(keys) for condition, keys in found.items()}


def _on_held_texts(votes: "pd.DataFrame", arms: Arms) -> "pd.Series":
    """On the arms' claims, other systems stay as rivals: the best few may seldom have met."""
    import pandas as pd

    held = {(text.claim.key, text.key) for texts in arms.values() for text in texts}
    keep = votes["claim"].isin({claim for claim, _ in held})
    for side in ("left", "right"):
        is_held = pd.MultiIndex.from_frame(votes[["claim", side]]).isin(held)
        keep &= is_held | ~votes[f"{side}_condition"].isin(list(arms))
    return keep


def _preferences(rows: "pd.DataFrame", contest: Contest) -> list[EarlierResult]:
    by_kpi = {row["kpi"]: row for row in rows.to_dict("records")}
    return [
        EarlierResult(
            kind=EarlierResult.Kind.PREFERENCE,
            kpi=kpi,
            kpi_name=name,
            value=row["strength"],
            low=row["low"] if math.isfinite(row["low"]) else None,
            high=row["high"] if math.isfinite(row["high"]) else None,
            rehearsal=contest.rehearsal,
        )
        for kpi, name in contest.kpi_names.items()
        if (row := by_kpi.get(kpi))
    ]
