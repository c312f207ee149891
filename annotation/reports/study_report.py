"""A study's report. It is built from the exported rows, so the two cannot disagree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from django.db.models import QuerySet

from analysis.document import Document, Section
from analysis.presentation.methods import StudyDescription, methods_paragraph
from analysis.presentation.scale_methods import ScaleDesign, scale_methods
from analysis.rendering import tabulating as t
from annotation.errors import InputError
from annotation.exports.rows import judgment_rows
from annotation.models import Judgment, Preference, Rating, Response, Study
from annotation.models.counting import LEFT_CHOSEN
from annotation.reports.background import background_frame
from annotation.reports.methods import describe
from annotation.reports.scales.builders import earlier_results, scale_builder
from annotation.reports.scales.describing import scale_design
from annotation.reports.warnings import WITHOUT_TECHNIQUES, study_warnings
from annotation.studies.life_cycle import is_rehearsal, paired_texts
from annotation.studies.plan import changes_since_opening

if TYPE_CHECKING:
    import pandas as pd

    from analysis.report import Report, SectionBuilder
    from analysis.sections.parts import Labels, Written

ANALYSED_COLUMNS = [
    "annotator",
    "claim",
    "kpi",
    "left",
    "right",
    "left_chosen",
    "pair_type",
    "gold",
    "note",
    "excluded",
    "left_technique",
    "left_style",
    "right_technique",
    "right_style",
    "left_condition",
    "right_condition",
    "left_text",
    "right_text",
]
# Up to here a page computes a quick section as it loads. Beyond, it reads the stored report.
MAX_QUICK_JUDGMENTS = 10_000


@dataclass(frozen=True)
class ReportContext:
    """All that a report shows besides the judgments. Its version covers every field."""

    kpi_names: dict[str, str]
    wording: dict[tuple[str, str], str]
    technique_names: dict[str, str]
    style_names: dict[str, str]
    warnings: tuple[str, ...]
    description: StudyDescription
    # These three are for the version. The report itself reads them with the judgments.
    themes: dict[str, str]
    compares: str
    earlier: tuple[Any, ...] = ()
    # None in a study of pairs.
    design: ScaleDesign | None = None
    # Since opening. None where no plan was stored.
    plan_changes: list[str] | None = None

    @classmethod
    def of(cls, study: Study) -> Self:
        texts = paired_texts(study).exclude(text="").values_list("claim__key", "key", "text")
        names = study.questions.values_list("kpi__slug", "kpi__name")
        return cls(
            kpi_names=dict(
                study.scales.values_list("slug", "name") if study.uses_scales else names
            ),
            wording={(claim, key): text for claim, key, text in texts},
            technique_names=dict(study.topic.techniques.values_list("key", "name")),
            style_names=dict(study.topic.styles.values_list("key", "name")),
            warnings=tuple(study_warnings(study)),
            description=describe(study),
            themes=_themes(study),
            compares=study.compares,
            earlier=tuple(earlier_results(study)) if study.is_experiment else (),
            design=scale_design(study) if study.uses_scales else None,
            plan_changes=changes_since_opening(study),
        )

    def labels(self) -> "Labels":
        from analysis.sections.parts import Labels

        return Labels(self.kpi_names, self.wording, self.technique_names, self.style_names)

    def warned(self, report: "Report") -> "Report":
        own = self.warnings
        if not report.about_techniques:
            own = tuple(WITHOUT_TECHNIQUES.get(line, line) for line in own)
        if self.plan_changes:
            own += (f"The study has changed since its plan. {' '.join(self.plan_changes)}",)
        return replace(report, warnings=(*own, *report.warnings))

    def document(self, report: "Report", written: "dict[str, Written] | None" = None) -> Document:
        """`written` holds sections that are written already, and gains the rest."""
        from analysis.presentation.assemble import assemble, write_sections
        from analysis.results import with_kpi_names

        written = {} if written is None else written
        written |= write_sections(report, self.labels(), skip=written)
        document = assemble(report, written)
        methods = self.methods(report)
        last = Section("methods", "Methods", (methods,), tab="methods")
        warnings = tuple(with_kpi_names(line, self.kpi_names) for line in document.warnings)
        sections = (*document.sections, self._questions(), *self._plan(), last)
        return replace(document, warnings=warnings, sections=sections, methods=methods)

    def methods(self, report: "Report") -> str:
        if self.design:
            return scale_methods(self.description, self.design, report)
        return methods_paragraph(self.description, report)

    def _plan(self) -> list[Section]:
        if self.plan_changes is None:
            return []
        lines = self.plan_changes or ["The design, wording and texts are as they were at opening."]
        return [Section("plan", "Changes since the study plan", tuple(lines), tab="methods")]

    def _questions(self) -> Section:
        if self.design:
            titles = "Name", "Question", "Scale"
            scales = [dict(zip(titles, scale, strict=True)) for scale in self.design.scales]
            table = t.table("What was asked", scales, *map(t.text, titles, titles))
            return Section("questions", "Questions", tables=(table,), tab="methods")
        rows = [{"kpi": kpi, "asked": asked} for kpi, asked in self.description.questions]
        fields = t.text("KPI", "kpi"), t.text("Question", "asked")
        table = t.table("The question behind each KPI", rows, *fields)
        caveat = "Where the imported file gave no question, this is the topic's."
        paragraphs = (caveat,) if self.description.imported else ()
        return Section("questions", "Questions", paragraphs, tables=(table,), tab="methods")


def has_at_most(study: Study, judgments: int) -> bool:
    """Or so many responses or ratings."""
    rows: QuerySet[Any] = Judgment.objects.filter(assignment__participant__study=study)
    if study.uses_scales:
        rows = (Response if study.is_experiment else Rating).objects.filter(
            participant__study=study
        )
    return not rows[judgments:].exists()


def judgment_frame(study: Study) -> "pd.DataFrame":
    """The exported rows, in the columns that `analysis` reads, and each claim's theme."""
    import pandas as pd

    rows = ([row[column] for column in ANALYSED_COLUMNS] for row in judgment_rows(study))
    frame = pd.DataFrame(rows, columns=ANALYSED_COLUMNS)
    frame["theme"] = frame["claim"].map(_themes(study))
    tied = (frame["left_chosen"] == LEFT_CHOSEN[Preference.TIE]).any()
    return frame.astype({"left_chosen": float if tied else bool, "excluded": bool})


def _themes(study: Study) -> dict[str, str]:
    """By claim key."""
    claims = study.topic.claims.exclude(theme=None).order_by("pk")
    return dict(claims.values_list("key", "theme__name"))


def report_builder(
    study: Study, sections: Sequence[str] | None = None, **options: int
) -> "SectionBuilder":
    """`options` are the seed and repeat counts of `analysis.report.build_report`."""
    from analysis.report import ReportBuilder

    background = background_frame(study)
    try:
        if study.uses_scales:
            return scale_builder(study, sections, background, options.get("seed", 0))
        return ReportBuilder(
            judgment_frame(study),
            sections,
            compares=study.compares,
            background=background,
            **options,
        )
    except ValueError as error:
        raise InputError(str(error)) from error


def study_report(study: Study, sections: Sequence[str] | None = None, **options: int) -> "Report":
    """Computed afresh. `building.current_report` keeps its results."""
    report = report_builder(study, sections, **options).complete()
    return ReportContext.of(study).warned(report)


def report_json(study: Study, report: "Report") -> dict[str, Any]:
    labels = {"rehearsal": is_rehearsal(study), "simulated": study.simulated}
    return {"study": study.slug, **labels, **report.to_dict()}


def report_document(study: Study, report: "Report") -> Document:
    return ReportContext.of(study).document(report)
