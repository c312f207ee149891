"""A study's words for its people and their work: `{% words_of study as words %}`."""

from django import template

from annotation.models.scales.words import words_of

register = template.Library()
register.simple_tag(words_of)
