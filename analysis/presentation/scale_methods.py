"""The methods paragraph of an experiment or a rating study."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from analysis.phrases import count, listed, some_of
from analysis.presentation import methods
from analysis.presentation.methods import StudyDescription

if TYPE_CHECKING:
    from analysis.sections.data import ReportData


@dataclass(frozen=True)
class ScaleDesign:
    """What a `StudyDescription` does not say of such a study."""

    # Without the control. None in a rating study.
    arms: tuple[str, ...] | None
    claims: int
    texts: int
    # (name, question, its range and ends in words).
    scales: tuple[tuple[str, str, str], ...]
    asks_before: bool = False
    ratings_per_text: int | None = None
    # Those who were given an arm, or a share of the texts.
    assigned: int = 0

    @property
    def person(self) -> str:
        return "annotator" if self.arms is None else "participant"


def scale_methods(study: StudyDescription, design: ScaleDesign, report: "ReportData") -> str:
    opening = ["REHEARSAL: this describes a dry run, and is not a result."] * study.rehearsal
    opening += ["SIMULATED: a program made these answers. No person took part."] * study.simulated
    if not report.n_judgments:
        return " ".join([*opening, "No answers count yet, so there are no methods to describe."])
    gaps = methods.PEOPLE_GAP.replace("annotator", design.person), methods.ETHICS_GAP
    return " ".join(
        [
            *opening,
            *_material(study, design),
            *(() if study.imported else _collection(study, design)),
            *(() if study.simulated else gaps),
            *_sample(study, design, report),
            *dict.fromkeys(filter(None, methods.of_sections(report))),
            f"We used {study.software}.",
        ]
    )


def _material(study: StudyDescription, design: ScaleDesign) -> Iterator[str]:
    claims = count(design.claims, "claim")
    replies = f"{design.texts:,} {'reply' if design.texts == 1 else 'replies'}"
    if design.arms is None:
        yield f"We had {replies} to {claims} rated one at a time."
    else:
        conditions = f"{count(len(design.arms), 'condition')} ({some_of(design.arms, 10)})"
        shown = f", with {replies} in all" if design.texts else ""
        yield f"We compared a control with {conditions} on {claims}{shown}."
    if study.imported:
        dealt = "allocation" if design.arms is None else "how people were assigned to conditions"
        yield f"[The answers were imported: describe recruitment, the questions and {dealt}.]"
        return
    yield from methods.origins(study)
    asked = [f"{name} (“{question}”; {ends})" for name, question, ends in design.scales]
    yield f"We measured {listed(asked)}."


def _collection(study: StudyDescription, design: ScaleDesign) -> Iterator[str]:
    yield from methods.recruitment(study, design.person, "taking part")
    each = study.claims_per_annotator or design.claims
    if design.arms is None:
        yield (
            f"Each reply was allocated to {count(design.ratings_per_text or 1, 'annotator')}, "
            f"in random order (seed {study.seed})."
        )
    else:
        first = "rated each claim first, then " * design.asks_before
        yield (
            "Participants were assigned to the control or one condition in balanced random blocks "
            f"(seed {study.seed}), and were not told which. Each had {count(each, 'claim')}. They "
            f"{first}read each claim alone or with one reply of their condition, and rated it. "
            "A debrief corrected the claims."
        )
    if study.check_pairs:
        yield f"Each {design.person} also had {count(study.check_pairs, 'attention check')}."
    if study.screen_out_after:
        yield f"Failing {count(study.screen_out_after, 'check')} ended their part."


def _sample(study: StudyDescription, design: ScaleDesign, report: "ReportData") -> Iterator[str]:
    yield from methods.departures(study, design.person)
    people = count(report.n_annotators, design.person)
    if design.arms is None:
        yield f"The analysis rests on {count(report.n_judgments, 'rating')} by {people}."
    else:
        if study.exclusions:
            yield "The main analysis keeps the excluded as assigned, and a second leaves them out."
        yield (
            f"Of {design.assigned:,} assigned, {people} gave an outcome, with "
            f"{count(report.n_judgments, 'response')} in all."
        )
    if study.still_open:
        yield "[The study has not closed, so these numbers may change.]"
