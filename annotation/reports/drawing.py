"""Putting off a document's figures until one is wanted, since drawing takes most of its time."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache

from analysis.document import Answer, Document, Figure, Section
from analysis.rendering.figure_sources import figures_from


class _Undrawn(str):
    """Stands in for an <svg> element. A stored copy is blank."""

    draw: Callable[[], str]

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return str, ("",)


def figures_put_off() -> AbstractContextManager[None]:
    """What is written inside has blank figures, until the functions below draw them."""

    def undrawn(key: str, draw: Callable[[], str]) -> str:
        svg = _Undrawn()
        svg.draw = cache(draw)
        return svg

    return figures_from(undrawn)


def drawn_figure(figure: Figure) -> Figure:
    return replace(figure, svg=figure.svg.draw()) if isinstance(figure.svg, _Undrawn) else figure


def _drawn_answer(answer: Answer) -> Answer:
    return replace(answer, figure=answer.figure and drawn_figure(answer.figure))


def _drawn_section(section: Section) -> Section:
    return replace(section, figures=tuple(map(drawn_figure, section.figures)))


def drawn_document(document: Document) -> Document:
    answers, sections = map(_drawn_answer, document.answers), map(_drawn_section, document.sections)
    return replace(document, answers=tuple(answers), sections=tuple(sections))
