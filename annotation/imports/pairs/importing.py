"""Import ready-made pairs, as a new draft or into a study that has them."""

from dataclasses import dataclass
from typing import Any

from analysis.phrases import count
from annotation.allocation.bulk.limits import require_room_for
from annotation.allocation.locks import require_allocated
from annotation.errors import InputError, validate
from annotation.imports import hints
from annotation.imports.catalog import Catalog, any_rehearsal
from annotation.imports.judgments.layout import BOTH, TEXT_FIELDS
from annotation.imports.pairs.reading import PAIR_FIELDS, PairReader
from annotation.imports.plans import Plan, storing
from annotation.imports.slugs import check_slug, name_from_slug
from annotation.imports.updates.record import Updates
from annotation.models import Pair, Study, Topic
from annotation.studies.changes import add_ready_pairs, takers
from annotation.studies.life_cycle import copy_questions
from annotation.tables.columns.kinds import file_kind
from annotation.tables.columns.layout import NO_OPTIONS, Layout, ReadOptions
from annotation.tables.ids import doubtful_ids, unify_ids
from annotation.tables.reading import read_table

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


def plan_pairs(
    content: bytes,
    filename: str,
    study_slug: str,
    topic_slug: str,
    new_annotators: int = 0,
    user: Any = None,
    options: ReadOptions = NO_OPTIONS,
    update: bool = False,
    seed: int = 0,
) -> Plan[PairImport]:
    """`new_annotators` is how many a new draft has, or how many join a study that has opened."""
    check_slug(study_slug, "study")
    plan: Plan[PairImport] = Plan.into(topic_slug, user)
    table = read_table(content, filename, LAYOUT, options)
    for columns in (["claim"], ["kpi"], [*BOTH, "gold"]):
        unify_ids(table, columns)
    for field in ("technique", "style", "condition"):
        unify_ids(table, [f"{side}_{field}" for side in BOTH])
    table.warnings += doubtful_ids(table, BOTH)
    study = _existing_study(plan, study_slug)
    reader = PairReader(Catalog(plan, table, update), study, user)
    table.for_each(reader.read)
    reader.catalog.add_to_plan()
    plan.change(reader.corrected, PAIR_FIELDS)
    pairs = reader.new_pairs
    if study is None:
        study = _draft(plan, study_slug, new_annotators, pairs, seed)
    elif study.opened_at is None and new_annotators not in (0, study.annotator_count):
        table.warnings.append(
            f"The draft keeps its {study.annotator_count} annotators. Edit its design for more."
        )
    if pairs and study.opened_at:
        _add_to_opened(plan, study, pairs, new_annotators)
    elif pairs:
        _add_to_draft(plan, study, pairs)
    warnings = [*table.warnings, *reader.catalog.warnings(), *reader.texts.warnings()]
    if update and study.opened_at is None and (lacking := reader.left_over()):
        warnings.append(f"The draft keeps {count(lacking, 'pair')} that this file lacks.")
    unchanged = len(table.rows) - len(pairs) - len(reader.corrected)
    plan.result = PairImport(study, len(pairs), unchanged, reader.catalog.updates, warnings)
    return plan


import_pairs = storing(plan_pairs)


def _existing_study(plan: Plan[Any], slug: str) -> Study | None:
    study = Study.objects.filter(slug=slug).first()
    if study is None:
        return None
    takes_pairs = study.kind == Study.Kind.PAIRS or (study.opened_at and not study.uses_scales)
    if study.topic != plan.topic or not takes_pairs:
        raise InputError(f"The short name {slug!r} is taken by a study that cannot take these.")
    require_allocated(study)
    same = Study.objects.filter(pk=study.pk, opened_at=study.opened_at, allocating={})
    plan.locks.append(same.select_for_update(of=["self"], no_key=True))
    # What joins an opened study is checked again as it is dealt.
    if study.opened_at is None:
        plan.relies_on(study.pairs.values_list(), study.questions.values_list("kpi"))
        plan.relies_on(study.claims.values_list("pk"))
    return study


def _draft(plan: Plan[Any], slug: str, annotators: int, pairs: list[Pair], seed: int) -> Study:
    study = Study(topic=plan.topic, slug=slug, name=name_from_slug(slug), kind=Study.Kind.PAIRS)
    study.allocation, study.seed = Study.Allocation.OVERLAP, seed
    study.annotator_count = annotators or study.annotator_count
    validate(study, exclude=["topic"])
    asked = {pair.kpi and pair.kpi.slug for pair in pairs}
    if not (kpis := [kpi for kpi in plan.kpis if asked & {None, kpi.slug}]):
        raise InputError(f"The topic {plan.topic.slug} has no KPIs. Add one first.")
    plan.add_study(study)
    plan.last_steps.append(lambda: copy_questions(study, kpis))
    return study


def _add_to_draft(plan: Plan[Any], study: Study, pairs: list[Pair]) -> None:
    for pair in pairs:
        pair.study, pair.claim = study, pair.first.claim
    plan.add(pairs, under="study")
    plan.add_claims_of(study, (pair.first for pair in pairs))
    if any_rehearsal(text for pair in pairs for text in (pair.first, pair.second)):
        study.rehearsal = True
        plan.last_steps.append(lambda: study.save(update_fields=["rehearsal"]))


def _add_to_opened(plan: Plan[Any], study: Study, pairs: list[Pair], new_annotators: int) -> None:
    """They join annotators' queues, which cannot be staged."""
    takers(study, new_annotators)
    require_room_for(study, len(pairs), new_annotators, at_once=True)

    def deal() -> None:
        for pair in pairs:
            # The new texts have their ids only now.
            pair.first, pair.second, pair.gold = pair.first, pair.second, pair.gold
        add_ready_pairs(study, pairs, new_annotators)

    plan.last_steps.append(deal)
