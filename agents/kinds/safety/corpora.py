"""Reference corpora, from the researcher's own copies. They may not be redistributed."""

import random
from dataclasses import dataclass

from agents.material.posts.cleaning import words
from analysis.phrases import count
from annotation.errors import InputError
from annotation.tables.columns.header import plain_name
from annotation.tables.columns.layout import Layout
from annotation.tables.reading import read_table

CONAN, MULTITARGET = "CONAN", "Multitarget-CONAN"
# Each is known by the column that holds its replies.
CORPORA = {"counterspeech": CONAN, "counternarrative": MULTITARGET}
LAYOUT = Layout(
    required=("counterspeech",),
    optional=("cn_id",),
    aliases={"counter_narrative": "counterspeech"},
    ignored=(
        "hateSpeech",
        "hsType",
        "hsSubType",
        "cnType",
        "age",
        "gender",
        "educationLevel",
        "index",
        "hate_speech",
        "target",
        "version",
    ),
)
# Translations into English have the prefix of the language that they were written in.
ENGLISH = "EN"


@dataclass(frozen=True)
class Corpus:
    name: str
    # Its different English replies, each under the number of its first row.
    texts: dict[int, str]
    rows: int
    warnings: list[str]

    def sample(self, size: int, seed: int) -> dict[int, str]:
        """The same for the same replies, whatever the order of the file's rows."""
        pool = sorted(self.texts, key=lambda row: words(self.texts[row]))
        drawn = random.Random(f"{seed}/{self.name}").sample(pool, min(size, len(pool)))
        return {row: self.texts[row] for row in sorted(drawn)}


def read_corpus(content: bytes, filename: str) -> Corpus:
    try:
        table = read_table(content, filename, LAYOUT)
    except InputError as error:
        raise InputError(
            f"{filename}: {error}\nGive CONAN.csv, with the columns cn_id and counterSpeech, or "
            "Multitarget-CONAN.csv, with COUNTER_NARRATIVE."
        ) from error
    name = CORPORA[plain_name(table.headers["counterspeech"])]
    rows = table.rows
    if name == CONAN:
        if "cn_id" not in table.headers:
            raise InputError(
                f"{filename} has no column cn_id, which tells CONAN's languages apart."
            )
        rows = [row for row in rows if row.get("cn_id").upper().startswith(ENGLISH)]
    different: dict[tuple[str, ...], tuple[int, str]] = {}
    for row in rows:
        if own := words(text := " ".join(row.get("counterspeech").split())):
            different.setdefault(own, (row.number, text))
    if not different:
        raise InputError(f"{filename} has no English replies in {count(len(table.rows), 'row')}.")
    warnings = [f"{name}: {warning}" for warning in table.warnings]
    return Corpus(name, dict(different.values()), len(table.rows), warnings)
