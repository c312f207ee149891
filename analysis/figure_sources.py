"""Letting a caller supply a document's figures, since drawing takes most of a document's time."""

import hashlib
import io
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec

P = ParamSpec("P")
# Given a hash of all that a figure shows and a way to draw it, returns the <svg> element.
Source = Callable[[str, Callable[[], str]], str]

_source: ContextVar[Source | None] = ContextVar("figure_source", default=None)


@contextmanager
def figures_from(source: Source) -> Iterator[None]:
    token = _source.set(source)
    try:
        yield
    finally:
        _source.reset(token)


def no_figure(key: str, draw: Callable[[], str]) -> str:
    """A source for when only a document's words are wanted."""
    return ""


def sourced(plot: Callable[P, str]) -> Callable[P, str]:
    """For a function whose figure depends on its arguments alone."""

    @wraps(plot)
    def from_source(*args: P.args, **kwargs: P.kwargs) -> str:
        if (source := _source.get()) is None:
            return plot(*args, **kwargs)
        # Without the memo, equal values give equal bytes however they share their parts.
        pickler = pickle.Pickler(shown := io.BytesIO())
        pickler.fast = True
        pickler.dump((plot.__module__, plot.__name__, args, kwargs))
        return source(hashlib.sha256(shown.getvalue()).hexdigest(), lambda: plot(*args, **kwargs))

    return from_source
