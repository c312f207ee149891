"""All that the rest of cnstudy knows of a report section."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from analysis.document import Tab
from analysis.results import Result
from analysis.sections.data import ReportData, StudyData
from analysis.sections.parts import Labels, Written


@dataclass(frozen=True, eq=False)
class SectionSpec:
    # Its name in `--sections` and in the document, and the JSON key of its main table.
    key: str
    compute: Callable[[StudyData], Result]
    write: Callable[[ReportData, Labels], Written]
    _: KW_ONLY
    # The JSON keys of any other tables that `compute` gives.
    other_tables: tuple[str, ...] = ()
    # The main table's columns in the JSON, if not all.
    json_columns: Sequence[str] = ()
    # Whose judgments it gets. "ranking" leaves out validation pairs, which were picked to be easy
    # or hard. "fixed" leaves out adaptive ones too, which depend on earlier answers.
    pairs: Literal["all", "ranking", "fixed"] = "ranking"
    # Whether a report has it unasked. A study of validation pairs alone also needs pairs="all".
    suits: Callable[[StudyData], bool] = lambda study: True
    # It suits a study of validation pairs alone too, and then gets those.
    on_validation_pairs: bool = False
    # Even a report of no judgments has it, and no report is given if its model does not converge.
    essential: bool = False
    # Computed last, while the page already shows the others.
    slow: bool = False
    # False for a quick section that the opening need not wait for, since it gives no answers.
    opens: bool = True
    # Sections that come with it, when it is asked for by name.
    brings: tuple[str, ...] = ()
    tab: Tab = "findings"
    # Its place in the document: results first, then the grounds for trusting them.
    order: float = math.inf
    # What the page says while it is computed.
    progress: str = "Computing reliability and rankings"
    # What a warning calls it, if not by its key.
    noun: str = ""
    # By JSON key, what the methods paragraph says where that table has rows. "" says nothing.
    methods: Mapping[str, str | Callable[[ReportData], str]] = field(default_factory=dict)

    @property
    def stage(self) -> int:
        """When a page gets it: with the opening, soon after, or last."""
        return 2 if self.slow else 0 if self.opens else 1

    def tab_in(self, report: ReportData) -> Tab:
        """A study of systems or of replies follows no paper, so it has no tab for one."""
        return "reliability" if self.tab == "paper" and not report.about_techniques else self.tab

    @property
    def table_keys(self) -> tuple[str, ...]:
        return self.key, *self.other_tables
