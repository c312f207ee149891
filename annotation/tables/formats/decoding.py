"""Bytes to text, in the encodings that spreadsheets and editors save."""

import codecs
import re

from annotation.errors import InputError
from annotation.tables.table import quoted

SAVE_AS_UTF8 = 'Save it as "CSV UTF-8" or as xlsx.'

# UTF-32 comes first: its little-endian mark starts with that of UTF-16.
MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
]
UNMARKED_UTF16 = [
    (re.compile(rb"(?:[^\0]\0){4}"), "utf-16-le"),
    (re.compile(rb"(?:\0[^\0]){4}"), "utf-16-be"),
]
UTF8_LETTER = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|[\xe2-\xef][\x80-\xbf]{2}|\xf0\x9f")
# No western European word has four accented letters in a row. Other scripts' words do.
OTHER_SCRIPT = re.compile(rb"[\xc0-\xff]{4}")
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")


def decode(content: bytes) -> tuple[str, list[str]]:
    """The text with plain line ends, and a warning if its encoding had to be assumed."""
    encoding = _declared_encoding(content)
    warnings = []
    try:
        text = content.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        text = _decode_windows(content, error, declared=encoding is not None)
        sample = text[max(error.start - 15, 0) : error.start + 15]
        warnings.append(
            f"The file is not UTF-8, so it was read as Windows-1252. Check {quoted(sample)}."
        )
    text = re.sub(r"\r\r\n|\r\n?", "\n", text)
    # DOS programs end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a"), warnings


def _declared_encoding(content: bytes) -> str | None:
    for mark, encoding in MARKS:
        if content.startswith(mark):
            return encoding
    return next((name for start, name in UNMARKED_UTF16 if start.match(content)), None)


def _decode_windows(content: bytes, error: UnicodeDecodeError, declared: bool) -> str:
    if declared:
        raise InputError(
            f"The file starts as {error.encoding.upper()}, but byte {error.start + 1:,} is not. "
            f"It may be cut short or mix encodings. {SAVE_AS_UTF8}"
        )
    if CONTROL.search(content, 0, 4096):
        raise InputError(f"The file holds binary data, not a table. {SAVE_AS_UTF8}")
    line = content.count(b"\n", 0, error.start) + 1
    if not OTHER_SCRIPT.search(content):
        if UTF8_LETTER.search(content):
            raise InputError(f"Line {line} is not UTF-8, though other lines are. {SAVE_AS_UTF8}")
        try:
            return content.decode("cp1252")
        except UnicodeDecodeError:
            pass
    raise InputError(f"Line {line} is in neither UTF-8, UTF-16 nor Windows-1252. {SAVE_AS_UTF8}")
