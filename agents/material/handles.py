"""Keep real people's handles out of posts and personas."""

import re
from collections.abc import Collection

SOMEONE = "@someone"
LINK_MARK = "[link]"

HANDLE = re.compile(r"(?<![A-Za-z0-9_])[@\uff20]\w+(?:[.@-]\w+)*")
# A link often holds an account's name, or leads to the account.
LINK = re.compile(
    r"(?:https?://|\bwww\.)\S+|(?<![\w.-])(?:[a-z0-9-]{1,63}\.){1,5}[a-z]{2,12}/\S+", re.IGNORECASE
)
# An email address, and Reddit's way to write a handle.
OTHER_ADDRESS = re.compile(r"(?<![\w.+@-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<![\w/])/?u/[\w-]+")
# As in `RT@sky` or `thanks@sky`. Shorter ones, as in `sh@t`, are spellings.
JOINED_HANDLE = re.compile(r"(?<=\w\w)[@\uff20]\w{3,}")
# Some exports write a line break as a backslash and n, which would hide the next word's start.
WRITTEN_BREAK = re.compile(r"(\\[nrt])")
NAME = re.compile(r"\w+(?:[.-]\w+)*")
UNLIKE_A_WORD = re.compile(r"[_.]|[^\W\d]\d|\d[^\W\d]|[a-z][A-Z]")


def refuse_handle(pseudonym: str) -> str:
    if "@" in pseudonym or "://" in pseudonym:
        raise ValueError("looks like a handle or an address; use a made-up label")
    return pseudonym


def mask_handles(text: str) -> str:
    return HANDLE.sub(SOMEONE, text)


def unlike_a_word(handle: str) -> bool:
    """True of `sky_99` and `SkyWatcher`. Masking a handle such as `peace` would garble posts."""
    return bool(UNLIKE_A_WORD.search(handle))


def mask_post(text: str, bare_handles: Collection[str] = ()) -> str:
    """Without handles, addresses or links. `bare_handles`, in lower case, go even with no @."""
    return "".join(_mask_line(line, bare_handles) for line in WRITTEN_BREAK.split(text))


def _mask_line(text: str, bare_handles: Collection[str]) -> str:
    def masked(name: re.Match[str]) -> str:
        # A handle can hold a stop or a hyphen, or be joined to its neighbour by one.
        parts = [name[0]] if name[0].casefold() in bare_handles else re.split(r"([.-])", name[0])
        return "".join(SOMEONE if part.casefold() in bare_handles else part for part in parts)

    text = mask_handles(OTHER_ADDRESS.sub(SOMEONE, LINK.sub(LINK_MARK, text)))
    text = JOINED_HANDLE.sub(SOMEONE, text)
    return NAME.sub(masked, text) if bare_handles else text
