"""Count a refinement's tokens with SmolLM2's tokenizer: python -m benchmarks.small_context

The real loop runs on the largest shipped panel, with and without a context of 4,096 tokens. A stub
writes as much as each prompt allows, in words drawn from Django's translations.
"""

import argparse
import gettext
import json
import random
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import django
import yaml
from tokenizers import Tokenizer

from agents.loop.gate import Gate
from agents.loop.iteration import iterate
from agents.loop.plan import Plan, Rules
from agents.providers.base import Reply, Request
from agents.roles.crew import Crew
from agents.roles.lengths.context import prompt_room
from agents.roles.materials import Brief, Quality, Reader
from agents.roles.passages import CHECKER_ROOM, WRITER_ROOM, Passage
from agents.roles.prompts import TEMPLATES
from analysis.words import count_words
from benchmarks.scratch import MISSED, ROOT

CONTEXT = 4096
KPIS = ("persuasiveness", "emotional_engagement", "shareability")
ROLES = ("generator", "evaluator", "summariser", "mediator", "manager", "checker")
# By language tag, the folder of Django's translations.
LOCALES = {"en": "de", "fi": "fi", "ru": "ru", "zh-Hans": "zh_Hans"}


@dataclass
class Stub:
    tokenizer: Tokenizer
    words: list[str]
    # By role, each call's tokens: its prompt, and that with its reply.
    sizes: dict[str, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    omitted: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def prose(self, max_words: int, rng: random.Random) -> str:
        start = rng.randrange(len(self.words))
        words = (self.words * 2)[start : start + max_words]
        while count_words(" ".join(words)) > max_words and len(words) > 1:
            words.pop()
        return " ".join(words)

    def reply(self, key: str, request: Request) -> Reply:
        content = self._content(request.schema, request.max_words, random.Random(key))
        text = json.dumps(content, ensure_ascii=False)
        turns = [("system", request.system), ("user", request.user)]
        chat = "".join(f"<|im_start|>{role}\n{said}<|im_end|>\n" for role, said in turns)
        prompt = len(self.tokenizer.encode(f"{chat}<|im_start|>assistant\n"))
        self.sizes[request.role].append((prompt, prompt + len(self.tokenizer.encode(text))))
        self.omitted[request.role].append(request.omitted)
        return Reply(text, "complete", "stub")

    def reject(self, key: str, problem: str) -> None:
        """The stub repeated itself, and is asked again."""

    def _content(self, schema: dict[str, Any], words: int, rng: random.Random) -> Any:
        if schema["type"] == "object":
            return {name: self._content(p, words, rng) for name, p in schema["properties"].items()}
        if schema["type"] == "array":
            entries = schema["minItems"] and schema["maxItems"]
            return [self._content(schema["items"], words, rng) for _ in range(entries)]
        if schema["type"] == "integer":
            return rng.choice(schema.get("enum") or [schema["maximum"]])
        return self.prose(words, rng)


def words_of(language: str) -> list[str]:
    messages: dict[Any, str] = {}
    folder = Path(django.__file__).parent
    for path in sorted(folder.glob(f"**/locale/{LOCALES[language]}/LC_MESSAGES/django.mo")):
        with path.open("rb") as file:
            messages |= gettext.GNUTranslations(file)._catalog
    plain = [each for each in messages if isinstance(each, str) and "%" not in each]
    sentences = [each for each in plain if len(each.split()) >= 6]
    return " ".join(each if language == "en" else messages[each] for each in sentences).split()


def measure(tokenizer: Tokenizer, language: str, context: int | None, iterations: int) -> Stub:
    stub, rng = Stub(tokenizer, words_of(language)), random.Random(0)
    topic = yaml.safe_load((ROOT / "fixtures" / "topics" / "war-narratives.yaml").read_text())
    readers = [Reader(p["pseudonym"], p["summary"], [], []) for p in topic["panels"][0]["personas"]]
    kpis = [Quality(slug, slug, stub.prose(30, rng)) for slug in KPIS]
    passages = [Passage(str(n), stub.prose(60, rng)) for n in range(CHECKER_ROOM // 100)]
    # Sources are never trimmed for a writer, so only English has room for all that it may be given.
    sources = [" ".join(each.text for each in passages)[:WRITER_ROOM]] if language == "en" else []
    claim, stance, technique, style = (stub.prose(20, rng) for _ in range(4))
    brief = Brief(claim, stance, technique, style, 35, kpis[0].slug, sources=sources)
    limits = dict.fromkeys(ROLES, context) if context else {}
    crew = Crew(stub, TEMPLATES, language=language, context_tokens=limits)
    plan, guidance, history = Plan(kpis, readers, Rules()), stub.prose(20, rng), []
    for number in range(iterations):
        gate = None if number else Gate(claim, brief.max_words, passages)
        history.append(iterate(crew, plan, "g", brief, guidance, history, gate))
        guidance = history[-1].rewrite or guidance
    return stub


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=Rules().iterations)
    iterations = parser.parse_args().iterations
    tokenizer = Tokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    met = True
    print(
        f"The largest prompt with its reply. Targets, in a context of {CONTEXT:,}: every prompt "
        "leaves a quarter free, and in English every reply fits."
    )
    for language in LOCALES:
        free, fitted = (measure(tokenizer, language, most, iterations) for most in (None, CONTEXT))
        for role in filter(fitted.sizes.get, ROLES):
            before, after = (max(whole for _, whole in s.sizes[role]) for s in (free, fitted))
            prompt = max(own for own, _ in fitted.sizes[role])
            print(
                f"{language:<8}{role:<11}{before:>7,} with no context,{after:>6,} with one (prompt "
                f"{prompt:,}, at most {max(fitted.omitted[role])} pieces left out)",
                flush=True,
            )
            met &= prompt <= prompt_room(CONTEXT) and (after <= CONTEXT or language != "en")
    return 0 if met else MISSED


if __name__ == "__main__":
    sys.exit(main())
