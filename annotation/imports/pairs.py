"""Import ready-made pairs, as a new draft or into a study that has them."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from analysis.phrases import count
from annotation.allocation import APPROVED, design_pairs
from annotation.allocation.locks import locked
from annotation.errors import InputError
from annotation.imports import hints
from annotation.imports.catalog import BATCH_SIZE, Catalog
from annotation.imports.judgments.answers import SIDES
from annotation.imports.judgments.choices import NOTE_LENGTH
from annotation.imports.judgments.layout import BOTH, TEXT_FIELDS
from annotation.imports.kpis import KpiReader
from annotation.imports.slugs import check_slug, name_from_slug
from annotation.imports.texts import TextReader
from annotation.imports.topics import locked_topic
from annotation.imports.updates.record import Updates
from annotation.models import CounterNarrative, Kpi, Pair, Study, Topic
from annotation.studies.changes import add_ready_pairs
from annotation.studies.life_cycle import is_rehearsal, save_design
from annotation.tables import cells
from annotation.tables.columns.kinds import file_kind
from annotation.tables.columns.layout import NO_OPTIONS, Layout, ReadOptions
from annotation.tables.ids import doubtful_ids, unify_ids
from annotation.tables.reading import read_table
from annotation.tables.table import CellError, Row, Table

LAYOUT = file_kind(
    "pairs",
    Layout(
        required=("claim", *BOTH),
        optional=(
            "claim_text",
            "kpi",
            "pair_type",
            "gold",
            "note",
            *(f"{side}_{field}" for side in BOTH for field in TEXT_FIELDS),
        ),
        stand_ins={side: (f"{side}_text",) for side in BOTH},
        aliases={"text_a": "left_text", "text_b": "right_text", "claim_id": "claim"},
        hints={
            **hints.PAIR,
            "gold": "gold, expected, correct, better, winner",
            "claim": hints.CLAIM,
            "kpi": hints.KPI,
        },
        wording=("claim", "left_text", "right_text"),
        fillable=("claim", "kpi", "pair_type", "gold", "left_condition", "right_condition"),
    ),
)
# What a row says of a pair, beside its texts.
PAIR_FIELDS = ("kpi", "pair_type", "gold", "note")
PAIR_TYPES = cells.Choices(
    (kind.value, kind.label) for kind in (Pair.Type.ORDINARY, Pair.Type.HIGH, Pair.Type.LOW)
)


@dataclass(frozen=True)
class PairImport:
    study: Study
    added: int
    unchanged: int
    updates: Updates
    warnings: list[str]

    @property
    def topic(self) -> Topic:
        return self.study.topic

    def summary(self) -> str:
        return (
            f"Study {self.study.slug}: pairs added {self.added:,}, unchanged {self.unchanged:,}."
            f"{self.updates.summary()}"
        )


def import_pairs(
    content: bytes,
    filename: str,
    study_slug: str,
    topic_slug: str,
    new_annotators: int = 0,
    user: Any = None,
    options: ReadOptions = NO_OPTIONS,
    update: bool = False,
    seed: int = 0,
) -> PairImport:
    """`new_annotators` is how many a new draft has, or how many join a study that has opened."""
    check_slug(study_slug, "study")
    check_slug(topic_slug, "topic")
    table = read_table(content, filename, LAYOUT, options)
    for columns in (["claim"], ["kpi"], [*BOTH, "gold"]):
        unify_ids(table, columns)
    for field in ("technique", "style", "condition"):
        unify_ids(table, [f"{side}_{field}" for side in BOTH])
    table.warnings += doubtful_ids(table, BOTH)
    with transaction.atomic():
        topic = locked_topic(topic_slug, user)
        study = _existing_study(study_slug, topic)
        reader = _PairReader(Catalog(topic, table, update), study, user)
        table.for_each(reader.read)
        reader.catalog.save()
        Pair.objects.bulk_update(reader.corrected, PAIR_FIELDS, 200)
        pairs = reader.new_pairs()
        if study is None:
            study = _draft(topic, study_slug, new_annotators, pairs, seed)
        elif study.opened_at is None and new_annotators not in (0, study.annotator_count):
            table.warnings.append(
                f"The draft keeps its {study.annotator_count} annotators. Edit its design for more."
            )
        if pairs and study.opened_at:
            add_ready_pairs(study, pairs, new_annotators)
        elif pairs:
            _add_to_draft(study, pairs)
    warnings = [*table.warnings, *reader.catalog.warnings(), *reader.texts.warnings()]
    if update and study.opened_at is None and (lacking := reader.left_over()):
        warnings.append(f"The draft keeps {count(lacking, 'pair')} that this file lacks.")
    unchanged = len(table.rows) - len(pairs) - len(reader.corrected)
    return PairImport(study, len(pairs), unchanged, reader.catalog.updates, warnings)


def _existing_study(slug: str, topic: Topic) -> Study | None:
    study = Study.objects.filter(slug=slug).first()
    if study and (study.topic != topic or not (study.opened_at or study.kind == Study.Kind.PAIRS)):
        raise InputError(f"The short name {slug!r} is taken by a study that cannot take these.")
    return study and locked(study)


def _draft(topic: Topic, slug: str, annotators: int, pairs: list[Pair], seed: int) -> Study:
    study = Study(topic=topic, slug=slug, name=name_from_slug(slug), kind=Study.Kind.PAIRS)
    study.allocation, study.seed = Study.Allocation.OVERLAP, seed
    study.annotator_count = annotators or study.annotator_count
    asked = {pair.kpi_id for pair in pairs}
    kpis = [kpi for kpi in topic.kpis.all() if asked & {None, kpi.pk}]
    save_design(study, list({pair.first.claim for pair in pairs}), kpis)
    return study


def _add_to_draft(study: Study, pairs: list[Pair]) -> None:
    for pair in pairs:
        pair.study, pair.claim = study, pair.first.claim
    Pair.objects.bulk_create(pairs, BATCH_SIZE)
    study.claims.add(*{pair.claim_id for pair in pairs})
    Study.objects.filter(pk=study.pk).update(rehearsal=is_rehearsal(study))


class _PairReader:
    def __init__(self, catalog: Catalog, study: Study | None, user: Any) -> None:
        self.catalog = catalog
        self.table = table = catalog.table
        self.study = study
        topic = catalog.topic
        sides = [_side(row, side) for row in table.rows for side in BOTH]
        stored = list(design_pairs(study).select_related("gold", "kpi")) if study else []
        # Other texts of the topic are not missing from this file, and an opened study only grows.
        is_draft = study is not None and study.opened_at is None
        own = {pk for pair in stored if is_draft for pk in (pair.first_id, pair.second_id)}
        self.texts = TextReader(self.catalog, Table({"claim": "", "id": ""}, sides), user, own)
        self._kpis = KpiReader(topic, False, table)
        asked = Kpi.objects.filter(questions__study=study) if study else topic.kpis.all()
        self._asked = set(asked.values_list("pk", flat=True))
        self._pairs: list[Pair] = []
        self.corrected: list[Pair] = []
        # By the two texts: the study's pairs that no row has named yet, and the rows' KPIs.
        self._stored: dict[frozenset[object], list[Pair]] = defaultdict(list)
        self._read: dict[frozenset[object], dict[int | None, int]] = defaultdict(dict)
        for pair in stored:
            self._stored[frozenset((pair.first_id, pair.second_id))].append(pair)

    def left_over(self) -> int:
        return sum(map(len, self._stored.values()))

    def new_pairs(self) -> list[Pair]:
        """Call it once the catalog is saved, and so the new texts have their ids."""
        for pair in self._pairs:
            pair.first_id, pair.second_id = pair.first.pk, pair.second.pk
        return self._pairs

    def read(self, row: Row) -> None:
        left, right = (self._text(row, side) for side in BOTH)
        if left is right:
            raise CellError(
                "right" if row.get("right") else "right_text", "it is the left text too"
            )
        pair = Pair(
            first=left,
            second=right,
            kpi=self._kpis.read(row) if row.get("kpi") else None,
            pair_type=PAIR_TYPES.read(row, "pair_type") or Pair.Type.ORDINARY,
            gold=_gold(row, left, right),
            note=cells.label(row, "note", NOTE_LENGTH),
        )
        if pair.kpi_id not in (None, *self._asked):
            raise CellError("kpi", "the study does not ask this KPI")
        if pair.pair_type == Pair.Type.HIGH and pair.gold is None:
            raise CellError(
                "gold", "a pair of the type high needs the text that is expected to win"
            )
        texts = frozenset(text.pk or (id(text),) for text in (left, right))
        earlier = self._read[texts]
        for kpi_id, number in earlier.items():
            if _overlap(kpi_id, pair.kpi_id):
                place = self.table.place(number)
                raise CellError("claim", f"these two texts are already paired in {place}")
        earlier[pair.kpi_id] = row.number
        stored = [each for each in self._stored[texts] if _overlap(each.kpi_id, pair.kpi_id)]
        if len(stored) > 1:
            raise CellError("kpi", "the study pairs these two texts once for each KPI. Name one")
        if stored:
            self._compare(stored[0], pair)
            self._stored[texts].remove(stored[0])
        else:
            self._pairs.append(pair)

    def _compare(self, stored: Pair, pair: Pair) -> None:
        changed = [name for name in PAIR_FIELDS if getattr(stored, name) != getattr(pair, name)]
        if changed and not self.catalog.may_update:
            raise CellError(
                "claim",
                "these two texts are already paired in the study, with another KPI, type, gold or "
                "note. To correct it, choose to update (--update)",
            )
        thing = f"Pair of {pair.first.key} and {pair.second.key}"
        is_open = self.study is not None and self.study.opened_at is not None
        refused = f"is in {self.study}, which has opened" if is_open else ""
        # A column that the file lacks says nothing.
        for name in (changed := [name for name in changed if name in self.table.headers]):
            self.catalog.updates.note(thing, stored, name, getattr(pair, name), refused)
        if changed and not refused:
            self.corrected.append(stored)

    def _text(self, row: Row, side: str) -> CounterNarrative:
        own = _side(row, side)
        try:
            if own.get("text"):
                text: CounterNarrative | None = self.texts.read(own)
            else:
                claim, key = self.catalog.find_claim(own), cells.required(own, "id")
                text = self.catalog.texts.get((claim.key if claim else "", key))
                if text is None:
                    raise CellError("id", f"the claim has no such text. Give it in {side}_text")
                self.catalog.describe(text, self.catalog.read_description(own), own)
        except CellError as error:
            column = _columns(side).get(error.column, error.column)
            if column not in self.table.headers and column == side:
                column = f"{side}_text"
            raise CellError(column, error.cause) from error
        if text is None or text.status != APPROVED or not text.text:
            raise CellError(side if row.get(side) else f"{side}_text", "this text is not approved")
        return text


def _columns(side: str) -> dict[str, str]:
    """The file's column for each column of a texts import."""
    own = {field: f"{side}_{field}" for field in TEXT_FIELDS}
    return own | {"id": side, "claim": "claim", "claim_text": "claim_text"}


def _side(row: Row, side: str) -> Row:
    named = _columns(side).items()
    return Row(row.number, {name: row.cells[column] for name, column in named if row.get(column)})


def _gold(row: Row, left: CounterNarrative, right: CounterNarrative) -> CounterNarrative | None:
    by_id = {row.get("left"): left, row.get("right"): right}
    if (value := row.get("gold")) and value in by_id:
        if by_id[value] is {"a": right, "left": right, "b": left, "right": left}.get(value.lower()):
            raise CellError("gold", "this names one side and the text on the other. Rename the ids")
        return by_id[value]
    return {"left": left, "right": right, "": None}[SIDES.read(row, "gold")]


def _overlap(kpi: int | None, other: int | None) -> bool:
    """A pair with no KPI asks all."""
    return kpi == other or None in (kpi, other)
