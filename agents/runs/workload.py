"""What a run will ask of its models, before any price or speed is applied."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from analysis.words import characters_a_word
from annotation.languages.tags import script_of

# Rules of thumb for English. A budget never rests on them.
BYTES_PER_TOKEN = 4
TOKENS_PER_WORD = 1.4
# Other scripts take two or three bytes a letter, and tokenizers know fewer of their words.
OTHER_SCRIPTS = 2


@dataclass(frozen=True)
class Demand:
    """Calls of one role that are alike. Token counts are for one typical call."""

    role: str
    # Where nothing stops early and every reply is valid.
    calls: int
    input_tokens: int
    output_tokens: int
    # Of the longest prompt, where that is well above the typical one.
    most_input_tokens: int = 0
    # What is left of that prompt once all that a small context can do without is dropped.
    least_input_tokens: int | None = None

    @property
    def longest_prompt(self) -> int:
        return max(self.input_tokens, self.most_input_tokens)

    def within(self, room: int) -> "Demand":
        if self.least_input_tokens is None:
            return self
        most = max(room, self.least_input_tokens)
        typical, longest = min(self.input_tokens, most), min(self.longest_prompt, most)
        return replace(self, input_tokens=typical, most_input_tokens=longest)


@dataclass(frozen=True)
class Workload:
    demands: Sequence[Demand] = ()
    # The most calls that must follow one another, however many can be made at once.
    longest_chain: int = 1


def tokens_in(*texts: str) -> int:
    return math.ceil(sum(len(text.encode()) for text in texts) / BYTES_PER_TOKEN)


def tokens_for(words: float, language: str = "") -> int:
    """In a script without spaces, a character is about a token."""
    script = script_of(language)
    return math.ceil(words * (characters_a_word(script) or TOKENS_PER_WORD * _factor(script)))


def tokens_for_characters(characters: int, language: str) -> int:
    script = script_of(language)
    if characters_a_word(script):
        return characters
    return characters * _factor(script) // BYTES_PER_TOKEN


def _factor(script: str) -> int:
    return 1 if script in ("Latn", "") else OTHER_SCRIPTS
