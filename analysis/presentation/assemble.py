"""The sections of a report, put together behind a summary."""

from collections.abc import Container, Mapping
from dataclasses import replace

from analysis.document import Answer, Document, Section, Tab
from analysis.evaluation.validation import LOW_PAIRS_HAVE_NO_ACCURACY
from analysis.phrases import count
from analysis.ranking.effects.tables import UNCONNECTED_STRENGTHS
from analysis.sections.data import SYSTEMS, ReportData
from analysis.sections.parts import Labels, Written
from analysis.sections.registry import in_document_order

# Where several sections answer for a KPI, the first of these gives the finding.
# The leaderboard answers only in a study of systems.
ANSWERING = ("leaderboard", "validation", "effects", "strengths", "condition_effects", "ratings")
# These all tell whether choices are more than noise, and the first that can speaks for the rest.
_AGREEING = ("validation", "agreement", "split_half", "concordance", "consistency")


def report_document(
    report: ReportData,
    kpi_names: Mapping[str, str],
    wording: Mapping[tuple[str, str], str],
    technique_names: Mapping[str, str] | None = None,
    style_names: Mapping[str, str] | None = None,
) -> Document:
    labels = Labels(kpi_names, wording, technique_names or {}, style_names or {})
    return assemble(report, write_sections(report, labels))


def write_sections(
    report: ReportData, labels: Labels, skip: Container[str] = ()
) -> dict[str, Written]:
    """The sections that the report has, by key."""
    return {
        spec.key: spec.write(report, labels)
        for spec in in_document_order(report.compares)
        if spec.key not in skip and spec.key in report.tables
    }


def assemble(report: ReportData, sections: Mapping[str, Written]) -> Document:
    specs = [spec for spec in in_document_order(report.compares) if spec.key in sections]
    written = {spec.key: sections[spec.key] for spec in specs}
    opening = _for_opening(report, written)
    certainty = tuple(sentence for part in opening for sentence in part.certainty)
    advice = tuple(sentence for part in opening for sentence in part.advice)
    return Document(
        summary=(_scope(report), *(f for part in opening for f in part.findings), *certainty),
        warnings=_warnings(report, written),
        sections=tuple(_section(written[spec.key], spec.tab_in(report)) for spec in specs),
        certainty=certainty,
        advice=advice or (_general_advice(report),),
        answers=_answers(_for_cards(report, written)),
        trust=_trust(report, written),
        scope=_short_scope(report),
    )


def _section(part: Written, tab: Tab) -> Section:
    findings = part.section.findings or part.findings + part.certainty
    return replace(part.section, findings=findings, tab=tab)


def _ranks_systems(report: ReportData, written: Mapping[str, Written]) -> bool:
    board = written.get("leaderboard")
    return report.compares == SYSTEMS and board is not None and not board.section.empty


def _instead_of_texts(report: ReportData, written: Mapping[str, Written]) -> Mapping[str, Answer]:
    """The answers of a study that is about systems or gold pairs, and not about single texts."""
    if _ranks_systems(report, written):
        return written["leaderboard"].answers
    if "validation" in written and not report.extent.validation_judgments:
        return written["validation"].answers
    return {}


def _warnings(report: ReportData, written: Mapping[str, Written]) -> tuple[str, ...]:
    """Unconnected texts change no finding of such a study, so that caution becomes a note."""
    demote = bool(_instead_of_texts(report, written))
    return tuple(
        str(line) if demote and line.startswith(UNCONNECTED_STRENGTHS) else line
        for line in report.warnings
        if line != LOW_PAIRS_HAVE_NO_ACCURACY
    )


def _for_cards(report: ReportData, written: dict[str, Written]) -> dict[str, Written]:
    """One claim's best text says nothing of systems or accuracy, so it stays off their cards."""
    ranked = _instead_of_texts(report, written)
    return {
        key: replace(part, answers={k: a for k, a in part.answers.items() if k not in ranked})
        if key == "strengths"
        else part
        for key, part in written.items()
    }


def _answers(written: Mapping[str, Written]) -> tuple[Answer, ...]:
    keys = dict.fromkeys(key for key in (*ANSWERING, *written) if key in written)
    given = [written[key].answers for key in keys]
    # The fullest has the KPIs in their order.
    kpis = dict.fromkeys(kpi for each in sorted(given, key=len, reverse=True) for kpi in each)
    return tuple(_merged([each[kpi] for each in given if kpi in each]) for kpi in kpis)


def _merged(answers: list[Answer]) -> Answer:
    return replace(
        next((answer for answer in answers if answer.finding), answers[0]),
        replies=next((answer.replies for answer in answers if answer.replies), ()),
        cautions=tuple(dict.fromkeys(line for answer in answers for line in answer.cautions)),
    )


def _trust(report: ReportData, written: Mapping[str, Written]) -> str:
    said = {key: part.trust for key, part in written.items() if part.trust}
    if "concordance" in said and _w_suffices(report):
        said.pop("split_half", None)
    agreeing = [said.pop(key) for key in _AGREEING if key in said]
    return " ".join([*agreeing[:1], *said.values()])


def _for_opening(report: ReportData, written: dict[str, Written]) -> list[Written]:
    """Where two sections answer one question, the opening takes the better answer."""
    parts = dict(written)
    if _ranks_systems(report, written):
        parts.pop("strengths", None)
        parts.pop("rankings", None)
    if "strengths" in parts:
        parts.pop("rankings", None)
        if "effects" in parts and parts["effects"].advice:
            parts["strengths"] = replace(parts["strengths"], advice=())
    if _w_suffices(report):
        parts.pop("split_half", None)
    return list(parts.values())


def _w_suffices(report: ReportData) -> bool:
    """Not where W rests on a minority of the texts, such as a crowd's anchors."""
    if report.concordance is None or report.split_half is None:
        return False
    both = report.concordance.merge(report.split_half, on=["claim", "kpi"], suffixes=("", "_split"))
    minority = 2 * both["n_texts"] < both["n_texts_split"]
    return bool(report.concordance["w"].notna().all() and not minority.any())


def _scope(report: ReportData) -> str:
    answer, person = report.nouns
    if not report.n_judgments:
        return f"No {answer}s count towards this report yet, so it has no findings."
    return (
        f"This report rests on {count(report.n_judgments, answer)} by "
        f"{count(report.n_annotators, person)} on {count(report.n_claims, 'claim')}."
    )


def _short_scope(report: ReportData) -> str:
    counts = report.n_judgments, report.n_annotators, report.n_claims
    return ", ".join(map(count, counts, (*report.nouns, "claim"))) + "."


def _general_advice(report: ReportData) -> str:
    if not report.n_judgments:
        return f"Collect or import {report.nouns[0]}s, then come back."
    return "Read each figure against chance, and the warnings, before quoting it."
