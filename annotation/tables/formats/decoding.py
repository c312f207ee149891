"""Bytes to text."""

import codecs
import re

from annotation.errors import InputError
from annotation.tables.columns.layout import ChoiceNeededError
from annotation.tables.table import quoted

# Plain ASCII can look like these, and no spreadsheet saves them.
NEVER_DETECTED = ("hz", "utf-7")


def decode(content: bytes, encoding: str = "", private: bool = False) -> tuple[str, str, list[str]]:
    """The text with plain line ends, its encoding, and a warning if that is a guess."""
    name = encoding or _detected(content)
    try:
        text = content.decode(name)
    except LookupError:
        raise InputError(f"There is no encoding {quoted(name)}. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise ChoiceNeededError(
            f"Line {line} is not {name} text. If the file is a table, choose its encoding, or "
            'save it as xlsx or "CSV UTF-8".',
            "--encoding",
            "NAME",
        ) from error
    codec = "utf-8" if text.isascii() else codecs.lookup(name).name.removesuffix("-sig")
    warnings = []
    if not encoding and not codec.startswith("utf"):
        word = re.search(r"\w{0,12}[^\0-\x7f]+\w{0,12}", text)
        # In a private file, any word could be someone's handle.
        letters = " ".join([*dict.fromkeys(re.findall(r"[^\0-\x7f]", text[:100_000]))][:8])
        shown = quoted(word[0] if word and not private else letters)
        warnings.append(
            f"The file is not UTF-8, so it was read as {name}. If {shown} looks wrong, choose "
            "another encoding."
        )
    text = re.sub(r"\r\r\n|\r\n?", "\n", text)
    # DOS programs end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a"), codec, warnings


def _detected(content: bytes) -> str:
    from chardet import EncodingEra, detect

    found = detect(
        content,
        # With the old Mac and DOS code pages to choose from, it misreads more files than it mends.
        encoding_era=EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO,
        exclude_encodings=NEVER_DETECTED,
        max_bytes=len(content) + 1,
        prefer_superset=True,
    )
    return found["encoding"] or "utf-8"
