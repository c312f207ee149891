"""A model whose every reply a test can predict, and override by call key."""

import json
import re
from fnmatch import fnmatch

from agents.providers.base import Reply


class Script:
    """A journal for the loop. Texts and comments name the call that made them."""

    def __init__(self, scores=(), overrides=None):
        self.scores = scores
        # By a pattern of keys: the reply's text, or a whole Reply.
        self.overrides = overrides or {}
        self.requests = {}
        self.problems = {}

    def reply(self, key, request):
        self.requests[key] = request
        for pattern, reply in self.overrides.items():
            if fnmatch(key, pattern):
                return reply if isinstance(reply, Reply) else Reply(reply, "complete", "script")
        return Reply(json.dumps(self._content(key, request)), "complete", "script")

    def reject(self, key, problem):
        self.problems[key] = problem

    def asked(self, pattern):
        return [key for key in sorted(self.requests) if fnmatch(key, pattern)]

    def _content(self, key, request):
        number = int(re.search(r"iteration-(\d+)", key)[1])
        names = request.schema["properties"]
        if request.role == "mediator":
            return {
                kpi: {
                    side: picks["items"].get("enum", [1])[:1]
                    for side, picks in sides["properties"].items()
                }
                for kpi, sides in names.items()
            }
        if request.role == "evaluator":
            seat = int(re.search(r"persona-(\d+)", key)[1])
            score = (self.scores[number - 1] if self.scores else 50) + 10 * (seat - 2)
            verdict = {"good": [f"<good {number}.{seat}>"], "bad": [f"<bad {number}.{seat}>"]}
            # Only the first KPI follows the script. The rest run against it.
            return {
                kpi: verdict | {"score": 100 - score if place else score}
                for place, kpi in enumerate(names)
            }
        [name] = names
        return {name: f"<{name} {number}>"}
