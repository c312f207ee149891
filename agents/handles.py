"""Keep real people's handles out of personas."""

import re

HANDLE = re.compile(r"(?<!\w)@\w+(?:[.@-]\w+)*")


def refuse_handle(pseudonym: str) -> str:
    if "@" in pseudonym or "://" in pseudonym:
        raise ValueError("looks like a handle or an address; use a made-up label")
    return pseudonym


def mask_handles(text: str) -> str:
    return HANDLE.sub("@someone", text)
