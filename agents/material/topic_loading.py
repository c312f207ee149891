"""Loading a topic file whole: the topic, and its panels of personas."""

from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any, Literal

from django.conf import settings
from django.db.models import Model, QuerySet
from pydantic import AfterValidator, Field

from agents.material.handles import mask_post, refuse_handle
from agents.material.sampling import require_no_leak
from agents.models import Panel, Persona
from annotation.access.rights import why_not
from annotation.errors import InputError
from annotation.imports.plans import Plan, store
from annotation.models import Claim, CounterNarrative, Kpi, Style, Technique, Theme, Topic
from annotation.topic_files.document import Document
from annotation.topic_files.material import merge_topic
from annotation.topic_files.merging import Merge
from annotation.topic_files.schema import (
    Entry,
    Name,
    TopicFile,
    Wording,
    read_topic,
    refuse_repeats,
)

NEEDED_TO_MERGE = ("annotation.add_topic", "agents.view_sensitive", "agents.add_panel")
# What a file holds, in the order of storing, and the field that each hangs by.
PARENTS: dict[type[Model], str] = {
    **dict.fromkeys((Technique, Style, Theme, Kpi, Claim, Panel), "topic"),
    CounterNarrative: "claim",
    Persona: "panel",
}
PersonaText = Annotated[Wording, AfterValidator(mask_post)]


class PersonaEntry(Entry):
    pseudonym: Annotated[Wording, Field(max_length=100), AfterValidator(refuse_handle)]
    # No default: a persona built from a real person must not pass as invented by omission.
    invented: bool
    summary: PersonaText
    own_posts: list[PersonaText] = []
    contrasting_posts: list[PersonaText] = []
    held_out_posts: list[PersonaText] = []
    held_out: bool = False


class PanelEntry(Entry):
    name: Name
    audience: Literal["hostile", "bystander"] = "hostile"
    personas: list[PersonaEntry] = Field(min_length=1)


class TopicWithPanels(TopicFile):
    panels: list[PanelEntry] = []


@dataclass(frozen=True)
class LoadedTopic:
    topic: Topic
    changes: str
    differences: list[str]  # Where a stored value was kept over the file's.


def shipped_topics() -> list[str]:
    return sorted(path.stem for path in _shipped_folder().glob("*.yaml"))


def load_topic(name_or_path: str) -> Topic:
    """Load a shipped topic by its name, or a topic file by its path."""
    return merge_topic_file(*topic_source(name_or_path)).topic


def merge_topic_file(content: bytes, filename: str, user: Any = None) -> LoadedTopic:
    """Add what the database lacks, all or nothing, and say what happened.

    `user` owns a new topic, and must be allowed to add all that a file can hold to an existing one.
    """
    document = Document(content, filename)
    file = read_topic(document, TopicWithPanels)
    refuse_repeats(document, ("panels",), file.panels, "name")
    for index, panel in enumerate(file.panels):
        refuse_repeats(document, ("panels", index, "personas"), panel.personas, "pseudonym")
        _draw_contrasting_posts(panel.personas)
        try:
            require_no_leak([Persona(**persona.model_dump()) for persona in panel.personas])
        except InputError as error:
            raise document.error(("panels", index), str(error).rstrip(".")) from error

    return store(lambda: _plan(document, file, user))


def _plan(document: Document, file: TopicWithPanels, user: Any) -> Plan[LoadedTopic]:
    stored = Topic.objects.filter(slug=file.slug).first()
    if user and stored and (reason := why_not(user, *NEEDED_TO_MERGE, topic=stored)):
        raise InputError(
            f"The topic {file.slug} exists, and you may not load a file into it. {reason}"
        )
    plan: Plan[LoadedTopic] = Plan(stored or Topic(), user)
    if stored:
        plan.relies_on(Topic.objects.filter(pk=stored.pk).values_list())
        for model, under in PARENTS.items():
            path = under if under == "topic" else f"{under}__topic"
            plan.relies_on(model._base_manager.filter(**{path: stored}).values_list())
        stored.refresh_from_db()
    merge = Merge(document)
    plan.topic = merge_topic(file, merge, stored)
    _merge_panels(merge, plan.topic, file.panels)
    for model, under in PARENTS.items():
        plan.add(merge.added.get(model, []), under)
    for (_, names), rows in merge.filled.items():
        plan.change(rows, names)
    differences = [*document.warnings, *merge.differences]
    plan.result = LoadedTopic(plan.topic, _describe_changes(merge), differences)
    return plan


def topic_source(name_or_path: str) -> tuple[bytes, str]:
    """The content and filename of a shipped topic or a topic file."""
    shipped = shipped_topics()
    if name_or_path in shipped:
        path = _shipped_folder() / f"{name_or_path}.yaml"
    else:
        path = Path(name_or_path)
    try:
        return path.read_bytes(), path.name
    except FileNotFoundError:
        raise InputError(
            f"There is no shipped topic or file {name_or_path!r}. "
            f"The shipped topics are: {', '.join(shipped)}."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot read {name_or_path!r}: {error.strerror}.") from None


def _shipped_folder() -> Path:
    return settings.SHIPPED_FIXTURES_DIR / "topics"


def _draw_contrasting_posts(personas: list[PersonaEntry]) -> None:
    """Where the file gives none, take as many as the persona has posts, from the others in turn."""
    for index, persona in enumerate(personas):
        if "contrasting_posts" in persona.model_fields_set:
            continue
        others = [other.own_posts for other in personas[index + 1 :] + personas[:index]]
        # Starting at another post for each persona spreads the draw over all the posts.
        rounds = zip_longest(*(_rotated(posts, index) for posts in others if posts))
        drawn = (post for posts in rounds for post in posts if post)
        pool = [post for post in dict.fromkeys(drawn) if post not in persona.own_posts]
        persona.contrasting_posts = pool[: len(persona.own_posts)]


def _rotated(posts: list[str], steps: int) -> list[str]:
    start = steps % len(posts)
    return posts[start:] + posts[:start]


def _merge_panels(merge: Merge, topic: Topic, entries: list[PanelEntry]) -> None:
    panels = Panel.objects.filter(topic=topic.pk)
    renamed = panels.exclude(name__in=[entry.name for entry in entries])
    for index, entry in enumerate(entries):
        stored = panels.filter(name=entry.name).first() or _panel_holding(renamed, entry)
        fields = {"topic": topic, "name": entry.name, "audience": entry.audience}
        panel = merge.row(("panels", index), Panel, stored, fields)
        renamed = renamed.exclude(pk=panel.pk)
        personas = [persona.model_dump() | {"panel": panel} for persona in entry.personas]
        place = ("panels", index, "personas")
        merge.rows(place, Persona.objects.filter(panel=panel.pk), personas, "pseudonym", "summary")


def _panel_holding(panels: QuerySet[Panel], entry: PanelEntry) -> Panel | None:
    """A panel has no id, so one that was renamed is known by holding most of these personas."""
    summaries = [persona.summary for persona in entry.personas]
    for panel in panels:
        if 2 * panel.personas.filter(summary__in=summaries).count() > len(summaries):
            return panel
    return None


def _describe_changes(merge: Merge) -> str:
    counts = [
        f"{len(rows)} {model._meta.verbose_name_plural if rows[1:] else model._meta.verbose_name}"
        for model, rows in merge.added.items()
    ]
    added = f"Added {', '.join(counts)}." if counts else "Nothing to add."
    filled = sum(len(names) * len(rows) for (_, names), rows in merge.filled.items())
    return f"{added} Blank fields filled in: {filled}." if filled else added
