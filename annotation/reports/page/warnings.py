"""A document's warnings, merged and ranked by how much they matter to its findings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analysis.document import Answer, Caution, Document

# Warnings are known by their first words, which they keep on their way through a run's JSON.
LABELS = ("Rehearsal", "Simulated")
_BOOKKEEPING = ("Left out", "Counted in")
_PLACES = " Applies to: "


@dataclass(frozen=True)
class Ranked:
    # That this is no result at all.
    labels: list[str]
    # What changes the findings.
    cautions: list[str]
    # The rest, with bookkeeping last.
    notes: list[str]


def ranked(document: Document, labelled: tuple[str, ...] = ()) -> Ranked:
    """`labelled` are those of `LABELS` that the page around the document already shows."""
    lines = [line for line in document.warnings if not line.startswith(labelled)]
    labels = [line for line in lines if line.startswith(LABELS)]
    cautions = [line for line in lines if isinstance(line, Caution) and line not in labels]
    on_answers = {line for answer in document.answers for line in answer.cautions}
    notes = [line for line in lines if line not in {*labels, *cautions, *on_answers}]
    titles = [answer.title for answer in document.answers]
    return Ranked(
        _merged(labels, titles),
        _merged([*shared_cautions(document.answers), *cautions], titles),
        sorted(_merged(notes, titles), key=lambda line: line.startswith(_BOOKKEEPING)),
    )


def shared_cautions(answers: Sequence[Answer]) -> list[str]:
    """Those of every answer, which are said once."""
    if len(answers) < 2:
        return []
    return [line for line in answers[0].cautions if all(line in a.cautions for a in answers)]


def _merged(lines: Iterable[str], titles: Sequence[str]) -> list[str]:
    """One line for each message, whether its places follow it or an answer's title leads it."""
    by_message: dict[str, dict[str, str]] = {}
    for line in lines:
        message, _, places = line.partition(_PLACES)
        title, _, rest = message.partition(": ")
        if rest and title in titles and not places:
            message, places = rest[0].upper() + rest[1:], title
        by_message.setdefault(message, {})[places.removesuffix(".")] = line
    return [_line(message, places) for message, places in by_message.items()]


def _line(message: str, lines: dict[str, str]) -> str:
    """`lines` are by their places. One with none applies everywhere."""
    if "" in lines or len(lines) == 1:
        return lines.get("") or next(iter(lines.values()))
    return f"{message}{_PLACES}{'; '.join(lines)}."
