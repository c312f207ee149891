"""A role as a researcher meets it: it has prompts to edit, and can have a model of its own."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Role:
    # As in `Question.role`. No two roles share one.
    name: str
    label: str
    # The shipped wording, under "<name>.system", "<name>.user" and any further "<name>.<part>".
    # An edit may use the $placeholders that these use, and no others.
    templates: Mapping[str, str]
    # Passages that every edit must keep, such as a rule to be truthful.
    safeguards: tuple[str, ...] = ()
