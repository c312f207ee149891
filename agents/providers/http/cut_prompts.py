"""Noticing, from the tokens that it reports, that a server has dropped part of a prompt."""

import re

from agents.providers.base import Reply, Request
from analysis.words import UNSPACED, count_words

# No server's context is so small that it would cut a shorter prompt.
SHORTEST_CUT = 512
# A smaller count is a stand-in from a server that does not count.
SMALLEST_COUNT = 16
# Tokenizers do not join words. Where there are no spaces, they can join two words' characters.
TOKENS_A_WORD, TOKENS_AN_UNSPACED_WORD = 0.9, 0.6
MOST_CHARACTERS_A_TOKEN = 6

_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_WORD = re.compile(r"[^\W_]\S*")
# One token can hold a long laugh.
_REPETITION = re.compile(r"(.{1,4}?)\1{3,}")


def fewest_tokens(text: str) -> int:
    """Below what any tokenizer needs. Most languages take about twice as many."""
    text = _REPETITION.sub(r"\1", text)
    unspaced = count_words("".join(_UNSPACED_RUN.findall(text)))
    words = len(_WORD.findall(_UNSPACED_RUN.sub(" ", text)))
    return int(TOKENS_A_WORD * words + TOKENS_AN_UNSPACED_WORD * unspaced)


def was_cut(request: Request, reply: Reply, context_tokens: int | None) -> bool:
    read, prompt = reply.prompt_tokens, f"{request.system}\n{request.user}"
    if read < SMALLEST_COUNT:
        return False
    # Ollama keeps what fills its context, or two tokens more than half of it. Such a count
    # gives away a smaller cut than the words do.
    if context_tokens and read in (context_tokens - 1, context_tokens):
        return True
    words = count_words(prompt)
    if context_tokens and read == context_tokens // 2 + 2:
        # Unless the whole prompt could have just so many.
        return words > read or len(prompt) > MOST_CHARACTERS_A_TOKEN * read
    # Spares most calls the closer count.
    if words < max(read, SHORTEST_CUT):
        return False
    fewest = fewest_tokens(prompt)
    return fewest >= SHORTEST_CUT and read < fewest
