"""The section on who did not finish."""

from analysis.conventions import SIGNIFICANCE
from analysis.document import Caution, Section
from analysis.experiments.attrition import attrition, attrition_tests
from analysis.inference.resampling import random_stream
from analysis.phrases import count, counted_share, p_value
from analysis.rendering import tabulating as t
from analysis.results import Result
from analysis.sections.data import ReportData, StudyData
from analysis.sections.experiments.outcome import CONDITION
from analysis.sections.parts import Labels, Written, empty_section
from analysis.sections.spec import SectionSpec

_KEY, _TITLE = "attrition", "Attrition"
# Losing more than this can bias an effect even where the arms lose as many.
_MANY_LOST = 0.2
_PARAGRAPHS = (
    "To finish is to give every rating after. So those who are still answering count as dropped "
    "out, as do those who were stopped by a failed check, or who skipped a claim or a withdrawn "
    "text. The answers that a drop-out gave still count, and those of someone who withdrew are "
    "deleted. A file that holds only finishers cannot show attrition.",
    "If a reply drives some people away, those who stay in its arm are no longer like the control, "
    "and its effect can be wrong in either direction. The test asks how often a random deal of the "
    "same people would leave the arms as uneven.",
)


def compute(study: StudyData) -> Result:
    table = attrition(study.rows)
    tests = attrition_tests(table, random_stream(study.settings.seed, _KEY))
    unfinished, excluded = tests["p"]
    warnings = []
    if unfinished < SIGNIFICANCE:
        least, most = (table.iloc[i] for i in (table["lost"].argmin(), table["lost"].argmax()))
        line = (
            f"The arms lost people unevenly ({_p(unfinished)}): {counted_share(most['lost'])} of "
            f"“{most['condition']}” did not finish, against {counted_share(least['lost'])} of "
            f"“{least['condition']}”. An effect may partly reflect who stayed."
        )
        warnings.append(Caution(line))
    if excluded < SIGNIFICANCE:
        line = (
            f"More people were excluded from some arms than from others ({_p(excluded)}), so the "
            "result without them may be biased. Rely on the result with everyone."
        )
        warnings.append(Caution(line))
    return Result({_KEY: table, "attrition_tests": tests}, tuple(warnings))


def write(report: ReportData, labels: Labels) -> Written:
    table = report.tables[_KEY]
    if table.empty:
        return empty_section(_KEY, _TITLE, "Nobody has been assigned yet.")
    assigned, finished = int(table["assigned"].sum()), int(table["finished"].sum())
    p = report.tables["attrition_tests"]["p"].iloc[0]
    if finished == assigned:
        said = "No participant is recorded as having dropped out."
    else:
        how = "unevenly across the arms" if p < SIGNIFICANCE else "with no clear difference by arm"
        said = f"{assigned - finished:,} of {count(assigned, 'participant')} did not finish"
        said += f", {how} ({_p(p)})." if p > 0 else "."
    advice: tuple[str, ...] = ()
    if p < SIGNIFICANCE or finished < (1 - _MANY_LOST) * assigned:
        advice = (
            "Report each arm's attrition beside the effects, which describe those who stayed.",
        )
    titles = "Assigned", "Finished", "Dropped out", "Withdrew", "Excluded"
    counts = (t.whole(title, title.lower().replace(" ", "_")) for title in titles)
    shown = t.frame_table("People by arm", table, CONDITION, *counts, t.share("Unfinished", "lost"))
    section = Section(_KEY, _TITLE, _PARAGRAPHS, tables=(shown,), findings=(said,))
    return Written(section, advice=advice, trust=said)


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p_value(p)}"


def _methods(report: ReportData) -> str:
    tested = bool(report.tables["attrition_tests"]["p"].notna().iloc[0])
    return (
        "We compared the arms' attrition by a permutation test of Pearson's chi-squared." * tested
    )


SECTION = SectionSpec(
    _KEY,
    compute,
    write,
    other_tables=("attrition_tests",),
    order=30,
    progress="Counting who finished",
    methods={_KEY: _methods},
)
