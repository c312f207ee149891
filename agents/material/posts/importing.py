"""Import a file of posts. Handles become pseudonyms before anything is written."""

import hashlib
import json
import re
import unicodedata
from dataclasses import dataclass
from itertools import count as counting

from agents.material.handles import Authors, mask_post
from agents.material.posts.cleaning import says_enough, unescaped, words
from agents.models import Post, PostSet
from analysis.phrases import count
from annotation.errors import InputError, validate
from annotation.imports import hints
from annotation.imports.plans import Plan, Stage, storing
from annotation.models import Topic
from annotation.tables import cells
from annotation.tables.columns.kinds import file_kind
from annotation.tables.columns.layout import NO_OPTIONS, Layout, ReadOptions
from annotation.tables.ids import unify_ids
from annotation.tables.reading import read_table
from annotation.tables.table import Row, Table

TEXT_NAMES = ("full_text", "post", "tweet", "content", "body", "message")
# Exports often have several of these. The first that a file has is used.
AUTHOR_COLUMNS = ("author", "handle", "username", "screen_name", "user", "author_id", "user_id")
# Where platforms' JSON has the author's handle. It must come before user.name, the name shown.
NESTED_AUTHORS = {"user.screen_name": "handle", "author.username": "username"}
LAYOUT = file_kind(
    "posts",
    Layout(
        required=("text",),
        optional=AUTHOR_COLUMNS,
        aliases=dict.fromkeys(TEXT_NAMES, "text") | NESTED_AUTHORS,
        hints={
            "text": "text, full text, tweet, post, comment, content, message, body, caption",
            "handle": "handle",
            "author": hints.AUTHOR,
        },
        needless_beside={"author": ("handle", "username", "screen_name", "user")},
        wording=("text",),
        private=True,
    ),
    page="admin:upload_posts",
)
# What platforms show for an account that is gone. It is no one author.
NOBODY = {"[deleted]", "[removed]", "anonymous", "unknown"}
LONGEST_AUTHOR = 300
# As in `Owl Fan (@sky)`, `sky@owls.example` and the address of a profile.
HANDLE_WITHIN = re.compile(r"(?<!\w)@([\w.-]+)|^([\w.-]+)@|://.*/([\w.-]+)/?$")


@dataclass(slots=True)
class _Post:
    """A million of these are far lighter than as many models."""

    author: str
    text: str
    place: int | None = None


@dataclass(frozen=True)
class PostImport:
    post_set: PostSet
    is_new: bool
    warnings: list[str]

    def summary(self) -> str:
        found = self.post_set
        about = (
            f"{count(found.size, 'post')} by {count(found.authors, 'named author')}, "
            f"{found.different:,} of them different and long enough to use"
        )
        if self.is_new:
            return f'Imported as "{found.name}": {about}.'
        return f'Nothing was added. These are already there as "{found.name}": {about}.'


def plan_posts(
    content: bytes, filename: str, topic: Topic, name: str = "", options: ReadOptions = NO_OPTIONS
) -> Plan[PostImport]:
    return add_posts(Plan(topic), content, filename, name, options)


import_posts = storing(plan_posts)


def add_posts(
    plan: Plan[PostImport], content: bytes, filename: str, name: str, options: ReadOptions
) -> Plan[PostImport]:
    """The file's own name is not kept, since it may hold a handle."""
    table = read_table(content, filename, LAYOUT, options)
    posts = _pseudonymised(table)
    digest = hashlib.sha256(json.dumps([(p.author, p.text) for p in posts]).encode()).hexdigest()
    different = _number_different(posts)
    stored = PostSet.objects.filter(topic=plan.topic.pk)
    plan.relies_on(stored.values_list())
    if same := stored.filter(digest=digest).first():
        plan.result = PostImport(same, False, table.warnings)
        return plan
    taken = set(stored.values_list("name", flat=True))
    names = (f"Posts {number}" for number in counting(1))
    name = name.strip() or next(free for free in names if free not in taken)
    if name in taken:
        raise InputError(f"{plan.topic} has other posts under the name {name!r}. Choose another.")
    post_set = PostSet(
        topic=plan.topic,
        name=name,
        digest=digest,
        size=len(posts),
        different=different,
        authors=len({post.author for post in posts} - {""}),
    )
    validate(post_set, exclude=["topic"])
    plan.add([post_set])

    def write(stage: Stage) -> None:
        rows = [(post_set.pk, post.author, post.text, post.place) for post in posts]
        stage.insert(Post, ["post_set", "author", "text", "place"], rows)

    plan.write(len(posts), write)
    plan.result = PostImport(post_set, True, table.warnings)
    return plan


def masked_rows(table: Table, rows: list[Row]) -> list[Row]:
    authors = _authors(table)
    return [
        Row(
            row.number,
            dict.fromkeys(row.cells, "(masked)")
            | {"text": mask_post(unescaped(row.get("text")), authors)},
        )
        for row in rows
    ]


def _authors(table: Table) -> Authors:
    whole = {_handle(value) for value in table.values(AUTHOR_COLUMNS)}
    within = {"".join(found) for value in whole for found in HANDLE_WITHIN.findall(value)}
    return Authors(whole | within)


def _pseudonymised(table: Table) -> list[_Post]:
    columns = [name for name in AUTHOR_COLUMNS if table.values([name])]
    column = columns[0] if columns else AUTHOR_COLUMNS[0]
    if len(columns) > 1:
        table.warnings.append(f"Authors were told apart by the column {table.headers[column]!r}.")
    unify_ids(table, [column])
    if not columns:
        table.warnings.append("No column names the authors, so a handle with no @ is not masked.")
    authors = _authors(table)
    pseudonyms = {"": ""}
    posts = []

    def read(row: Row) -> None:
        # A spreadsheet that rounds long ids would make several people one.
        handle = _handle(cells.key(row, column, LONGEST_AUTHOR))
        if text := row.get("text"):
            author = pseudonyms.setdefault(handle, f"Author {len(pseudonyms)}")
            posts.append(_Post(author=author, text=mask_post(unescaped(text), authors)))

    table.for_each(read)
    if not posts:
        raise InputError(f"The column {table.headers['text']!r} is empty in every row.")
    if blank := len(table.rows) - len(posts):
        table.warnings.append(f"Left out: {count(blank, 'row')} with no text.")
    if columns and (unnamed := sum(not post.author for post in posts)):
        table.warnings.append(
            f"No author is named for {count(unnamed, 'post')}, which personas will not use."
        )
    return posts


def _handle(value: str) -> str:
    """Platforms ignore a handle's case, and none lets it end in a stop."""
    handle = unicodedata.normalize("NFKC", value).strip().removeprefix("@").casefold()
    handle = handle.removeprefix("/u/").removeprefix("u/").rstrip(".")
    return "" if cells.is_missing(handle) or handle in NOBODY else handle


def _number_different(posts: list[_Post]) -> int:
    seen: set[str] = set()
    for post in posts:
        own = words(post.text)
        if says_enough(own) and (line := " ".join(own)) not in seen:
            post.place = len(seen)
            seen.add(line)
    return len(seen)
