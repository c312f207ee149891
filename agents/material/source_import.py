"""Import a table of source passages for a topic's claims."""

from collections import defaultdict
from dataclasses import dataclass

from agents.models import Source
from agents.models.checks import PASSAGE_LENGTH, TITLE_LENGTH
from annotation.imports import hints
from annotation.imports.plans import Plan, storing
from annotation.imports.updates.likeness import comparable, near_repeats, warn_of_near_repeats
from annotation.models import Claim, Topic
from annotation.tables import cells
from annotation.tables.columns.kinds import file_kind
from annotation.tables.columns.layout import NO_OPTIONS, Layout, ReadOptions
from annotation.tables.ids import unify_ids
from annotation.tables.reading import read_table
from annotation.tables.table import CellError, Row, quoted

LAYOUT = file_kind(
    "sources",
    Layout(
        required=("claim", "title", "passage"),
        aliases={"claim_id": "claim", "source": "title", "text": "passage"},
        hints={
            "passage": "passage, evidence, quote, excerpt, fact",
            "claim": hints.CLAIM,
            "title": "title, source, citation, reference, url, link",
        },
        wording=("claim", "passage"),
        fillable=("claim", "title"),
    ),
)


@dataclass(frozen=True)
class SourceImport:
    topic: Topic
    added: int
    unchanged: int
    warnings: list[str]

    def summary(self) -> str:
        return f"Sources added {self.added:,}, there already {self.unchanged:,}."


def plan_sources(
    content: bytes, filename: str, topic: Topic, options: ReadOptions = NO_OPTIONS
) -> Plan[SourceImport]:
    """A claim goes by its id or its wording. A passage that it has already is not added again."""
    table = read_table(content, filename, LAYOUT, options)
    unify_ids(table, ["claim"])
    plan: Plan[SourceImport] = Plan(topic)
    stored = Source.objects.filter(claim__topic=topic).values_list("claim", "passage")
    plan.relies_on(topic.claims.values_list("pk", "key", "text"), stored)
    claims = list(topic.claims.all())
    by_key = {claim.key: [claim] for claim in claims}
    by_wording: dict[str, list[Claim]] = {}
    for claim in claims:
        by_wording.setdefault(comparable(claim.text), []).append(claim)
    known = {(claim_id, comparable(passage)) for claim_id, passage in stored}
    new: list[Source] = []

    def read(row: Row) -> None:
        name = cells.required(row, "claim")
        found = by_key.get(name) or by_wording.get(comparable(name), [])
        if len(found) != 1:
            several = "several claims, so give its id" if found else f"no claim of {topic.slug}"
            raise CellError("claim", f"{quoted(name)} names {several}")
        title, passage = cells.required(row, "title"), cells.required(row, "passage")
        for column, limit in (("title", TITLE_LENGTH), ("passage", PASSAGE_LENGTH)):
            if (length := len(row.get(column))) > limit:
                raise CellError(column, f"{length:,} characters, and the limit is {limit:,}")
        if (found[0].pk, comparable(passage)) not in known:
            known.add((found[0].pk, comparable(passage)))
            new.append(Source(claim=found[0], title=title, passage=passage))

    table.for_each(read)
    plan.add(new, under="claim")
    added, older = defaultdict(list), defaultdict(list)
    for source in new:
        added[source.claim_id].append(source.passage)
    for claim_id, passage in stored:
        older[claim_id].append(passage)
    repeats = [pair for pk in added for pair in near_repeats(added[pk], older[pk])]
    table.warnings += warn_of_near_repeats("passages", repeats)
    plan.result = SourceImport(topic, len(new), len(table.rows) - len(new), table.warnings)
    return plan


import_sources = storing(plan_sources)
