"""Scales as a researcher types them: `Name | question | label | label | higher is better`."""

import re

from annotation.errors import InputError
from annotation.limits import Limit
from annotation.models import Scale
from annotation.tables.text import UNSTORABLE

MAX_POINTS, MAX_LABEL_LENGTH = 11, 100
END = Limit(-1000, 1000)
AIMS: dict[str, str] = {f"{aim} is better": aim for aim in Scale.Aim.values}
EXAMPLE = "Politeness | How polite is it? | Rude | Neutral | Polite | higher is better"
_NUMBERED = re.compile(r"([-+]?[0-9]{1,9})\s*=\s*(.+)")


def read_scale(line: str, usual: Scale) -> Scale:
    """It has no slug yet. With no labels, it takes the `usual` points."""
    if UNSTORABLE.search(line):
        raise InputError("A scale holds a character that cannot be stored. Type it again.")
    cells = [" ".join(cell.split()) for cell in re.split("[|\uff5c]", line)]
    if not cells[-1]:
        cells.pop()
    aim = AIMS.get(cells[-1].casefold().rstrip("."), "") if cells else ""
    if aim:
        cells.pop()
    if len(cells) < 2 or not all(cells):
        raise InputError(
            f"Cannot read the scale “{line[:60]}”. "
            f"Give a name, a question and any labels, with a bar between them: {EXAMPLE}"
        )
    name, wording, *labels = cells
    scale = Scale(name=name, wording=wording, aim=aim)
    if labels:
        scale.lowest, scale.highest, scale.labels = _points(name, labels)
    else:
        scale.lowest, scale.highest, scale.labels = usual.lowest, usual.highest, usual.labels
    return scale


def as_line(scale: Scale, usual: Scale) -> str:
    """What `read_scale` reads back."""
    lowest, highest, labels = scale.lowest or 0, scale.highest or 0, scale.labels
    if points_of(scale) == points_of(usual):
        labels = []
    elif (lowest, highest) != (1, len(labels)) or any(map(_NUMBERED.fullmatch, labels)):
        values = (lowest, highest) if len(labels) == 2 else range(lowest, highest + 1)
        labels = [f"{value}={label}" for value, label in zip(values, labels, strict=True)]
    aim = [f"{scale.aim} is better"] if scale.aim else []
    return " | ".join([scale.name, scale.wording, *labels, *aim])


def points_of(scale: Scale) -> tuple[int | None, int | None, list[str]]:
    return scale.lowest, scale.highest, scale.labels


def _points(name: str, labels: list[str]) -> tuple[int, int, list[str]]:
    if not 2 <= len(labels) <= MAX_POINTS or max(map(len, labels)) > MAX_LABEL_LENGTH:
        raise InputError(
            f"“{name}” needs from 2 to {MAX_POINTS} labels of up to {MAX_LABEL_LENGTH} characters, "
            "or none. For a long scale, label its ends: 0=Not at all | 100=Completely"
        )
    numbered = [found for label in labels if (found := _NUMBERED.fullmatch(label))]
    if not numbered:
        return 1, len(labels), labels
    values = [int(found[1]) for found in numbered]
    lowest, highest = values[0], values[-1]
    for end in (lowest, highest):
        END.require(end, f"Each end of “{name}”")
    is_whole = len(values) == 2 or values == list(range(lowest, highest + 1))
    if len(values) < len(labels) or lowest >= highest or not is_whole:
        raise InputError(
            f"Number none of the labels of “{name}”, or every point from the lowest up, or only "
            "give its two ends: 0=Not at all | 100=Completely"
        )
    return lowest, highest, [found[2] for found in numbered]
