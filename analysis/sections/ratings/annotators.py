"""The section on how generous each annotator is."""

from analysis.document import Figure, Section
from analysis.phrases import number
from analysis.ratings.annotators import annotator_offsets
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.sections.data import ReportData
from analysis.sections.parts import ANNOTATOR, KPI, Labels, Written, empty_section
from analysis.sections.spec import SectionSpec

_KEY, _TITLE = "annotator_offsets", "Generous and strict annotators"
_PARAGRAPHS = (
    "An offset is how many points higher an annotator rates than the average annotator would rate "
    "the same texts. It is pulled towards 0 where they gave few ratings. The report's means have "
    "the offsets removed, so a large one is no reason to exclude anybody.",
)


def write(report: ReportData, labels: Labels) -> Written:
    rows = labels.arranged(report.tables[_KEY])
    if rows["annotator"].nunique() < 2:
        return empty_section(_KEY, _TITLE, "Offsets need two or more annotators.")
    panels = dict(labels.panels(rows))
    estimates = {
        title: [
            Estimate(name, offset, 0) for name, offset in own[["annotator", "offset"]].to_numpy()
        ]
        for title, own in panels.items()
    }
    svg = dot_plot(estimates, measure="Offset, in points", rows="Annotator", baseline="Average")
    fields = (
        *(KPI, ANNOTATOR, t.decimal("Offset", "offset", 2)),
        *(t.decimal("Raw mean", "raw_mean", 2), t.whole("Ratings", "n")),
    )
    findings = tuple(
        f"{title}: Offsets run from {number(own['offset'].min())} to "
        f"{number(own['offset'].max())} points."
        for title, own in panels.items()
    )
    figure = Figure(svg, "Each annotator's offset. Above 0 is more generous than the average.")
    table = t.frame_table("Offsets by annotator", rows, *fields)
    return Written(Section(_KEY, _TITLE, _PARAGRAPHS, (figure,), (table,), findings))


SECTION = SectionSpec(
    _KEY,
    lambda study: annotator_offsets(study.rows),
    write,
    opens=False,
    tab="reliability",
    order=75,
    progress="Computing annotators' offsets",
    noun="annotators' offsets",
)
