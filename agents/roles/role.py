"""A role as a researcher meets it: it has prompts to edit, and can have a model of its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import Template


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
    # Placeholders that an edit may drop. Without any other, a result would not mean what it says.
    optional: tuple[str, ...] = ()
    # It writes for people, so its questions are `in_language`, and a run's methods say so.
    writes: bool = False
    # Its replies are compared with the generator's, so a launch gives it the same rules.
    rivals_generator: bool = False
    # It plays a persona who judges. This ends its standing instructions where the topic says so.
    stance: str = ""
    # What its questions leave out to fit a small context, as a report words it.
    spares: str = "part of its material"

    @property
    def system(self) -> str:
        """The name of its standing instructions."""
        return f"{self.name}.system"

    def placeholders(self, name: str) -> list[str]:
        """Each template keeps to its own, so that the part a provider caches stays stable."""
        return Template(self.templates[name]).get_identifiers()

    def problems_with(self, name: str, text: str) -> list[str]:
        """Why `text` cannot stand in for the template `name`."""
        if not text.strip():
            return ["A prompt cannot be empty."]
        edit, known = Template(text), self.placeholders(name)
        used = edit.get_identifiers()
        problems = [] if edit.is_valid() else ["A $ starts no placeholder. Write $$ for a dollar."]
        if unknown := [each for each in used if each not in known]:
            problems.append(f"Unknown: {_listed(unknown)}. This prompt takes {_listed(known)}.")
        if missing := [each for each in known if each not in (*used, *self.optional)]:
            problems.append(f"Missing: {_listed(missing)}. The model must be told that.")
        shipped, edited = (" ".join(each.split()) for each in (self.templates[name], text))
        problems += [
            f"This rule must stay, word for word: {rule}"
            for rule in self.safeguards
            if rule in shipped and rule not in edited
        ]
        return problems


def _listed(placeholders: list[str]) -> str:
    return ", ".join(f"${name}" for name in placeholders) or "no placeholders"
