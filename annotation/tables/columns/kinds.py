"""The kinds of file that can be imported, so that one given to the wrong import is redirected."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotation.tables.columns.guessing import guess
from annotation.tables.columns.header import Matcher
from annotation.tables.columns.layout import Layout


@dataclass(frozen=True)
class FileKind:
    # Its command is import_NAME.
    name: str
    layout: Layout
    # The name of its page's address.
    page: str


KINDS: list[FileKind] = []


def file_kind(name: str, layout: Layout, page: str = "") -> Layout:
    KINDS.append(FileKind(name, layout, page or f"admin:import_{name}"))
    return layout


def likelier_kind(header: Sequence[str], layout: Layout) -> FileKind | None:
    """Another kind of file that these headers clearly suit better."""
    own = Matcher(layout)
    named = [name for name in own.names(header) if name]
    if own.fits(header) and len(named) == len(set(named)):
        least = own.count(header) + 2
    else:
        least = min(own.count(header) + 1, sum(bool(cell.strip()) for cell in header))
    # "Post" beside "Myth", "Arm" and "Pre" is no post.
    least = max(least, len(set(guess(header, [], layout)) - {""}) - 1)
    counts = [
        (matcher.count(header), kind)
        for kind in KINDS
        if kind.layout is not layout and (matcher := Matcher(kind.layout)).fits(header)
    ]
    count, best = max(counts, key=lambda found: found[0], default=(0, None))
    return best if count >= least else None
