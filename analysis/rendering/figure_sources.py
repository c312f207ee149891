"""Letting a caller supply a document's figures, since drawing takes most of a document's time."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import is_dataclass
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
        try:
            shown = json.dumps([plot.__name__, args, kwargs], default=_plain)
        except TypeError:
            # With no sure way to tell this figure from another, it is drawn.
            return plot(*args, **kwargs)
        return source(hashlib.sha256(shown.encode()).hexdigest(), lambda: plot(*args, **kwargs))

    return from_source


def _plain(value: object) -> object:
    import numpy as np
    import pandas as pd

    if isinstance(value, pd.DataFrame):
        return value.to_dict("split")
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if is_dataclass(value):
        return vars(value)
    raise TypeError(type(value))
