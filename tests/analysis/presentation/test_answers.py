"""What the sections say for the first screen, put together."""

from analysis.document import Answer, Reply, Section
from analysis.presentation.assemble import assemble
from analysis.sections.data import ReportData, Settings
from analysis.sections.extent import Extent
from analysis.sections.parts import Written

REPORT = ReportData(Settings((), 0, 1, 1), (), 1200, 1, 3, extent=Extent(validation_judgments=400))


def written(key, trust="", **answers):
    return {key: Written(Section(key, key), answers=answers, trust=trust)}


def test_each_kpi_has_the_best_finding_with_the_replies_and_cautions_of_all():
    replies = (Reply("It is rock."),)
    texts = Answer("KPI", "By text.", replies=replies, cautions=("Few pairs.",))
    sections = (
        written("strengths", a=texts, b=texts, c=texts)
        | written("effects", b=Answer("KPI", "By effect."), c=Answer("KPI", "By effect."))
        | written("validation", c=Answer("KPI", "Validated.", cautions=("One claim.",)))
        | written("position", "No side is favoured.")
        | written("split_half", "They agree.")
        | written("consistency", "Each is consistent.")
    )
    document = assemble(REPORT, sections)
    assert [answer.finding for answer in document.answers] == [
        "By text.",
        "By effect.",
        "Validated.",
    ]
    assert {answer.replies for answer in document.answers} == {replies}
    assert document.answers[2].cautions == ("One claim.", "Few pairs.")
    assert document.trust == "They agree. No side is favoured."
    assert document.scope == "1,200 judgments, 1 annotator, 3 claims."
