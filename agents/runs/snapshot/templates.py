"""The roles' prompts as they stand now: the shipped wording, or a researcher's latest edit."""

from collections.abc import Iterable

from django.db import IntegrityError, transaction

from agents.models import TemplateVersion
from agents.roles.prompts import TEMPLATES
from agents.roles.role import Role
from agents.runs.jobs import JOBS
from annotation.errors import InputError
from annotation.tables.text import tidy


def current_templates(roles: Iterable[Role]) -> tuple[dict[str, str], dict[str, int]]:
    """The texts and their version numbers, each by the template's name."""
    texts = {name: text for role in roles for name, text in role.templates.items()}
    versions = dict.fromkeys(texts, 0)
    for edit in TemplateVersion.objects.filter(name__in=list(texts)).order_by("number"):
        texts[edit.name], versions[edit.name] = edit.text, edit.number
    retries = ("retry", "shorten", "afresh", "one_sentence")
    return texts | {name: TEMPLATES[name] for name in retries}, versions


def installed_roles() -> list[Role]:
    return list({role.name: role for job in JOBS.values() for role in job.roles}.values())


def wordings(role: Role, name: str) -> list[str]:
    """Every version of a template, from the shipped one on."""
    edits = TemplateVersion.objects.filter(name=name).order_by("number")
    return [role.templates[name], *edits.values_list("text", flat=True)]


def save_template(
    role: Role, name: str, text: str, *, based_on: int, note: str = "", user_id: int | None = None
) -> TemplateVersion:
    """`based_on` is the version that was latest when the edit began."""
    text, earlier = tidy(text), wordings(role, name)
    if problems := role.problems_with(name, text):
        raise InputError("\n".join(problems))
    if text == earlier[-1]:
        raise InputError("This is the wording in use already.")
    overtaken = InputError(
        "Someone saved another version meanwhile. Copy your text, reload, and compare the two."
    )
    if based_on != len(earlier) - 1:
        raise overtaken
    try:
        with transaction.atomic():
            return TemplateVersion.objects.create(
                name=name, number=len(earlier), text=text, note=note, created_by_id=user_id
            )
    except IntegrityError:
        raise overtaken from None
