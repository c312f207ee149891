"""What the section writers share: their result, the researcher's names, and common columns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from analysis.conventions import SIGNIFICANCE
from analysis.document import Answer, Section
from analysis.judgments import natural_key
from analysis.old_paths import keep_old_names
from analysis.phrases import count, number, percent, probability, whole_number
from analysis.rendering.tabulating import KeyField


@dataclass(frozen=True)
class Written:
    """A section, and its sentences for the opening summary."""

    section: Section
    findings: tuple[str, ...] = ()
    # How sure the report's results are, and what to do next.
    certainty: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    # For the first screen: by KPI slug, and a clause on whether the annotators can be trusted.
    answers: Mapping[str, Answer] = field(default_factory=dict)
    trust: str = ""


KPI = KeyField("KPI", "kpi_name")
CLAIM = KeyField("Claim", "claim")
ANNOTATOR = KeyField("Annotator", "annotator")
COMBINATION = KeyField("Combination", "combination")
BEING_BEST = (
    KeyField("Probability of being best", "p_best", probability),
    KeyField("Chance", "chance_p_best", percent),
)


@dataclass(frozen=True)
class Labels:
    kpi_names: Mapping[str, str]
    wording: Mapping[tuple[str, str], str]
    technique_names: Mapping[str, str] = field(default_factory=dict)
    style_names: Mapping[str, str] = field(default_factory=dict)

    def level(self, factor: str, key: str) -> str:
        names = self.technique_names if factor == "technique" else self.style_names
        return names.get(key, f"{factor.capitalize()} {key}" if key.isdecimal() else key)

    def combination(self, technique: str, style: str) -> str:
        names = self.level("technique", technique), self.level("style", style)
        return " + ".join(name for name in names if name)

    def with_combinations(self, frame: pd.DataFrame, *outer: str) -> pd.DataFrame:
        """`arranged`, with each row's technique and style named in a `combination` column."""
        frame = self.arranged(frame, *outer)
        names = list(map(self.combination, frame["technique"], frame["style"]))
        return frame.assign(combination=names)

    def with_wording(self, frame: pd.DataFrame) -> pd.DataFrame:
        texts = zip(frame["claim"], frame["text"], strict=True)
        return frame.assign(wording=[self.wording.get(text, "") for text in texts])

    def arranged(self, frame: pd.DataFrame, *outer: str) -> pd.DataFrame:
        """With a `kpi_name` column, sorted by the `outer` columns and then in the KPIs' order."""
        unnamed = sorted(set(frame["kpi"]) - set(self.kpi_names), key=natural_key)
        orders = {column: sorted(set(frame[column]), key=natural_key) for column in outer}
        orders["kpi"] = [*self.kpi_names, *unnamed]
        frame = frame.assign(kpi_name=[self.kpi_names.get(kpi, kpi) for kpi in frame["kpi"]])
        return frame.sort_values(
            list(orders),
            key=lambda c: c.map({value: i for i, value in enumerate(orders[str(c.name)])}),
            kind="stable",
        )

    def panels(self, frame: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each KPI's rows under a title of its own, even if two KPIs share a name."""
        names = list(self.kpi_names.values())
        for kpi, rows in self.arranged(frame).groupby("kpi", sort=False):
            name = rows["kpi_name"].iloc[0]
            yield f"{name} ({kpi})" if names.count(name) > 1 else name, rows


def low_and_high(
    as_text: Callable[[Any], str] = number, prefix: str = ""
) -> tuple[KeyField, KeyField]:
    return (
        KeyField("95% low", f"{prefix}low", as_text),
        KeyField("95% high", f"{prefix}high", as_text),
    )


def text_fields(rows: pd.DataFrame) -> list[KeyField]:
    wording = [KeyField("Wording", "wording")] if (rows["wording"] != "").any() else []
    return [KeyField("Text", "text"), *wording]


def component_field(rows: pd.DataFrame) -> list[KeyField]:
    return [KeyField("Component", "component", whole_number)] if rows["component"].max() > 1 else []


def above_chance(p_values: pd.Series, noun: str) -> str:
    """How many tests pass, beside how many would with random choices."""
    return (
        f"above chance (p < {SIGNIFICANCE}) in {int((p_values < SIGNIFICANCE).sum()):,} of "
        f"{count(len(p_values), noun)}, where luck alone passes up to 1 in {1 / SIGNIFICANCE:.0f}"
    )


def empty_section(
    key: str, title: str, reason: str = "No judgments apply to this section."
) -> Written:
    return Written(Section(key, title, (reason,), empty=True))


keep_old_names(__name__)
