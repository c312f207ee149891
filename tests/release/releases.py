"""The recorded releases: each folder here that has a `surface.json`."""

import json
import lzma
from pathlib import Path

import pytest
from django.db import connection


class Release:
    def __init__(self, folder):
        self.folder = folder
        self.surface = json.loads((folder / "surface.json").read_text())
        self.people = json.loads((folder / "people.json").read_text())
        self.results = json.loads(self.unpacked(f"{connection.vendor}.json"))

    def __str__(self):
        return self.folder.name

    def unpacked(self, name):
        return lzma.decompress((self.folder / f"{name}.xz").read_bytes())


RELEASES = [Release(file.parent) for file in sorted(Path(__file__).parent.glob("*/surface.json"))]
each_release = pytest.mark.parametrize("release", RELEASES, ids=str)


def each_case(part):
    """Runs a test on each `case` in one part of each release's results."""
    cases = [
        pytest.param(release, case, id=f"{release}-{name}")
        for release in RELEASES
        for name, case in release.results[part].items()
    ]
    return pytest.mark.parametrize(("release", "case"), cases)
