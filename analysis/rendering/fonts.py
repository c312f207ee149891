"""Fonts for the labels of a PDF or PNG. An SVG holds its labels as text, for its viewer's fonts."""

import unicodedata
from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

NO_FONT = (
    "Boxes stand for characters that no font on the server has. "
    "Use the SVG file, or install a font for them."
)


def supply_fonts(figure: Figure) -> bool:
    """Give each label the installed fonts that it needs. False if some character has none."""
    own = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    supplied = True
    for text in figure.findobj(Text):
        lacking = [c for c in text.get_text() if _is_drawn(c) and not own.get_char_index(ord(c))]
        families = list(dict.fromkeys(map(_family_with, lacking)))
        if families:
            text.set_fontfamily(["sans-serif", *filter(None, families)])
        supplied &= None not in families
    return supplied


def _is_drawn(character: str) -> bool:
    selects_a_shape = "VARIATION SELECTOR" in unicodedata.name(character, "")
    return unicodedata.category(character) not in ("Cc", "Cf") and not selects_a_shape


def _family_with(character: str) -> str | None:
    return next((name for name, codes in _installed() if ord(character) in codes), None)


@cache
def _installed() -> list[tuple[str, frozenset[int]]]:
    """Read afresh, since matplotlib's own list misses what was installed after its first use."""
    found = []
    for path in sorted(font_manager.findSystemFonts(), key=_preference):
        try:
            font = FT2Font(path)
            # Colour emoji are bitmaps, which matplotlib cannot draw.
            if font.scalable and font.style_name in ("Regular", "Book"):
                font_manager.fontManager.addfont(path)
                found.append((font.family_name, frozenset(font.get_charmap())))
        except (RuntimeError, OSError):
            continue
    return found


def _preference(path: str) -> tuple[bool, str]:
    return "sans" not in Path(path).name.lower(), Path(path).name
