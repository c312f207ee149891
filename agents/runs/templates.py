"""The roles' prompts as they stand now: the shipped wording, or a researcher's latest edit."""

from collections.abc import Iterable

from agents.models import TemplateVersion
from agents.roles.prompts import TEMPLATES
from agents.roles.role import Role


def current_templates(roles: Iterable[Role]) -> tuple[dict[str, str], dict[str, int]]:
    """The texts and their version numbers, each by the template's name."""
    texts = {name: text for role in roles for name, text in role.templates.items()}
    versions = dict.fromkeys(texts, 0)
    for edit in TemplateVersion.objects.filter(name__in=list(texts)).order_by("number"):
        texts[edit.name], versions[edit.name] = edit.text, edit.number
    return texts | {"retry": TEMPLATES["retry"]}, versions
