"""Matplotlib figures as <svg> elements that are safe to put side by side in a page.

Matplotlib loads when a figure is drawn: a JSON report imports every section, and draws nothing.
"""

import io
import threading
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
) -> str:
    """Let `draw` fill a new figure. `description` is what a screen reader says of it."""
    source = _saved(draw, (width_inches, height_inches), ["svg"])["svg"].decode()
    drawing = Drawing(_inline(source, description))
    drawing.draw, drawing.height_inches, drawing.width_inches = draw, height_inches, width_inches
    return drawing


def _saved(
    draw: Callable[["Figure"], None],
    inches: tuple[float, float],
    formats: Sequence[str],
    stamp: str = "",
) -> dict[str, bytes]:
    from matplotlib import style
    from matplotlib.figure import Figure

    files = {}
    with _DRAWING, style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not")
        size = inches[0], inches[1] + 0.25 * bool(stamp)
        figure = Figure(figsize=size, layout="constrained")
        draw(figure)
        if stamp:
            figure.suptitle(stamp, color="#b91c1c", size=7.5)
        for file_format in formats:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=file_format, facecolor="white", dpi=_DOTS_PER_INCH)
            files[file_format] = buffer.getvalue()
            # Laying out takes most of the time, and once is enough.
            figure.set_layout_engine(None)
    return files


def label(text: str, limit: int) -> str:
    """A user's text on one short line, without the characters that XML forbids."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    # Ids often differ only at one end, so keep both.
    tail = (limit - 1) // 3
    return line if len(line) <= limit else f"{line[: limit - 1 - tail]}…{line[-tail:]}"


def _inline(source: str, description: str) -> str:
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
    }
    return ElementTree.tostring(root, encoding="unicode")
