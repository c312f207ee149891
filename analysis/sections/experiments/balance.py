"""The section on whether the arms started alike."""

from analysis.conventions import SIGNIFICANCE
from analysis.document import Section
from analysis.experiments.balance import FEWEST_SHOWN, balance
from analysis.phrases import listed
from analysis.rendering import tabulating as t
from analysis.results import Result
from analysis.sections.data import ReportData, StudyData
from analysis.sections.experiments.outcome import CONDITION, Row
from analysis.sections.parts import Labels, Written, empty_section
from analysis.sections.spec import SectionSpec

_KEY, _TITLE = "balance", "Balance"
_PARAGRAPHS = (
    "Random assignment makes the arms alike but for chance, and the effects allow for what is left "
    "in these variables. A clear difference is a reason to check how people were assigned, and who "
    "left before answering.",
    "For a category, the mean is the share of the arm who are in it. A difference is from the "
    "control, in standard deviations. Each p is for all the arms together, and is adjusted for the "
    f"number of variables by Holm's method. Groups of fewer than {FEWEST_SHOWN} are not shown.",
)
_HIDDEN = (
    f"Balance gives no mean that rests on fewer than {FEWEST_SHOWN} people, or from which so small "
    "a group could be worked out."
)


def compute(study: StudyData) -> Result:
    table = balance(study.rows)
    return Result({_KEY: table}, (_HIDDEN,) * bool(table["mean"].isna().any()))


def write(report: ReportData, labels: Labels) -> Written:
    table = report.tables[_KEY]
    if table["p"].isna().all():
        reason = (
            f"This needs a rating before, or a covariate, of {FEWEST_SHOWN} people in two arms."
        )
        return empty_section(_KEY, _TITLE, reason)
    table = table.assign(name=[_name(row, labels) for row in table.to_dict("records")])
    said = "The arms started with no clear difference."
    advice: tuple[str, ...] = ()
    if uneven := list(table["name"][table["p_adjusted"] < SIGNIFICANCE].unique()):
        said = f"The arms started with a clear difference in {listed(uneven)}."
        advice = ("Check how people were assigned: the arms differed before anyone read a reply.",)
    shown = t.frame_table(
        "The arms at the start",
        table,
        *(t.KeyField("Variable", "name"), CONDITION, t.whole("People", "n")),
        *(t.decimal("Mean", "mean", 2), t.decimal("Difference in SDs", "difference", 2)),
        t.p_value("Adjusted p", "p_adjusted"),
    )
    section = Section(_KEY, _TITLE, _PARAGRAPHS, tables=(shown,), findings=(said,))
    return Written(section, advice=advice, trust=said)


def _name(row: Row, labels: Labels) -> str:
    if row["measure"]:
        return f"{labels.kpi_names.get(row['measure'], row['measure'])} (before)"
    return f"{row['variable']} ({row['category']})" if row["category"] else str(row["variable"])


SECTION = SectionSpec(
    _KEY,
    compute,
    write,
    order=40,
    progress="Comparing the arms at the start",
    methods={_KEY: "We checked the arms' balance by Kruskal-Wallis tests, with Holm's adjustment."},
)
