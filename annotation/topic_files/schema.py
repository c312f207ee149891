"""What a topic file may hold, and what it gets for the parts that it leaves out."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from django.conf import settings
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from annotation.defaults import DEFAULT_KPIS
from annotation.languages.names import tag_for
from annotation.models.topics import KEY_LENGTH, LANGUAGE, WORD_LIMIT
from annotation.topic_files.document import Document, Place


def _check_slug(value: str) -> str:
    if not re.fullmatch(r"[-a-zA-Z0-9_]+", value):
        raise ValueError("may hold only letters, digits, hyphens and underscores")
    return value


def _language_tag(value: str) -> str:
    if (tag := tag_for(value)) and not re.match(LANGUAGE.regex, tag):
        raise ValueError("must be a language's name, or a tag such as de, he or zh-Hans")
    return tag


Key = Annotated[str, Field(min_length=1, max_length=KEY_LENGTH)]
Slug = Annotated[Key, AfterValidator(_check_slug)]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Wording = Annotated[str, Field(min_length=1)]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class CategoryEntry(Entry):
    id: Key
    name: Name
    definition: str = ""


class KpiEntry(Entry):
    slug: Slug
    name: str = Field(default="", max_length=200)
    question: str = Field(default="", max_length=300)
    definition: str = ""
    default_technique: str = ""
    default_style: str = ""


class ReplyEntry(Entry):
    id: Key
    text: Wording
    technique: str = ""
    style: str = ""
    condition: str = Field(default="", max_length=KEY_LENGTH)


class ClaimEntry(Entry):
    id: Key
    text: Wording
    theme: str = ""
    claim_set: Literal["main", "pilot"] = "main"
    correction: str = ""
    replies: list[ReplyEntry] = []


class TopicFile(Entry):
    slug: Slug
    name: Name
    description: str = ""
    stance: str = ""
    max_words: int = Field(default=35, ge=WORD_LIMIT.low, le=WORD_LIMIT.high)
    language: Annotated[str, Field(max_length=35), AfterValidator(_language_tag)] = ""
    claim_kind: Literal["false", "hateful", "either"] = "either"
    allow_hashtags: bool = False
    evaluators_know_stance: bool = False
    reply_origin: Literal["supplied", "generated"] = "supplied"
    kpis: list[KpiEntry] = Field(default=[], min_length=1)
    techniques: list[CategoryEntry] = []
    styles: list[CategoryEntry] = []
    themes: list[CategoryEntry] = []
    claims: list[ClaimEntry] = []


class Combination(Entry):
    technique: Key
    style: Key


class Rhetoric(Entry):
    techniques: list[CategoryEntry]
    styles: list[CategoryEntry]
    winning_combinations: dict[str, Combination]


File = TypeVar("File", bound=TopicFile)


def shared_rhetoric() -> Rhetoric:
    path = settings.SHIPPED_FIXTURES_DIR / "rhetoric.yaml"
    return Document(path.read_bytes(), path.name).validate(Rhetoric)


def read_topic(document: Document, schema: type[File]) -> File:
    """The document's topic with its defaults filled in, and every id in it checked."""
    topic = document.validate(schema)
    _add_defaults(topic)
    _check_kpis(document, topic)
    for list_name in ("techniques", "styles", "themes"):
        refuse_repeats(document, (list_name,), getattr(topic, list_name), "id", "name")
    _check_claims(document, topic)
    return topic


def refuse_repeats(
    document: Document, place: Place, entries: Sequence[Entry], *fields: str
) -> None:
    for field in fields:
        first_use: dict[str, int] = {}
        for index, entry in enumerate(entries):
            first = first_use.setdefault(getattr(entry, field), index)
            if first != index:
                cause = f"`{field}` is the same as in entry no. {first + 1} of this list"
                raise document.error((*place, index, field), cause)


def _add_defaults(topic: TopicFile) -> None:
    rhetoric = shared_rhetoric()
    # In a file's own lists, the ids of the winning combinations would mean something else.
    shares_techniques = "techniques" not in topic.model_fields_set
    shares_styles = "styles" not in topic.model_fields_set
    if shares_techniques:
        topic.techniques = rhetoric.techniques
    if shares_styles:
        topic.styles = rhetoric.styles

    defaults = {kpi["slug"]: dict(kpi) for kpi in DEFAULT_KPIS}
    for slug, combination in rhetoric.winning_combinations.items():
        if shares_techniques:
            defaults[slug]["default_technique"] = combination.technique
        if shares_styles:
            defaults[slug]["default_style"] = combination.style
    topic.kpis = [
        KpiEntry(**defaults.get(kpi.slug, {}) | kpi.model_dump(exclude_unset=True))
        for kpi in topic.kpis or [KpiEntry(slug=slug) for slug in defaults]
    ]


def _check_kpis(document: Document, topic: TopicFile) -> None:
    for index, kpi in enumerate(topic.kpis):
        place = ("kpis", index)
        for field in ("name", "question"):
            if not getattr(kpi, field):
                raise document.error((*place, field), f"`{field}` is missing")
        _check_reference(document, place, kpi, "default_technique", topic.techniques)
        _check_reference(document, place, kpi, "default_style", topic.styles)
    refuse_repeats(document, ("kpis",), topic.kpis, "slug", "name")


def _check_claims(document: Document, topic: TopicFile) -> None:
    refuse_repeats(document, ("claims",), topic.claims, "id", "text")
    for index, claim in enumerate(topic.claims):
        _check_reference(document, ("claims", index), claim, "theme", topic.themes)
        replies = ("claims", index, "replies")
        refuse_repeats(document, replies, claim.replies, "id", "text")
        for position, reply in enumerate(claim.replies):
            _check_reference(document, (*replies, position), reply, "technique", topic.techniques)
            _check_reference(document, (*replies, position), reply, "style", topic.styles)


def _check_reference(
    document: Document, place: Place, entry: Entry, field: str, choices: list[CategoryEntry]
) -> None:
    value, ids = getattr(entry, field), [choice.id for choice in choices]
    if value and value not in ids:
        hint = f"choose from the ids {', '.join(ids)}" if ids else "the file lists none"
        noun = field.removeprefix("default_")
        raise document.error((*place, field), f"there is no {noun} {value!r}; {hint}")
