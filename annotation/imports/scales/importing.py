"""A file of responses or ratings to a closed study, or to the finding that it is there already."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from annotation.errors import InputError
from annotation.imports.closed_studies import confirm_same, topic_for, warn_of_study
from annotation.imports.plans import Plan, storing
from annotation.imports.scales.columns.points import read_labels
from annotation.imports.scales.columns.values import word_in
from annotation.imports.scales.layouts import BACKGROUND, COVARIATE, RATINGS, RESPONSES
from annotation.imports.scales.ratings import RatingReader
from annotation.imports.scales.reading import AnswerReader
from annotation.imports.scales.responses import ResponseReader
from annotation.imports.scales.sameness import difference, stored_answers
from annotation.imports.scales.storing import add_study
from annotation.imports.slugs import check_slug, name_from_slug
from annotation.models import Study, Topic
from annotation.tables.columns.header import plain_name
from annotation.tables.columns.layout import NO_OPTIONS, Layout, ReadOptions
from annotation.tables.ids import unify_ids
from annotation.tables.reading import read_table
from annotation.tables.table import Table, quoted


@dataclass(frozen=True)
class ScaleImport:
    study: Study
    added: int
    unchanged: int
    warnings: list[str]
    counts: str = ""

    @property
    def topic(self) -> Topic:
        return self.study.topic

    def summary(self) -> str:
        rows = "Responses" if self.study.is_experiment else "Ratings"
        if self.unchanged:
            return f"{rows} added: 0. Already there: {self.unchanged:,}."
        return f"{rows} added: {self.added:,}. {self.counts}"


def plan_responses(
    content: bytes,
    filename: str,
    study_slug: str,
    topic_slug: str | None = None,
    *,
    user: Any = None,
    options: ReadOptions = NO_OPTIONS,
    name: str = "",
    aim: str = "",
    labels: str = "",
    control: str = "",
) -> Plan[ScaleImport]:
    """The study, in the topic `topic_slug` or else in a new one that `user` owns.

    `labels` are those of ratings that are words, and `control` is the file's name for it.
    """
    _check_covariates(options)
    reader = partial(ResponseReader, labels=read_labels(labels), control=control.strip())
    table = _table(content, filename, RESPONSES, options, aim)
    return _plan(reader, "responses", table, study_slug, topic_slug, user, name)


def plan_ratings(
    content: bytes,
    filename: str,
    study_slug: str,
    topic_slug: str | None = None,
    *,
    user: Any = None,
    options: ReadOptions = NO_OPTIONS,
    name: str = "",
    aim: str = "",
    labels: str = "",
) -> Plan[ScaleImport]:
    reader = partial(RatingReader, labels=read_labels(labels))
    table = _table(content, filename, RATINGS, options, aim)
    return _plan(reader, "ratings", table, study_slug, topic_slug, user, name)


import_responses = storing(plan_responses)
import_ratings = storing(plan_ratings)


def _check_covariates(options: ReadOptions) -> None:
    own = {plain_name(name): name for name in (*RESPONSES.required, "text", "before")}
    for header in options.prefixed.get(COVARIATE, ()):
        if (name := own.get(plain_name(header))) and name not in options.columns:
            raise InputError(
                f"{quoted(header)} needs no --covariate: the column {name} has its own place in "
                f"the analysis. If it holds something else, add --column {name}=HEADER."
            )
        if header.lower().startswith(f"{BACKGROUND}:"):
            raise InputError(
                f"{quoted(header)} holds background answers, which exports leave out, and a "
                "covariate is in every export. To adjust for it, rename or copy the column."
            )


def _table(content: bytes, filename: str, layout: Layout, options: ReadOptions, aim: str) -> Table:
    table = read_table(content, filename, layout, options)
    if aim:
        # It fills gaps, as an export of a study with no aim has. A row that differs is refused.
        table.headers.setdefault("aim", "aim")
        for row in table.rows:
            if word_in(row, "aim").lower() not in ("", aim):
                raise InputError(
                    f"The aim is given as {aim}, but {table.place(row.number)} has "
                    f"{quoted(row.get('aim'))}. Give no aim, or leave that column out."
                )
            row.cells["aim"] = aim
    for column in (layout.required[0], "claim", "condition", "text", "measure", "kpi"):
        unify_ids(table, [column])
    return table


def _plan(
    make_reader: Callable[[Table, Plan[Any]], AnswerReader],
    answers: str,
    table: Table,
    study_slug: str,
    topic_slug: str | None,
    user: Any,
    name: str,
) -> Plan[ScaleImport]:
    check_slug(study_slug, "study")
    if topic_slug is not None:
        check_slug(topic_slug, "topic")

    def read(plan: Plan[Any]) -> AnswerReader:
        reader = make_reader(table, plan)
        reader.read_all()
        return reader

    plan: Plan[ScaleImport]
    if stored := Study.objects.filter(slug=study_slug).first():
        topic = stored.topic
        confirm_same(stored, answers, topic_slug, lambda: difference(stored, read(Plan(topic))))
        plan = Plan(topic)
        plan.result = ScaleImport(stored, 0, stored_answers(stored).count(), table.warnings)
        return plan
    name = name or name_from_slug(study_slug)
    plan = Plan(topic_for(study_slug, name, topic_slug), user)
    reader = read(plan)
    study = add_study(plan, reader, study_slug, name)
    warnings = [*reader.warnings(), *warn_of_study(study, reader.catalog)]
    if study.simulated:
        warnings.append(
            "The study is labelled as simulated: the file says that a program answered."
        )
    plan.result = ScaleImport(study, len(reader.answers), 0, warnings, reader.counts())
    return plan
