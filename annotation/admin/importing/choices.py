"""What a researcher chooses in a preview: the sheet, the encoding, and which column is which.

The choices are sent with digests of the file and the header that they were made for, so that
none carries over to another file.
"""

import hashlib
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from django.http import QueryDict

from annotation.batches import writing
from annotation.errors import InputError
from annotation.studies.version import digest
from annotation.tables.columns.guessing import as_options
from annotation.tables.columns.header import Matcher
from annotation.tables.columns.layout import SYSTEM, Layout, ReadOptions
from annotation.tables.formats.opening import Sheet, open_sheet

LABELS = {
    SYSTEM: "One system's texts",
    "id": "Id",
    "kpi": "KPI",
    "kpi_name": "KPI's name",
    "claim_text": "Claim's wording, beside its id",
    "left": "Left text's id",
    "right": "Right text's id",
    "left_condition": "Left system or condition",
    "right_condition": "Right system or condition",
    "left_chosen": "Left chosen (1, 0 or 0.5)",
    "chosen": "Chosen text or system",
    "choice": "Chosen side (A, B or tie)",
    "gold": "Gold answer",
    "invented": "Invented (1 or 0)",
    "before": "Rating before",
    "after": "Rating after",
    "wording": "Text's wording, beside its id",
    "measure_name": "Measure's name",
    "scale_min": "Scale's lowest point",
    "scale_max": "Scale's highest point",
    "aim": "Aim (lower or higher)",
    "covariate": "Covariate, to adjust for",
    "background": "Background answer",
}
# By the names that Python's codecs give themselves.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1250": "Central European (Windows-1250)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "gb18030": "Chinese, simplified (GB18030)",
    "big5hkscs": "Chinese, traditional (Big5)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-u": "Cyrillic (KOI8)",
    "cp1253": "Greek (Windows-1253)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp932": "Japanese (Shift JIS)",
    "euc_jis_2004": "Japanese (EUC)",
    "cp949": "Korean (Windows-949)",
    "cp874": "Thai (Windows-874)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
}


def label(name: str) -> str:
    prefix, colon, header = name.partition(": ")
    return LABELS.get(name, prefix.replace("_", " ").capitalize() + colon + header)


def file_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def for_preview(options: ReadOptions) -> ReadOptions:
    return replace(options, first_rows=writing.MANY_ROWS)


def file_options(post: QueryDict, content: bytes) -> ReadOptions:
    if post.get("file_digest") != file_digest(content):
        return ReadOptions()
    # Each sheet has a header of its own.
    row = post.get("header_row", "") if post.get("sheet") == post.get("sheet_shown") else ""
    return ReadOptions(
        encoding=post.get("encoding", ""),
        sheet=post.get("sheet", ""),
        header_row=int(row) if row.isdecimal() and len(row) < 9 else 0,
    )


@dataclass(frozen=True)
class ColumnChoices:
    layout: Layout
    sheet: Sheet
    # The name that each column is read as, or "".
    names: list[str]
    values: dict[str, str]
    # Nobody has seen them yet.
    are_guesses: bool
    file_options: ReadOptions

    @classmethod
    def of(cls, post: QueryDict, content: bytes, filename: str, layout: Layout) -> "ColumnChoices":
        options = file_options(post, content)
        sheet = open_sheet(content, filename, Matcher(layout, for_preview(options)))
        if post.get("header_digest") != digest(sheet.headers):
            names = sheet.guessed_names(layout)
            values = {k: v for k, v in layout.proposed_values.items() if k not in names}
            return cls(layout, sheet, names, values, True, options)
        names = [post.get(f"column-{place}", "") for place in range(len(sheet.headers))]
        names = [name if name in _offered(layout) else "" for name in names]
        typed = {name: post.get(f"value-{name}", "").strip() for name in _unfilled(layout, names)}
        return cls(layout, sheet, names, {k: v for k, v in typed.items() if v}, False, options)

    def options(self) -> ReadOptions:
        """Raises for what is left to choose."""
        faults = [
            f'Several columns are read as "{label(name)}". Choose it for one only.'
            for name, times in Counter(self.names).items()
            if times > 1 and name not in ("", SYSTEM, *self.layout.prefixes)
        ]
        if SYSTEM in self.names and (clash := {"text", "condition"} & set(self.names)):
            faults.append(
                f'"{label(SYSTEM)}" takes the place of "{label(max(clash))}". Choose one.'
            )
        for name in self.layout.missing({*self.names, *self.values}):
            either = " or ".join(
                f'"{label(each)}"' for each in (name, *self.layout.stand_ins.get(name, ()))
            )
            otherwise = ", or give one value for all rows" if name in self.layout.fillable else ""
            faults.append(f"Choose the column to read as {either}{otherwise}.")
        if faults:
            raise InputError("\n".join(faults))
        chosen = as_options(self.sheet.headers, self.names, self.layout)
        return replace(
            self.file_options,
            columns=chosen.columns,
            systems=chosen.systems,
            prefixed=chosen.prefixed,
            values=self.values,
            sheet=self.sheet.title,
            previewed=tuple(self.sheet.headers) if self.sheet.is_cut else (),
        )

    def context(self) -> dict[str, Any]:
        sheet, unfilled = self.sheet, _unfilled(self.layout, self.names)
        missing = self.layout.missing(self.names)
        examples = [
            "" if self.layout.private else next(filter(str.strip, cells), "")
            for cells in zip(*sheet.examples, [""] * len(self.names), strict=True)
        ]
        values = [(name, label(name), self.values.get(name, "")) for name in unfilled]
        return {
            "sheet": sheet,
            "header_digest": digest(sheet.headers),
            "detected": ENCODINGS.get(sheet.encoding, sheet.encoding),
            "columns": list(zip(sheet.headers, examples, self.names, strict=True)),
            "offered": [(name, label(name)) for name in _offered(self.layout)],
            "needed_values": [each for each in values if each[0] in missing],
            "other_values": [each for each in values if each[0] not in missing],
            "has_other_values": bool(self.values.keys() - set(missing)),
        }


def _offered(layout: Layout) -> list[str]:
    several = [*([SYSTEM] if layout.takes_systems else []), *layout.prefixes]
    return [*layout.required, *several, *layout.optional]


def _unfilled(layout: Layout, names: list[str]) -> list[str]:
    filled = {*names, *(["condition"] if SYSTEM in names else [])}
    return [name for name in layout.fillable if name not in filled]
