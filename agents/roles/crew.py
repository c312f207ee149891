"""How roles reach a model: through a journal, with a few attempts at a valid reply."""

import math
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from string import Template
from typing import Any, Generic, Protocol, TypeVar

from agents.providers.base import Reply, Request
from agents.roles.lengths.context import fewest_to_omit, most_tokens, prompt_room
from agents.roles.lengths.drafts import FURTHER_ATTEMPTS, Overlong
from agents.roles.prompts import LANGUAGE_TEMPLATES, TEMPLATES
from agents.roles.replies import InvalidReply, Schema, read_json
from analysis.words import characters_a_word, count_words
from annotation.languages.tags import name_of, script_of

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
    # People will read the answer, so it is to be in the run's language.
    in_language: bool = False
    # The answer is a text that is held to `max_words`, in runs that `shortens_drafts`.
    held_to_length: bool = False
    # How many pieces a small context may leave out, and the question without so many. Only its
    # prompt and schema are used: a saved reply must be read alike, whatever the context is now.
    spare: int = 0
    without: "Callable[[int], Question[Answer]] | None" = None


@dataclass(frozen=True)
class Crew:
    journal: Journal
    templates: Mapping[str, str]
    seed: int = 0
    concurrency: int = 1
    # How often each scope has stalled. Each time earns it a fresh set of attempts.
    retry_rounds: Mapping[str, int] = field(default_factory=dict)
    # A tag. With none, the model is told no language.
    language: str = ""
    # False keeps a run to the count of words by spaces, under which its saved replies were read.
    counts_characters: bool = True
    # By role, where its model has a known limit on a prompt and its reply together.
    context_tokens: Mapping[str, int] = field(default_factory=dict)
    # In each set of attempts at a question, for work that has only so many calls left.
    most_attempts: float = math.inf

    @property
    def shortens_drafts(self) -> bool:
        """False for a run from before that, whose saved guidance and summaries had any length."""
        return "shorten" in self.templates

    def fill(self, template: str, **fields: object) -> str:
        # A run that was launched before a template existed has no copy of it.
        wording = self.templates.get(template) or (TEMPLATES | LANGUAGE_TEMPLATES)[template]
        return Template(wording).substitute(fields).strip()

    def compose(self, role: str, parts: Iterable[str], fields: Mapping[str, object]) -> str:
        return "\n\n".join(self.fill(f"{role}.{part}", **fields) for part in parts)

    def language_rule(self, max_words: int) -> list[str]:
        """The paragraphs that end a writer's standing instructions."""
        if not self.language:
            return []
        rule = [self.fill("language", language=name_of(self.language))]
        if most := self.max_characters(max_words):
            rule.append(self.fill("characters", max_characters=most))
        return rule

    def max_characters(self, max_words: int) -> int | None:
        """None unless the language is written without spaces."""
        ratio = characters_a_word(script_of(self.language))
        return ratio and ratio * max_words

    def count_words(self, text: str) -> int:
        return count_words(text) if self.counts_characters else len(text.split())

    def within_limit(self, text: str, max_words: int) -> str:
        """For a question's `read`. A longer text goes back to be shortened."""
        if self.count_words(text) > max_words:
            raise Overlong.in_words(text, max_words)
        return text

    def omissions(self, question: Question[Any]) -> int:
        """How many of its spare pieces must go, for it to fit its model's context."""
        context, without = self.context_tokens.get(question.role), question.without
        if not (context and without and question.spare):
            return 0

        def fits_without(pieces: int) -> bool:
            request = self._request(without(pieces))
            return most_tokens(request.system + request.user, self.language) <= prompt_room(context)

        return fewest_to_omit(question.spare, fits_without)

    def ask(self, question: Question[Answer], step: str, who: str = "") -> Answer | None:
        """The first valid answer, or None. It is never made up from anything else."""
        # smolagents takes most of a second to import, and only a worker needs it.
        from agents.roles.agent import RoleAgent

        omitted = self.omissions(question)
        task = self._request(
            question.without(omitted) if omitted and question.without else question
        )
        scope = scope_of(step, question.role)
        sets = 1 + self.retry_rounds.get(scope, 0)
        user, draft, overlong = task.user, "", 0
        for attempt in count(1):
            earned = self.shortens_drafts * min(overlong, FURTHER_ATTEMPTS)
            if attempt > min(ATTEMPTS * sets + earned, self.most_attempts * sets):
                break
            key = "/".join(filter(None, (scope, who, f"attempt-{attempt}")))
            seed = zlib.crc32(f"{self.seed}/{key}".encode()) >> 1
            request = replace(task, user=user, seed=seed, omitted=omitted * (task.user in user))
            reply = RoleAgent(request, partial(self.journal.reply, key)).run(user)
            try:
                return self._read(question, task, reply)
            except Overlong as problem:
                self.journal.reject(key, str(problem))
                # A model that only copies its draft does better to start again.
                draft = "" if draft and not problem.is_shorter_than(draft) else problem.draft
                user = self._shortening(task, problem, draft, again=overlong > 0)
                overlong += 1
            except InvalidReply as problem:
                self.journal.reject(key, str(problem))
                user = f"{task.user}\n\n{self.fill('retry', problem=problem)}"
        return None

    def _shortening(self, task: Request, problem: Overlong, draft: str, again: bool) -> str:
        fields = {"draft": draft, "problem": problem, "aim": problem.aim(again)}
        wish = self.fill("shorten" if draft else "afresh", **fields)
        if again and problem.a_sentence_will_do:
            wish = f"{wish} {self.fill('one_sentence')}"
        # Beside the task, a small model copies its draft. Only a reply's other fields need it.
        alone = draft and len(task.schema["properties"]) == 1
        return wish if alone else f"{task.user}\n\n{wish}"

    def _request(self, question: Question[Any]) -> Request:
        role, words = question.role, question.max_words
        fields = {"max_words": words, **question.fields}
        system = self.compose(role, (question.system, *question.after_system), fields)
        max_characters = None
        if question.in_language:
            system = "\n\n".join([system, *self.language_rule(words)])
            max_characters = self.max_characters(words)
        user = self.compose(role, ("user", *question.after_user), fields)
        return Request(role, system, user, question.schema, words, self.seed, max_characters)

    def _read(self, question: Question[Answer], sent: Request, reply: Reply) -> Answer:
        # A new reply keeps to what it was shown. A saved one may have been shown more.
        answer = question.read(read_json(reply, question.schema if reply.replayed else sent.schema))
        if question.held_to_length and self.shortens_drafts:
            self.within_limit(str(answer), question.max_words)
        return answer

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
