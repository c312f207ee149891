"""A section that only the tests register: how many judgments each KPI has."""

import pandas as pd

from analysis.document import Section
from analysis.judgments import groups
from analysis.rendering import tabulating as t
from analysis.results import Result
from analysis.sections.data import ReportData, StudyData
from analysis.sections.parts import KPI, Labels, Written
from analysis.sections.spec import SectionSpec


def compute(study: StudyData) -> Result:
    rows = [(kpi, len(choices)) for (kpi,), choices in groups(study.judgments, ["kpi"])]
    return Result({"volume": pd.DataFrame(rows, columns=["kpi", "n"])}, warnings=())


def write(report: ReportData, labels: Labels) -> Written:
    rows = labels.arranged(report.tables["volume"])
    counts = t.frame_table("Judgments by KPI", rows, KPI, t.whole("Judgments", "n"))
    return Written(Section("volume", "Volume", tables=(counts,)))


SECTION = SectionSpec("volume", compute, write)
