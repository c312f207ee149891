"""The words of the annotator's pages."""

from html import escape
from typing import Any

from django import template
from django.utils.safestring import SafeString

from annotation.judging.notices import ON_SCALES, key_for
from annotation.languages.phrasebook import Phrasebook

register = template.Library()


@register.simple_tag(takes_context=True)
def say(context: template.Context, key: str, **values: Any) -> str:
    if key in ON_SCALES:
        key = key_for(context.get("study"), key)
    return context["phrases"].say(key, **values)


@register.simple_tag(takes_context=True)
def language_of(context: template.Context, own: str = "") -> str:
    """The attributes of a study's text. Pass a researcher's own, which may be left in English."""
    phrases: Phrasebook = context["phrases"]
    direction = phrases.direction_of(own) if own else phrases.direction
    language = f' lang="{escape(phrases.language)}"' if phrases.language else ""
    return SafeString(f'dir="{direction}"{language}')
