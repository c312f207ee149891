"""Any text as LaTeX that pdflatex compiles, with a visible mark for what it cannot set."""

import re
import unicodedata

from analysis.phrases import count
from analysis.rendering.svg import one_line

# Prints its second argument, the mark, unless the document defines it otherwise.
OTHER_SCRIPT = r"\otherscript"
# A longer word may break anywhere, since no column is sure to hold it.
LONGEST_WORD = 20

_MATH = {
    "\N{MINUS SIGN}": "-",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "≈": r"\approx",
    "∞": r"\infty",
    "\N{PRIME}": "'",
}
# Alone, these are statistics. In a word, they are Greek.
_GREEK = {
    unicodedata.lookup(f"GREEK SMALL LETTER {name}"): f"\\{name}"
    for name in ("alpha", "beta", "delta", "eta", "kappa", "mu", "rho", "sigma", "tau", "chi")
} | {"Δ": r"\Delta", "λ": r"\lambda"}
_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"${command}$" for character, command in (_MATH | _GREEK).items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "\N{MODIFIER LETTER APOSTROPHE}": "'",
    "\N{ZERO WIDTH SPACE}": r"\allowbreak{}",
    # At the start of a row, these would be read as options of the line break before.
    "[": "{[}",
    "*": "{*}",
}
# What LaTeX's T1 and TS1 encodings hold: Latin-1, most of Latin Extended-A, Romanian, and signs.
_SET = (
    r" -~\u00a1-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017e"
    r"\u0218-\u021b\u02bc\u1e9e\u2010-\u2016\u2018-\u201a\u201c-\u201e\u2020-\u2022\u2026"
    r"\u2030\u2039\u203a\u20ac\u2116\u2122\u2190-\u2193"
) + "".join(_MATH)
# The spaces and punctuation between such characters belong to their run.
_UNSET = re.compile(rf"([^{_SET}](?:[ ,.:;!?'-]*[^{_SET}])*)")
_LONG_WORD = re.compile(rf"\S{{{LONGEST_WORD + 1},}}")


def escape(text: str) -> str:
    return "".join(
        rf"{OTHER_SCRIPT}{{{piece}}}{{{_mark(piece)}}}" if unset else _escaped(piece)
        for piece, unset in _pieces(text)
    )


def printed(text: str) -> str:
    """What a reader of the PDF sees."""
    return "".join(_mark(piece) if unset else piece for piece, unset in _pieces(text))


def _pieces(text: str) -> list[tuple[str, bool]]:
    """Each with whether it is beyond pdflatex."""
    line = one_line(unicodedata.normalize("NFC", text))
    return [
        (piece, place % 2 == 1 and piece not in _GREEK)
        for place, piece in enumerate(_UNSET.split(line))
    ]


def _escaped(piece: str) -> str:
    piece = _LONG_WORD.sub(lambda word: "\u200b".join(re.findall(".{1,5}", word[0])), piece)
    # Two of these in a row would become one dash or quotation mark.
    return re.sub(r"([-,'])(?=\1)", r"\1{}", "".join(_ESCAPES.get(c, c) for c in piece))


def _mark(run: str) -> str:
    letters = [unicodedata.name(c, "other").split()[0] for c in run if c.isalpha()]
    if len(letters) > 1 and letters[0] != "LATIN":
        script = letters[0] if letters[0] == "CJK" else letters[0].capitalize()
        return f"({script} text)"
    signs = [c for c in run if not c.isspace()]
    if len(signs) > 3:
        return f"({count(len(signs), 'sign')})"
    return f"({' '.join(f'U+{ord(c):04X}' for c in signs)})"
