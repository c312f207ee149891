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
    text = mask_handles(OTHER_ADDRESS.sub(SOMEONE, LINK.sub(LINK_MARK, text)))
    if not bare_handles:
        return text
    return NAME.sub(lambda word: SOMEONE if word[0].casefold() in bare_handles else word[0], text)
