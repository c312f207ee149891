"""The short names that imports give to topics and studies."""

import re

from annotation.errors import InputError
from annotation.naming import SLUG_LENGTH
from annotation.tables.table import quoted

SLUG = re.compile(rf"[-\w]{{1,{SLUG_LENGTH}}}", re.ASCII)


def check_slug(slug: str, of: str) -> None:
    if not SLUG.fullmatch(slug):
        raise InputError(
            f"{quoted(slug)} cannot be a {of}'s short name. Use 1 to {SLUG_LENGTH} of the letters "
            "a to z, digits, hyphens and underscores."
        )


def name_from_slug(slug: str) -> str:
    words = re.sub(r"[-_]+", " ", slug).strip() or slug
    return words[0].upper() + words[1:]
