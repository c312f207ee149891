"""The flags for what may still change once a study has opened."""

import os
from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.forms import fields_for_model

from annotation.errors import InputError
from annotation.languages.names import tag_for
from annotation.limits import limit_of
from annotation.management.files import read_file
from annotation.models import Study
from annotation.tables.formats.decoding import decode
from annotation.topic_files.document import Document

Options = Mapping[str, Any]
Warn = Callable[[str], None]


def number(field: str, about: str = "", low: int | None = None) -> dict[str, Any]:
    """A flag with the limit of a study's field. `low` is for a value with a meaning of its own."""
    limit = limit_of(Study, field)
    return (limit if low is None else replace(limit, low=low)).argument(about)


def _amount(field: str, about: str = "") -> dict[str, Any]:
    """Money stays text, so that it is exact. Its field checks it."""
    return {"metavar": "AMOUNT", "help": number(field, about)["help"]}


MAX_TEXT_BYTES = 1_000_000
WORD_PROCESSORS = (".doc", ".docx", ".odt", ".pages", ".pdf", ".rtf")
# Each sets the study's field of the same name. An empty text clears it.
VALUES: dict[str, dict[str, Any]] = {
    "language": {"help": "such as German or pt-BR; default: the topic's"},
    "written_by": {"choices": [*Study.Writers.values, ""], "help": "of the supplied replies"},
    "hides_source": {"action": BooleanOptionalAction, "help": "say who wrote them only at the end"},
    "lease_minutes": number("lease_minutes", "how long an idle place is held; default: 30"),
    "completion_code": {"metavar": "CODE"},
    "screen_out_code": {"metavar": "CODE"},
    "reward": _amount("reward", "for finishing, in your currency"),
    "screen_out_reward": _amount("screen_out_reward"),
    "screen_out_after": number(
        "screen_out_after", "failed checks that end someone's part; 0: never", low=0
    ),
    "min_seconds": number("min_seconds", "a faster pair counts as speeding; default: 4"),
}
# The design of an experiment or a rating study, which opening fixes.
SCALE_FLAGS: dict[str, dict[str, Any]] = {
    "asks_before": {"action": BooleanOptionalAction, "help": "an experiment's rating before"},
    "planned_effect": number("planned_effect", "the effect to detect, in points"),
    "planned_sd": number("planned_sd", "the expected standard deviation, in points"),
    "ratings_per_text": number("ratings_per_text", "in a rating study"),
}
# The fields that can also come from a file, with their flags.
TEXTS = {
    "consent_text": "--consent",
    "instructions": "--instructions",
    "background_questions": "--background-questions",
    "debrief": "--debrief",
}


def flag_of(name: str) -> str:
    return TEXTS.get(name) or "--" + name.replace("_", "-")


def add_settings(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("settings", "These can change after opening too.")
    for name, flag in TEXTS.items():
        either = group.add_mutually_exclusive_group()
        either.add_argument(flag, dest=name, metavar="TEXT")
        either.add_argument(f"{flag}-file", dest=f"{name}_file", metavar="FILE", help="plain text")
    group.add_argument("--encoding", metavar="NAME", help="of those files; default: detected")
    for name, details in VALUES.items():
        group.add_argument(flag_of(name), **details)
    group.add_argument(
        "--phrase",
        action="append",
        metavar="KEY=TEXT",
        help="reword a phrase of the annotator's pages; KEY= restores it. Repeatable",
    )
    group.add_argument(
        "--phrases-file", metavar="FILE", help="YAML or JSON: all the study's own phrases, by key"
    )


def apply_settings(study: Study, options: Options, warn: Warn) -> bool:
    """Returns whether any was given. It saves nothing."""
    given = {name: options[name] for name in VALUES}
    if given["language"]:
        given["language"] = tag_for(given["language"])
    if given["screen_out_after"] == 0:
        given["screen_out_after"] = ""
    given |= {name: _text(name, options, warn) for name in TEXTS}
    given = {name: value for name, value in given.items() if value is not None}
    for name, field in fields_for_model(Study, list(given)).items():
        if name in ("reward", "screen_out_reward"):
            field.error_messages |= limit_of(Study, name).digit_errors
        try:
            setattr(study, name, field.clean(given[name]))
        except ValidationError as error:
            raise InputError(f"{flag_of(name)}: {' '.join(error.messages)}") from error
    has_phrases = options["phrase"] or options["phrases_file"] is not None
    if has_phrases:
        study.set_phrases(_phrases(study, options, warn))
    return bool(given or has_phrases)


def _text(name: str, options: Options, warn: Warn) -> str | None:
    flag, typed, file = TEXTS[name], options[name], options[f"{name}_file"]
    # Path.is_file raises where a text is longer than a name can be.
    if typed and os.path.isfile(typed):  # noqa: PTH113
        raise InputError(f"{typed} is a file. To show what it holds, use {flag}-file.")
    if file is None:
        return typed
    try:
        text, _, warnings = decode(_content(file), options["encoding"] or "")
    except InputError as error:
        if not isinstance(error.__cause__, UnicodeError):
            raise
        raise InputError(
            f"Cannot read {file} as text. Save it as plain text in UTF-8, or give its --encoding."
        ) from error
    if not text.strip():
        raise InputError(f"{file} is empty. Is it the right file?")
    for warning in warnings:
        warn(f"{file}: {warning}")
    return text


def _phrases(study: Study, options: Options, warn: Warn) -> object:
    phrases = study.own_phrases
    if (file := options["phrases_file"]) is not None:
        document = Document(_content(file), file)
        for warning in document.warnings:
            warn(f"{file}: {warning}")
        if not isinstance(document.data, dict):
            raise InputError(f"{file} must give each phrase by its key, as in pair.save: Next")
        phrases = document.data
    for argument in options["phrase"] or ():
        key, equals, wording = argument.partition("=")
        if not equals:
            raise InputError("--phrase takes a key, = and the text, as in --phrase pair.save=Next.")
        phrases = phrases | {key.strip(): wording}
    return phrases


def _content(file: str) -> bytes:
    if Path(file).suffix.lower() in WORD_PROCESSORS:
        raise InputError(f"{file} is not plain text. Save it as a .txt file.")
    content = read_file(file, MAX_TEXT_BYTES)
    if len(content) > MAX_TEXT_BYTES:
        raise InputError(f"{file} has over {MAX_TEXT_BYTES:,} bytes. Is it the right file?")
    return content
