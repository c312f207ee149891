"""Columns of ids, in which two spellings of one id would silently make two things."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from annotation.tables.cells import WHOLE_AS_DECIMAL, is_missing
from annotation.tables.table import Table, quoted, some

DECIMAL = re.compile(r"[0-9]+[.,][0-9]+")
# Not a leading minus: -1 and 1 are two ids.
JOINER = re.compile(r"(?<=.)[-_]")
# What a spreadsheet makes of an id such as 1-2 or MAR1: in a workbook, and once saved as CSV.
MONTH = "(jan|feb|mar|mrz|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez)"
MADE_A_DATE = re.compile(
    rf"\d{{4}}-\d\d-\d\d[T ]00:00:00|\d\d?(-|\. ?){MONTH}(-\d+)?|{MONTH}[- ]\d\d"
    r"|\d\d?[/.]\d\d?[/.]\d{4}",
    re.IGNORECASE,
)
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")


def unify_ids(table: Table, columns: Sequence[str]) -> None:
    """Give each id one spelling in columns that share their ids, where no doubt is possible."""
    values = table.values(columns)
    decimals = [value for value in values if DECIMAL.fullmatch(value)]
    whole = {value: found[1] for value in decimals if (found := WHOLE_AS_DECIMAL.fullmatch(value))}
    # Among ids such as 1.1 and 1.2, the id 1.0 is meant, and stays.
    meant = whole if len(whole) == len(decimals) else {}
    # An accent is part of its letter on most systems, and a character of its own on some.
    for group in alike_groups(sorted(values), _composed):
        meant |= dict.fromkeys(group, _composed(group[0]))
    if meant:
        for row in table.rows:
            for column in columns:
                if row.get(column) in meant:
                    row.cells[column] = meant[row.cells[column]]


def doubtful_ids(table: Table, columns: Sequence[str]) -> list[str]:
    """Warnings of ids that may be slips. They stay as typed, since they may be meant."""
    values = table.values(columns)
    where = some(table.headers[column] for column in columns if column in table.headers)
    warnings = []
    if alike := alike_groups(sorted(values), _appearance):
        spellings = some(value for group in alike for value in group)
        warnings.append(f"In {where}, ids that look alike were kept apart: {spellings}.")
    if dates := sorted(filter(MADE_A_DATE.fullmatch, values)):
        warnings.append(
            f"In {where}, a spreadsheet seems to have turned ids into dates: {some(dates)}. "
            "If so, format the column as text and type them again."
        )
    warnings += [
        f"In {where}, {quoted(value)} was read as an id, not as a missing value."
        for value in sorted(filter(is_missing, values))
    ]
    return warnings


def loose(name: str) -> str:
    """`Fear mongering`, `fear-mongering` and `fear_mongering.` are one name."""
    plain = INVISIBLE.sub("", unicodedata.normalize("NFKC", name)).casefold()
    return " ".join(JOINER.sub(" ", plain).split()).rstrip(".")


def _appearance(value: str) -> str:
    name = loose(value)
    # A spreadsheet drops the zeros of 007 in some cells and keeps them in others.
    return name.lstrip("0") if name.isdecimal() else name


def _composed(value: str) -> str:
    return unicodedata.normalize("NFC", value)


def alike_groups(values: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    """The sets of two or more values that share a key."""
    groups = defaultdict(list)
    for value in values:
        groups[key(value)].append(value)
    return [group for group in groups.values() if len(group) > 1]
