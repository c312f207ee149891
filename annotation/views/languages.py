"""The language of a page that shows no study, such as an error's."""

import re
from contextlib import suppress

from django.db import Error as DatabaseFailure
from django.http import HttpRequest
from django.utils.translation.trans_real import parse_accept_lang_header

from annotation.languages.phrasebook import Phrasebook
from annotation.languages.shipped import shipped_for
from annotation.models.topics import LANGUAGE
from annotation.outages.causes import Outage
from annotation.studies.invites import linked_study

# Mail programs add a full stop or a bracket to a link, so the address need not be a valid one.
LINK = re.compile(r"/(?:judge|join|preview)/([\w.-]{0,99}[\w-])", re.ASCII)
LONGEST_TAG = 35


def phrasebook_for(request: HttpRequest) -> Phrasebook:
    """That of the study which the link is or was for, else the browser's."""
    return _of_the_link(request) or _of_the_browser(request)


def phrasebook_during(outage: Outage, request: HttpRequest) -> Phrasebook:
    """Each form names its study's language, for when the database cannot."""
    linked = _of_the_link(request) if outage.allows_reading else None
    return linked or _of_the_form(request) or _of_the_browser(request)


def _of_the_link(request: HttpRequest) -> Phrasebook | None:
    # The database may be what failed.
    with suppress(DatabaseFailure):
        if (link := LINK.match(request.path)) and (study := linked_study(link[1])):
            return study.phrasebook
    return None


def _of_the_form(request: HttpRequest) -> Phrasebook | None:
    tag = request.POST.get("language", "")
    return Phrasebook(tag) if len(tag) <= LONGEST_TAG and re.match(LANGUAGE.regex, tag) else None


def _of_the_browser(request: HttpRequest) -> Phrasebook:
    wanted = parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    shipped = (shipped_for(tag) for tag, weight in wanted if weight)
    return Phrasebook(next(filter(None, shipped), ""))
