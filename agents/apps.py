from django.apps import AppConfig

from annotation.signals import (
    judge_actions_wanted,
    marks_wanted,
    runs_wanted,
    withdrawing,
    worker_wanted,
)


class AgentsConfig(AppConfig):
    name = "agents"

    def ready(self) -> None:
        from agents.checks.marks import marks_of
        from agents.kinds.judge.next_steps import study_actions
        from agents.kinds.refinement.rounds.erasure import erase_comments_of
        from agents.material.uses import runs_using
        from agents.runs.workers import no_worker_alive

        judge_actions_wanted.connect(
            lambda study, **_: study_actions(study), weak=False, dispatch_uid="agents"
        )
        marks_wanted.connect(lambda texts, **_: marks_of(texts), weak=False, dispatch_uid="agents")
        runs_wanted.connect(lambda row, **_: runs_using(row), weak=False, dispatch_uid="agents")
        worker_wanted.connect(lambda **_: not no_worker_alive(), weak=False, dispatch_uid="agents")
        withdrawing.connect(
            lambda participant, **_: erase_comments_of(participant),
            weak=False,
            dispatch_uid="agents",
        )
