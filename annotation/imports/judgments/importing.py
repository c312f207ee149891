"""A file of judgments to a closed study, or to the finding that it is there already."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from annotation.exports.rows import judgment_rows
from annotation.imports.catalog import Catalog, any_rehearsal
from annotation.imports.closed_studies import confirm_same, topic_for, warn_of_study, what_file_adds
from annotation.imports.judgments.choices import Choice, ChoiceReader, Showing
from annotation.imports.judgments.copies import warn_of_copies
from annotation.imports.judgments.layout import LAYOUT
from annotation.imports.judgments.missing_ids import with_ids
from annotation.imports.judgments.storing import StudyRows
from annotation.imports.judgments.systems import warn_of_systems
from annotation.imports.kpis import KpiReader
from annotation.imports.plans import Plan, storing
from annotation.imports.slugs import check_slug, name_from_slug
from annotation.models import Question, Study, Topic
from annotation.tables.columns.layout import NO_OPTIONS, ReadOptions
from annotation.tables.ids import doubtful_ids, unify_ids
from annotation.tables.reading import read_table
from annotation.tables.table import Table

ID_COLUMNS = [
    ["annotator"],
    ["claim"],
    ["kpi"],
    ["left", "right", "chosen", "gold"],
    *([f"left_{field}", f"right_{field}"] for field in ("technique", "style", "condition")),
]
# No list of names checks these, so a slip makes a new annotator, claim, text or condition.
FREE_ID_COLUMNS = [
    ["annotator"],
    ["claim"],
    ["left", "right"],
    ["left_condition", "right_condition"],
]


@dataclass(frozen=True)
class JudgmentImport:
    study: Study
    added: int
    unchanged: int
    warnings: list[str]
    # Among those added.
    ties: int = 0

    @property
    def topic(self) -> Topic:
        return self.study.topic

    def summary(self) -> str:
        ties = f" Ties among them: {self.ties:,}." if self.ties else ""
        return f"Judgments added: {self.added:,}.{ties} Already there: {self.unchanged:,}."


def plan_judgments(
    content: bytes,
    filename: str,
    study_slug: str,
    topic_slug: str | None = None,
    *,
    user: Any = None,
    options: ReadOptions = NO_OPTIONS,
    name: str = "",
) -> Plan[JudgmentImport]:
    """The study, in the topic `topic_slug` or else in a new one that `user` owns."""
    check_slug(study_slug, "study")
    if topic_slug is not None:
        check_slug(topic_slug, "topic")
    table = read_table(content, filename, LAYOUT, options)
    for columns in ID_COLUMNS:
        unify_ids(table, columns)
    for columns in FREE_ID_COLUMNS:
        table.warnings += doubtful_ids(table, columns)
    plan: Plan[JudgmentImport]
    if study := Study.objects.filter(slug=study_slug).first():
        confirm_same(study, "judgments", topic_slug, lambda: _difference(study, table))
        plan = Plan(study.topic)
        plan.result = JudgmentImport(study, 0, len(table.rows), table.warnings)
        return plan
    name = name or name_from_slug(study_slug)
    plan = Plan(topic_for(study_slug, name, topic_slug), user)
    reader = _read_choices(table, plan)
    if topic_slug:
        table.warnings += warn_of_copies(reader.choices, plan.topic)
    plan.result = _add_study(plan, reader, study_slug, name)
    return plan


import_judgments = storing(plan_judgments)


def _read_choices(table: Table, plan: Plan[Any]) -> ChoiceReader:
    catalog = Catalog(plan, table)
    table = replace(table, rows=with_ids(table, catalog))
    reader = ChoiceReader(table, catalog, KpiReader(plan, plan.is_new, table))
    table.for_each(reader.read)
    if reader.rehearsal:
        catalog.label_rehearsal_texts()
    return reader


def _add_study(plan: Plan[Any], reader: ChoiceReader, slug: str, name: str) -> JudgmentImport:
    topic = plan.topic
    reader.catalog.add_to_plan()
    kpis = reader.kpis.add_to_plan()
    rows = StudyRows(reader.choices)
    ties = sum(not choice.chosen for choice in reader.choices)
    study = Study(
        topic=topic,
        slug=slug,
        name=name,
        kind=Study.Kind.IMPORTED,
        status=Study.Status.CLOSED,
        annotator_count=len(rows.annotators),
        rehearsal=reader.rehearsal or any_rehearsal(reader.texts.values()),
        simulated=reader.simulated,
        ties=ties > 0,
    )
    plan.add_study(study)
    wordings = reader.kpis.questions
    questions = [Question(study=study, kpi=k, wording=wordings[k.slug] or k.question) for k in kpis]
    plan.add(questions, under="study")
    plan.add_claims_of(study, reader.texts.values())
    excluded = {name for name, (is_excluded, _) in reader.excluded.items() if is_excluded}
    rows.add_to(plan, study, reader.texts, kpis, excluded)
    # What was read as a tie comes first, since it changes the results.
    warnings = [*reader.answers.warnings(), *reader.table.warnings, *reader.catalog.warnings()]
    warnings += [*rows.warnings, *reader.kpis.warnings(), *reader.warnings()]
    warnings += warn_of_systems(reader.table, reader.texts)
    warnings += warn_of_study(study, reader.catalog)
    if study.simulated:
        warnings.append("The study is labelled as simulated: the file says that a program judged.")
    return JudgmentImport(study, len(reader.choices), 0, warnings, ties)


def _difference(study: Study, table: Table) -> str:
    reader = _read_choices(table, Plan(study.topic))
    stored = {
        Choice(
            Showing(*(row[field] for field in Showing._fields)),
            row["kpi"],
            row["chosen"],
            row["seconds"],
            datetime.fromisoformat(row["submitted_at"]) if row["submitted_at"] else None,
        )
        for row in judgment_rows(study)
    }
    for row, choice in zip(table.rows, reader.choices, strict=True):
        if choice not in stored:
            return f"it lacks the judgment in {table.place(row.number)}"
    if len(stored) != len(reader.choices):
        return f"it has {len(stored):,} judgments and the file has {len(reader.choices):,}"
    for name, is_excluded in study.participants.values_list("pseudonym", "excluded"):
        if name in reader.excluded and reader.excluded[name][0] != is_excluded:
            return f"annotator {name!r} is {'' if is_excluded else 'not '}excluded there"
    return what_file_adds(study, reader.catalog, reader.rehearsal, reader.simulated)
