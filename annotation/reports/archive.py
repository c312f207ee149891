"""A study's replication archive. It holds pseudonyms only: no link, id, comment or background."""

import json
import zipfile
from collections.abc import Iterable, Sequence
from typing import IO, Any

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder

from annotation.allocation import pilot_texts
from annotation.batches.reading import one_moment
from annotation.exports import codebook
from annotation.exports.annotators import (
    CONSENT_COLUMNS,
    annotator_columns,
    annotator_rows,
    consent_rows,
)
from annotation.exports.answers import answer_columns, answer_rows, answers_name, has_background
from annotation.exports.rows import ASSIGNMENT_COLUMNS, TEXT_COLUMNS, assignment_rows, rows_of_texts
from annotation.exports.scales.design import scales_and_arms
from annotation.exports.scales.meanings import people_file
from annotation.models import CounterNarrative, Study
from annotation.reports.building import current_report, in_words, report_as_read
from annotation.reports.downloads import download
from annotation.reports.kept_files.orders import Note, unnoted
from annotation.studies.life_cycle import design_fields, is_rehearsal, paired_texts
from annotation.studies.plan import stored_page
from annotation.tables.writing import Rows, csv_lines

WORDING = ["instructions", "background_questions", "debrief", "language", "screen_out_after"]
# Stated only where they are set, so that other studies' archives stay as they were.
OPTIONS = [
    "compares",
    "conditions",
    "ties",
    "claims_per_annotator",
    "written_by",
    "hides_source",
    "phrases",
    "reward",
    "screen_out_reward",
]
# Where what annotators read is not the field of that name.
AS_SHOWN = {"check_text": "shown_check", "language": "shown_language", "phrases": "own_phrases"}
_OF_PEOPLE = "Progress and quality figures, and the reasons for exclusions"
CONTENTS = {
    "texts": "The texts",
    "assignments": "Who was given which pair, in what order and on which side",
    "judgments": "One row a choice",
    "responses": "One row a participant, claim and measure, with drop-outs and the withdrawn",
    "ratings": "One row an annotator, text and KPI",
    "annotators": _OF_PEOPLE,
    "participants": _OF_PEOPLE,
    "consent": "Each version of the consent, as it was shown",
    "codebook": "What each column holds",
}
WITHOUT_BACKGROUND = """
Background answers are not in this archive, so that report lacks the tables that rest on them.
"""
PLAN = "\nplan.html        The study plan as opening stored it, and what has changed since"
README = """{title}

design.json      The design, its seed, the questions and the claims
{tables}{plan}
report.html, report.json, methods.txt  The report of these {answers}

To compute the report again, with cnstudy {version}:

    cnstudy import_{answers} {answers}.csv --study copy
    cnstudy report copy --format json
{caveat}
The CSV files are UTF-8 with a byte-order mark. Read ids as text. Text that starts with =, +, - or @
has an apostrophe in front, so that no spreadsheet runs it.
"""


def write_archive(study: Study, file: IO[bytes], note: Note = unnoted) -> None:
    """Its rows and its report are of one instant, also while people judge."""
    if study.status != Study.Status.OPEN:
        # Kept for the next time. That of an open study would be behind at once.
        current_report(study, drawn=True, observer=in_words(note))
    note(0, 1, "Writing the tables")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        with one_moment():
            study = Study.objects.get(pk=study.pk)
            _write_tables(study, archive)
            finish_report = report_as_read(study)
        stored = finish_report(in_words(note))
        for name in ("report.html", "report.json", "methods.txt"):
            archive.writestr(name, download(study, stored, name) or b"")


def _write_tables(study: Study, archive: zipfile.ZipFile) -> None:
    columns = annotator_columns(study, background=False)
    tables: dict[str, tuple[Sequence[str], Rows]] = {
        "texts": (TEXT_COLUMNS, rows_of_texts(_texts(study))),
        "assignments": (ASSIGNMENT_COLUMNS, assignment_rows(study)),
        answers_name(study): (answer_columns(study), answer_rows(study)),
        people_file(study): (columns, annotator_rows(study, columns)),
        "consent": (CONSENT_COLUMNS, consent_rows(study)),
    }
    if study.uses_scales:
        del tables["assignments"]
    files = {name: table[0] for name, table in tables.items()}
    tables["codebook"] = codebook.COLUMNS, codebook.codebook_rows(study, files)
    if plan := stored_page(study):
        archive.writestr("plan.html", plan)
    archive.writestr("README.txt", _readme(study, tables, bool(plan)))
    design = json.dumps(_design(study), indent=2, ensure_ascii=False, cls=DjangoJSONEncoder)
    archive.writestr("design.json", design)
    for name, table in tables.items():
        with archive.open(f"{name}.csv", "w", force_zip64=True) as member:
            member.writelines(line.encode() for line in csv_lines(*table, bom=True))


def _readme(study: Study, tables: Iterable[str], has_plan: bool) -> str:
    answers = answers_name(study)
    title = f"REHEARSAL, not a result: {study.name}" if is_rehearsal(study) else study.name
    return README.format(
        title=f"SIMULATED {answers}, not people's: {title}" if study.simulated else title,
        tables="\n".join(f"{name + '.csv':<17}{CONTENTS[name]}" for name in tables),
        plan=PLAN * has_plan,
        answers=answers,
        version=settings.CNSTUDY_VERSION,
        caveat=WITHOUT_BACKGROUND if has_background(study) else "",
    )


def _texts(study: Study) -> Any:
    """With those of a pilot's claims that were never drawn, which the seed needs."""
    texts = CounterNarrative.objects.filter(pk__in=paired_texts(study))
    if study.kind == Study.Kind.PILOT:
        texts |= CounterNarrative.objects.filter(pk__in=pilot_texts().filter(claim__studies=study))
    return texts


def _design(study: Study) -> dict[str, Any]:
    """An imported study's allocation is unknown, so none is stated."""
    is_imported = study.kind == Study.Kind.IMPORTED
    known = [] if is_imported else [*design_fields(study), *WORDING, "opened_at"]
    known = [name for name in known if name not in OPTIONS]
    known += [name for name in OPTIONS if _setting(study, name)]
    questions = {asked.kpi.slug: asked.wording for asked in study.asked_questions()}
    return {
        "cnstudy": settings.CNSTUDY_VERSION,
        "study": study.slug,
        "topic": study.topic.slug,
        "rehearsal": is_rehearsal(study),
        "simulated": study.simulated,
        **{name: _setting(study, name) for name in ["name", "kind", "status", *known]},
        **(scales_and_arms(study) if study.uses_scales else {"questions": questions}),
        "claims": list(study.claims.values("key", "text", "correction")),
    }


def _setting(study: Study, name: str) -> Any:
    return getattr(study, AS_SHOWN.get(name, name))
