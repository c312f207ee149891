"""How much of a prompt fits in a model's context, judged without the model's tokenizer."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable

from annotation.languages.tags import is_english, script_of

# For the reply, and for what a further attempt says of the last.
REPLY_SHARE = 1 / 4
# What a server adds to mark whose turn it is.
MARKUP_TOKENS = 50
LETTERS_A_TOKEN, OTHER_LATIN_LETTERS_A_TOKEN = 4, 2
NOT_A_LETTER = re.compile(r"[^A-Za-z]+")
# Tokenizers know these letters of two bytes well.
CYRILLIC, TOKENS_A_CYRILLIC_LETTER = re.compile("[\u0400-\u045f]"), 1.25


def most_tokens(text: str, language: str) -> int:
    """It errs high, since a server may cut a prompt without a word. See docs/evidence.md.

    Apart from Latin and Cyrillic letters and spaces, a byte counts as a token: none is shorter.
    """
    letters = len(NOT_A_LETTER.sub("", text))
    # Beside another script, those letters are the English of the instructions.
    is_other_latin = script_of(language) == "Latn" and not is_english(language)
    a_token = OTHER_LATIN_LETTERS_A_TOKEN if is_other_latin else LETTERS_A_TOKEN
    cyrillic = len(CYRILLIC.findall(text))
    other_bytes = len(text.encode()) - letters - 2 * cyrillic - text.count(" ")
    return math.ceil(letters / a_token + TOKENS_A_CYRILLIC_LETTER * cyrillic) + other_bytes


def prompt_room(context_tokens: int) -> int:
    return int(context_tokens * (1 - REPLY_SHARE)) - MARKUP_TOKENS


def fewest_to_omit(spare: int, fits_without: Callable[[int], bool]) -> int:
    """All that can be spared, if even that is too little. The server then has the last word."""
    if fits_without(0):
        return 0
    return bisect_left(range(spare), True, key=fits_without)
