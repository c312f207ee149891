"""How `make test` deals out the tests: a file at a time, in the order collected."""

from xdist.scheduler import LoadFileScheduling

# Importing torch and loading a model take seconds, so one worker runs all that need them.
WITH_MODELS = (
    "tests/agents/kinds/claims/test_extraction.py",
    "tests/agents/kinds/safety/",
    "tests/agents/providers/test_local.py",
    "tests/agents/runs/test_real_providers.py",
)


class Scheduler(LoadFileScheduling):
    def _split_scope(self, nodeid):
        return "models" if nodeid.startswith(WITH_MODELS) else super()._split_scope(nodeid)
