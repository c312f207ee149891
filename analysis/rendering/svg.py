"""Matplotlib figures as <svg> elements that are safe to put side by side in a page.

Matplotlib loads when a figure is drawn: a JSON report imports every section, and draws nothing.
"""

import io
import textwrap
import threading
import unicodedata
import uuid
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING
from xml.etree import ElementTree

if TYPE_CHECKING:
    from matplotlib.figure import Figure


WIDTH_INCHES = 6.5
FORMATS = ("svg", "pdf", "png")

_DOTS_PER_INCH = 300
_SVG = "http://www.w3.org/2000/svg"
_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_STYLE = {
    # Text stays text, so that the browser supplies fonts for any script.
    "svg.fonttype": "none",
    # Publishers refuse matplotlib's default, Type 3.
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#6b7280",
    "axes.axisbelow": True,
    "grid.color": "#e5e7eb",
    "legend.frameon": False,
}
# Matplotlib's settings are global and its font objects are not thread-safe.
_DRAWING = threading.Lock()


class Drawing(str):
    """An <svg> element that can also draw itself again, as a file. A stored copy is plain text."""

    draw: Callable[["Figure"], None]
    height_inches: float
    width_inches: float

    def export(self, file_format: str, stamp: str = "") -> bytes:
        """As svg, pdf or png. `stamp` is a line printed above the figure."""
        return self.exports([file_format], stamp)[file_format]

    def exports(self, formats: Sequence[str] = FORMATS, stamp: str = "") -> dict[str, bytes]:
        """Several formats from one drawing, which is quicker."""
        if unknown := set(formats) - set(FORMATS):
            raise ValueError(f"Unknown format {min(unknown)!r}; use {', '.join(FORMATS)}.")
        return _saved(self.draw, (self.width_inches, self.height_inches), formats, stamp)

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return str, (str(self),)


def render(
    draw: Callable[["Figure"], None],
    height_inches: float,
    description: str,
    width_inches: float = WIDTH_INCHES,
    *,
    true_size: bool = False,
) -> str:
    """Let `draw` fill a new figure. `description` is what a screen reader says of it.

    With `true_size` a page keeps its letters readable, and scrolls it where it does not fit.
    """
    source = _saved(draw, (width_inches, height_inches), ["svg"])["svg"].decode()
    size = f"min-width: {82 * width_inches:.0f}px; max-width: {125 * width_inches:.0f}px"
    drawing = Drawing(_inline(source, description, {"style": size} if true_size else {}))
    drawing.draw, drawing.height_inches, drawing.width_inches = draw, height_inches, width_inches
    return drawing


def _saved(
    draw: Callable[["Figure"], None],
    inches: tuple[float, float],
    formats: Sequence[str],
    stamp: str = "",
) -> dict[str, bytes]:
    from matplotlib import style

    from analysis.rendering.fonts import NO_FONT, supply_fonts

    files = {}
    with _DRAWING, style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not")
        figure = printable = _drawn(draw, inches, stamp)
        if set(formats) != {"svg"} and not supply_fonts(figure):
            printable = _drawn(draw, inches, stamp, NO_FONT)
            supply_fonts(printable)
        for file_format in formats:
            buffer, saved = io.BytesIO(), figure if file_format == "svg" else printable
            saved.savefig(buffer, format=file_format, facecolor="white", dpi=_DOTS_PER_INCH)
            files[file_format] = buffer.getvalue()
            # Laying out takes most of the time, and once is enough.
            saved.set_layout_engine(None)
    return files


def _drawn(draw: Callable[["Figure"], None], inches: tuple[float, float], *notes: str) -> "Figure":
    from matplotlib.figure import Figure

    width, height = inches
    lines = [line for note in notes for line in textwrap.wrap(note, int(17.5 * width))]
    room = 0.12 + 0.13 * len(lines) if lines else 0
    figure = Figure(figsize=(width, height + room), layout="constrained")
    draw(figure)
    if lines:
        figure.suptitle("\n".join(lines), color="#b91c1c", size=7.5)
    return figure


def one_line(text: str) -> str:
    """Without the characters that XML forbids, and those that only steer a line's layout."""
    if not text.isprintable():
        text = "".join(" " if c in "\ufffe\uffff" else _kept(c) for c in text)
    return " ".join(text.split())


def _kept(character: str) -> str:
    # Persian, Indic scripts and emoji are spelt with the two joiners.
    if character in "\u200c\u200d":
        return character
    return {"Cc": " ", "Cs": " ", "Cf": ""}.get(unicodedata.category(character), character)


def letters_wide(line: str) -> int:
    """In Latin letters, of which a Chinese character takes two."""
    return len(line) + sum(unicodedata.east_asian_width(c) in "WF" for c in line)


def label(text: str, limit: int) -> str:
    """A user's text on one line, about as wide as `limit` Latin letters at most."""
    line = one_line(text)
    if (width := letters_wide(line)) <= limit:
        return line
    limit = max(4, limit * len(line) // width)
    # Ids often differ only at one end, so keep both.
    tail = (limit - 1) // 3
    return f"{line[: limit - 1 - tail]}…{line[-tail:]}"


def _inline(source: str, description: str, extra: dict[str, str]) -> str:
    root = ElementTree.fromstring(source)
    # Matplotlib's style sheet has a `*` rule, which would apply to the whole page.
    for parent in list(root.iter()):
        parent[:] = [c for c in parent if c.tag not in (f"{{{_SVG}}}metadata", f"{{{_SVG}}}style")]

    prefix = f"f{uuid.uuid4().hex[:10]}-"
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_SVG}}}")
        attributes = element.attrib
        if element.tag == "g":
            attributes.pop("id", None)
        elif "id" in attributes:
            attributes["id"] = prefix + attributes["id"]
        if _XLINK_HREF in attributes:
            attributes["href"] = f"#{prefix}{attributes.pop(_XLINK_HREF)[1:]}"
        if "clip-path" in attributes:
            attributes["clip-path"] = attributes["clip-path"].replace("#", f"#{prefix}")

    root.attrib = {
        "xmlns": _SVG,
        "viewBox": root.attrib["viewBox"],
        "width": "100%",
        "role": "img",
        "aria-label": label(description, 300),
        "stroke-linejoin": "round",
        "direction": "ltr",
        **extra,
    }
    return ElementTree.tostring(root, encoding="unicode")
