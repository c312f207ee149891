"""Where a reader is in a report. It is all in the address, so links, Back and sharing work."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlencode

from django.http import HttpRequest


@dataclass(frozen=True)
class Place:
    # "" is the opening.
    tab: str = ""
    # The table whose rows are being paged through, or the section whose tables are.
    of: str = ""
    page: str = ""
    # The page's own parameters, which every link carries on.
    keep: Mapping[str, object] = field(default_factory=dict)

    @classmethod
    def asked(cls, request: HttpRequest, **keep: object) -> Self:
        tab, of, page = (request.GET.get(name, "") for name in ("tab", "of", "page"))
        return cls(tab, of, page, keep)

    @property
    def parameters(self) -> dict[str, object]:
        own = {"tab": self.tab, "of": self.of, "page": self.page}
        return {name: value for name, value in {**own, **self.keep}.items() if value}

    @property
    def url(self) -> str:
        """Relative, so that it also holds in a part of the page that htmx fetched."""
        return f"?{urlencode(self.parameters)}"
