"""How text goes into a cell and comes out of it unchanged."""

import re

FORMULA = re.compile(r"'*\s*[=+\-@]")
NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
# No database stores these: NUL, and half of a UTF-16 pair, which JSON can spell.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def tidy(text: str) -> str:
    """Without outer spaces and with plain line ends, since no spreadsheet keeps those safe."""
    if "\r" in text:
        text = re.sub(r"\r+\n|\r", "\n", text)
    return text.strip()


def guard_formula(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run.

    Text that only looks guarded gets one too, so that `unguard_formula` is an exact inverse.
    """
    if FORMULA.match(text) and not NEGATIVE_NUMBER.fullmatch(text):
        return "'" + text
    return text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text
