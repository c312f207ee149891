"""The section on who took part."""

import pandas as pd

from analysis.audiences.groups import FEWEST_PEOPLE, OTHERS, composition
from analysis.document import Section
from analysis.phrases import count, counted_share, listed
from analysis.rendering import tabulating as t
from analysis.results import Result, Warnings
from analysis.sections.audiences.people import have_answers, numbered
from analysis.sections.data import ReportData, StudyData
from analysis.sections.parts import Labels, Written, empty_section
from analysis.sections.spec import SectionSpec

_TITLE = "Who took part"
# Of each question, a sentence names so many answers.
_NAMED = 6
_TOO_FEW = f"A question is not described where no answer was given by {FEWEST_PEOPLE} people."
_NOTHING = f"This needs a background answer that at least {FEWEST_PEOPLE} people gave."
_PARAGRAPH = (
    "These are the {noun}s whose answers were analysed, as they described themselves. To keep "
    f"them anonymous, an answer that fewer than {FEWEST_PEOPLE} gave is never named: it counts "
    f"under “{OTHERS}”. Where that too would hold fewer than {FEWEST_PEOPLE}, they are counted "
    "with the largest group, which is marked “and a few others”."
)


def compute(study: StudyData) -> Result:
    found, warnings = numbered(study)[1], Warnings()
    for one in found:
        if not one.answers:
            warnings.add(_TOO_FEW, question=one.question)
    return Result({"participants": composition(found)}, warnings.lines())


def write(report: ReportData, labels: Labels) -> Written:
    rows, noun = report.tables["participants"], report.nouns[1]
    if rows.empty:
        return empty_section("participants", _TITLE, _NOTHING)
    table = t.frame_table(
        f"The {noun}s' backgrounds",
        rows,
        t.text("Question", "question"),
        t.text("Answer", "answer"),
        t.whole("People", "n_people"),
        t.share("Share", "share"),
    )
    paragraphs, findings = (_PARAGRAPH.format(noun=noun),), (_description(report),)
    return Written(Section("participants", _TITLE, paragraphs, (), (table,), findings))


def _description(report: ReportData) -> str:
    questions = report.tables["participants"].groupby("question", sort=False)
    everyone = count(int(questions["n_people"].sum().iloc[0]), report.nouns[1])
    said = "; ".join(f"to “{question}”, {_shares(own)}" for question, own in questions)
    return f"The {everyone} in the analysis answered as follows: {said}."


def _shares(rows: pd.DataFrame) -> str:
    named = rows[rows["answer"] != OTHERS].nlargest(_NAMED, "n_people").sort_index()
    shares = zip(named["answer"], named["share"], strict=True)
    return listed([f"{counted_share(share)} “{answer}”" for answer, share in shares])


SECTION = SectionSpec(
    "participants",
    compute,
    write,
    pairs="all",
    suits=have_answers,
    opens=False,
    order=55,
    progress="Describing who took part",
    noun="who took part",
    methods={"participants": _description},
)
