"""What takes seconds to compute for a page. It is kept as a file, like a download."""

import math
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO, Generic, TypeVar

from django.utils.module_loading import import_string

from annotation.models import Task
from annotation.reports.kept_files.orders import Note, Order, name_of
from annotation.worker import tasks

Value = TypeVar("Value")


@dataclass(frozen=True)
class Computed(Generic[Value]):
    # Both are at a module's top, and are given `arguments`.
    compute: Callable[..., Value]
    version: Callable[..., str] | None
    arguments: tuple[Any, ...]
    study: int | None = None

    def ask(self, since: float) -> Value | Task:
        """The value, or after a moment the task that computes it. With no worker, the value."""
        if not tasks.can_hand_over():
            return self.compute(*self.arguments)
        if isinstance(found := self.order.ask_briefly(since), Task):
            return found
        return self._read(found)

    def wait(self) -> Value:
        if not tasks.can_hand_over():
            return self.compute(*self.arguments)
        return self._read(self.order.wait())

    def kept(self, since: float = math.inf) -> Value | None:
        """Of the present version, or begun after `since`. Nothing is computed or asked for."""
        file = self.order.kept(since)
        return self._read(file) if file else None

    def prepare(self) -> None:
        if tasks.can_hand_over():
            self.order.request()
        else:
            self.compute(*self.arguments)

    @property
    def order(self) -> Order:
        version = self.version
        names = name_of(self.compute), version and name_of(version)
        wanted = version and (lambda: version(*self.arguments))
        return Order(_write, (*names, *self.arguments), self.study, wanted)

    def _read(self, file: BinaryIO) -> Value:
        with file:
            value: Value = pickle.load(file)
        return value


def _write(file: BinaryIO, note: Note, compute: str, version: str | None, *arguments: Any) -> str:
    before = import_string(version)(*arguments) if version else ""
    pickle.dump(import_string(compute)(*arguments), file)
    # Data that changed while they were read belong to neither version.
    return before if version and import_string(version)(*arguments) == before else ""
