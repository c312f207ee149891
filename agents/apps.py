from django.apps import AppConfig

from annotation.signals import marks_wanted, withdrawing


class AgentsConfig(AppConfig):
    name = "agents"

    def ready(self) -> None:
        from agents.checks.marks import marks_of
        from agents.kinds.refinement.rounds.erasure import erase_comments_of

        marks_wanted.connect(lambda texts, **_: marks_of(texts), weak=False, dispatch_uid="agents")
        withdrawing.connect(
            lambda participant, **_: erase_comments_of(participant),
            weak=False,
            dispatch_uid="agents",
        )
