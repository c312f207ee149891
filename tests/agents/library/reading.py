"""Judgments to put in the library, and its rows."""

import csv
import io

from annotation.imports.judgments import import_judgments
from tests.agents.studying import csv_bytes
from tests.factories import command


def imported(slug, choices, kpi="persuasiveness", **columns):
    """A study of claim 1. A choice is (annotator, winner, loser), with the winner on the left."""
    header = ["annotator", "left", "right", "claim", "kpi", "left_chosen", *columns]
    rows = [[*choice, 1, kpi, 1, *columns.values()] for choice in choices]
    return import_judgments(csv_bytes(header, *rows), "j.csv", slug, "moon").study


def exported(kpi="persuasiveness", claim="1"):
    rows = csv.DictReader(io.StringIO(command("export_library", "--topic", "moon")))
    return [row for row in rows if (row["claim"], row["kpi"]) == (claim, kpi)]


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def judged(rows):
    """How many judgments stand behind the rows. Each has two texts."""
    return sum(int(row["judgments"]) for row in rows) / 2
