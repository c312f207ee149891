"""Matplotlib figures as <svg> elements that are safe to put side by side in a page."""

import io
import threading
import uuid
import warnings
from collections.abc import Callable
from xml.etree import ElementTree

from matplotlib import style
from matplotlib.figure import Figure

WIDTH_INCHES = 6.5

_SVG = "http://www.w3.org/2000/svg"
_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_STYLE = {
    # Text stays text, so that the browser supplies fonts for any script.
    "svg.fonttype": "none",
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


def render(draw: Callable[[Figure], None], height_inches: float, description: str) -> str:
    """Let `draw` fill a new figure. `description` is what a screen reader says of it."""
    buffer = io.StringIO()
    with _DRAWING, style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not")
        figure = Figure(figsize=(WIDTH_INCHES, height_inches), layout="constrained")
        draw(figure)
        figure.savefig(buffer, format="svg", facecolor="white")
    return _inline(buffer.getvalue(), description)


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
