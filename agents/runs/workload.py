"""What a run will ask of its models, before any price or speed is applied."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

# Rules of thumb for English. A budget never rests on them.
BYTES_PER_TOKEN = 4
TOKENS_PER_WORD = 1.4


@dataclass(frozen=True)
class Demand:
    """Calls of one role that are alike. Token counts are for one typical call."""

    role: str
    # Where nothing stops early and every reply is valid.
    calls: int
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Workload:
    demands: Sequence[Demand] = ()
    # The most calls that must follow one another, however many can be made at once.
    longest_chain: int = 1


def tokens_in(*texts: str) -> int:
    return math.ceil(sum(len(text.encode()) for text in texts) / BYTES_PER_TOKEN)


def tokens_for(words: float) -> int:
    return math.ceil(words * TOKENS_PER_WORD)
