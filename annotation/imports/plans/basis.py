"""The stored rows that a file was read against, to tell whether they have changed since."""

from typing import Any

from django.db.models import Count, Max, QuerySet

# More are compared in full just before the lock is taken, and under it by number and last id.
COMPARED_UNDER_LOCK = 10_000


class Basis:
    def __init__(self, rows: QuerySet[Any], always_in_full: bool = False) -> None:
        """Make it before reading the rows, so that no change can slip in between."""
        self._rows = rows.order_by()
        self._outline = self._outline_now()
        self._content = self._content_now()
        self.is_large = not always_in_full and self._outline["count"] > COMPARED_UNDER_LOCK

    def holds(self, quickly: bool) -> bool:
        if self._outline_now() != self._outline:
            return False
        return (quickly and self.is_large) or self._content_now() == self._content

    def _outline_now(self) -> dict[str, Any]:
        return self._rows.aggregate(count=Count("*"), last=Max("pk"))

    def _content_now(self) -> int:
        """A sum of hashes stands for the rows, in any order."""
        return sum(hash(repr(row)) for row in self._rows.iterator(10_000))
