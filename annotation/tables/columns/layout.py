"""What an import reads, and what a researcher says of their file."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from annotation.errors import InputError

# What a column of one system's texts is read as.
SYSTEM = "system"
# From the guessed names, and many rows by those names: a better name for some of them.
SecondGuess = Callable[[Sequence[str], Iterable[Mapping[str, str]]], Mapping[str, str]]


@dataclass(frozen=True)
class Layout:
    """The columns that an import reads. Names are lower case, with underscores for spaces."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    # Expected in files and of no use to the import, so not worth a warning.
    ignored: tuple[str, ...] = ()
    # Optional columns that can stand in for a required one.
    stand_ins: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Words in headers that suggest a column, the surest first. They are only ever proposed.
    hints: Mapping[str, str] = field(default_factory=dict)
    # A column is not guessed where one of these says the same.
    needless_beside: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The columns that hold sentences, in the order in which files usually have them.
    wording: tuple[str, ...] = ()
    # The columns for which the preview offers one value for all rows.
    fillable: tuple[str, ...] = ()
    # What the preview proposes for one of those, where no column seems to give it.
    proposed_values: Mapping[str, str] = field(default_factory=dict)
    second_guess: SecondGuess | None = None
    # A header that marks a file as not for this import, and the reason to give.
    refused: Mapping[str, str] = field(default_factory=dict)
    # The texts may stand in one column for each system.
    takes_systems: bool = False
    # Any number of columns can be read as each of these. They are then called "PREFIX: HEADER".
    prefixes: tuple[str, ...] = ()
    # Added to the warning of columns that were left out.
    unread_advice: str = ""
    # Its cells name real people, so no page or message may show one as it is in the file.
    private: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.required, *self.optional)

    def missing(self, present: Collection[str | None]) -> list[str]:
        present = {*present, "text"} if SYSTEM in present else present
        return [
            name
            for name in self.required
            if not any(each in present for each in (name, *self.stand_ins.get(name, ())))
        ]


@dataclass(frozen=True)
class ReadOptions:
    """With none given, headers are read by their own names."""

    # The file's header for each of the layout's names. With "" the name gets no column.
    columns: Mapping[str, str] = field(default_factory=dict)
    # One value for all rows, by name.
    values: Mapping[str, str] = field(default_factory=dict)
    # Headers whose cells are texts, and which name those texts' condition.
    systems: tuple[str, ...] = ()
    # The headers to read under each of the layout's prefixes, beside those that start with it.
    prefixed: Mapping[str, Sequence[str]] = field(default_factory=dict)
    encoding: str = ""
    sheet: str = ""
    # From 1. With 0 the header is found.
    header_row: int = 0
    # For a preview: no more rows are read, and of a large file only the beginning. 0 is all.
    first_rows: int = 0
    # The headers that such a preview offered. JSON can have more further down.
    previewed: tuple[str, ...] = ()


NO_OPTIONS = ReadOptions()


class ChoiceNeededError(InputError):
    """The file can be read once its user has chosen. `flags` is how a command would choose."""

    def __init__(self, message: str, *flags: str) -> None:
        super().__init__(message)
        self.flags = flags
