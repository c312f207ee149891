"""How roles reach a model: through a journal, with a few attempts at a valid reply."""

import math
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from string import Template
from typing import Any, Generic, Protocol, TypeVar

from agents.providers.base import Reply, Request
from agents.roles.prompts import TEMPLATES
from agents.roles.replies import InvalidReply, Schema, read_json

ATTEMPTS = 3
# With fewer valid replies, a result would speak for other personas or items than those asked.
VALID_SHARE = 2 / 3

Answer = TypeVar("Answer")
Item = TypeVar("Item")


class Journal(Protocol):
    def reply(self, key: str, request: Request) -> Reply:
        """The saved reply for this key, or else a new one, saved before it is returned."""

    def reject(self, key: str, problem: str) -> None:
        """Record why a saved reply was not used."""


class Stalled(Exception):
    """A step has too few valid replies to go on. `scope` names the calls to try again."""

    def __init__(self, scope: str, message: str) -> None:
        super().__init__(message)
        self.scope = scope
        # With those of the work beside it that stalled too.
        self.scopes = [scope]


def require_enough(
    answers: Sequence[object], scope: str, outcome: str, share: float = VALID_SHARE
) -> None:
    """Stalls where too many answers are None. `outcome` follows "Only 3 of 9"."""
    valid = sum(answer is not None for answer in answers)
    needed = min(len(answers), max(1, math.ceil(round(share * len(answers), 9))))
    if valid < needed:
        raise Stalled(scope, f"Only {valid} of {len(answers)} {outcome}; the run needs {needed}.")


def worst(errors: Sequence[BaseException]) -> BaseException:
    """The one to raise. A stall keeps the scopes of the others, so one resume retries them all."""
    stalls = [error for error in errors if isinstance(error, Stalled)]
    if len(stalls) < len(errors):
        return next(error for error in errors if not isinstance(error, Stalled))
    stalls[0].scopes = list(dict.fromkeys(scope for stall in stalls for scope in stall.scopes))
    return stalls[0]


@dataclass(frozen=True)
class Question(Generic[Answer]):
    role: str
    # The values for the role's two templates.
    fields: Mapping[str, object]
    schema: Schema
    max_words: int
    # Turns JSON that fits the schema into the answer, or raises InvalidReply.
    read: Callable[[dict[str, Any]], Answer]
    # Further templates of the role, to follow its `system` and its `user`.
    after_system: Sequence[str] = ()
    after_user: Sequence[str] = ()
    # The template that opens its standing instructions.
    system: str = "system"


@dataclass(frozen=True)
class Crew:
    journal: Journal
    templates: Mapping[str, str]
    seed: int = 0
    concurrency: int = 1
    # How often each scope has stalled. Each time earns it a fresh set of attempts.
    retry_rounds: Mapping[str, int] = field(default_factory=dict)

    def fill(self, template: str, **fields: object) -> str:
        # A run that was launched before a template existed has no copy of it.
        wording = self.templates.get(template) or TEMPLATES[template]
        return Template(wording).substitute(fields).strip()

    def compose(self, role: str, parts: Iterable[str], fields: Mapping[str, object]) -> str:
        return "\n\n".join(self.fill(f"{role}.{part}", **fields) for part in parts)

    def ask(self, question: Question[Answer], step: str, who: str = "") -> Answer | None:
        """The first valid answer, or None. It is never made up from anything else."""
        # smolagents takes most of a second to import, and only a worker needs it.
        from agents.roles.agent import RoleAgent

        fields = {"max_words": question.max_words, **question.fields}
        system = self.compose(question.role, (question.system, *question.after_system), fields)
        task = user = self.compose(question.role, ("user", *question.after_user), fields)
        scope = scope_of(step, question.role)
        for attempt in range(1, ATTEMPTS * (1 + self.retry_rounds.get(scope, 0)) + 1):
            key = "/".join(filter(None, (scope, who, f"attempt-{attempt}")))
            seed = zlib.crc32(f"{self.seed}/{key}".encode()) >> 1
            request = Request(
                question.role, system, user, question.schema, question.max_words, seed
            )
            reply = RoleAgent(request, partial(self.journal.reply, key)).run(user)
            try:
                return question.read(read_json(reply, question.schema))
            except InvalidReply as problem:
                self.journal.reject(key, str(problem))
                user = f"{task}\n\n{self.fill('retry', problem=problem)}"
        return None

    def each(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        """Results in the items' order. After a failure, calls in flight still end and are saved."""
        with ThreadPoolExecutor(self.concurrency, "cnstudy-call") as pool:
            futures = [pool.submit(work, item) for item in items]
            wait(futures, return_when=FIRST_EXCEPTION)
            pool.shutdown(cancel_futures=True)
        ended = (future.exception() for future in futures if not future.cancelled())
        if errors := [error for error in ended if error]:
            raise worst(errors)
        return [future.result() for future in futures]


def scope_of(step: str, role: str) -> str:
    return f"{step}/{role}"
