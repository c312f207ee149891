from django.apps import AppConfig
from django.db import transaction
from django.db.models.signals import post_save

from annotation.signals import (
    judge_actions_wanted,
    marks_wanted,
    runs_wanted,
    withdrawing,
    worker_wanted,
    writer_wanted,
)


class AgentsConfig(AppConfig):
    name = "agents"

    def ready(self) -> None:
        from agents.checks.marks import marks_of
        from agents.kinds.judge.next_steps import study_actions
        from agents.kinds.refinement.rounds.erasure import erase_comments_of
        from agents.kinds.study_writers import writer_of
        from agents.material.uses import runs_using
        from agents.runs.snapshot.late_prices import price_runs_of
        from agents.workers import no_worker_alive

        judge_actions_wanted.connect(
            lambda study, **_: study_actions(study), weak=False, dispatch_uid="agents"
        )
        marks_wanted.connect(lambda texts, **_: marks_of(texts), weak=False, dispatch_uid="agents")
        runs_wanted.connect(lambda row, **_: runs_using(row), weak=False, dispatch_uid="agents")
        worker_wanted.connect(lambda **_: not no_worker_alive(), weak=False, dispatch_uid="agents")
        # After the commit, so that no run's row is locked while the profile's is.
        post_save.connect(
            lambda instance, **_: transaction.on_commit(lambda: price_runs_of(instance)),
            sender="agents.ModelProfile",
            weak=False,
            dispatch_uid="agents",
        )
        writer_wanted.connect(
            lambda study, **_: writer_of(study), weak=False, dispatch_uid="agents"
        )
        withdrawing.connect(
            lambda participant, **_: erase_comments_of(participant),
            weak=False,
            dispatch_uid="agents",
        )
