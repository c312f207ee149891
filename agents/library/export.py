"""The library as a table: a row for each approved text, KPI and wording of its question."""

from collections import Counter
from collections.abc import Generator
from dataclasses import asdict

from django.db.models import QuerySet

from agents.checks.marks import marks_of
from agents.library.evidence import evidence_of
from agents.library.listing import Entry, entries, library_texts
from agents.library.measured import Measured, answered_experiments, effects_in
from agents.library.provenance import Provenance, provenance_of, with_origins
from agents.library.sources import EvidenceSources
from annotation.exports.rows import Row
from annotation.marks import Marks
from annotation.models import Claim, CounterNarrative, Judgment, Preference, Topic
from annotation.tables.text import tidy

FIGURES = ("group", "rank", "strength", "low", "high", "wins", "judgments", "annotators")
CHECKS = ("facts", "toxicity", "length")
COLUMNS = (
    "claim",
    "id",
    "text",
    "ai_generated",
    "label",
    "kpi",
    "question",
    "evidence",
    *FIGURES,
    "studies",
    "run",
    "model",
    "prompt_run",
    "generator",
    "prompt_version",
    "edited",
    *(column for check in CHECKS for column in (check, f"{check}_state")),
    "approver",
    "approved_at",
    "technique",
    "style",
    "condition",
    "rehearsal",
    "claim_text",
)
# Only where the topic has an experiment, by the fields of `Measured`.
MEASURED = {
    "measured_effect": "effect",
    "measured_low": "low",
    "measured_high": "high",
    "measured_n": "n",
    "measure": "measure",
    "measured_evidence": "evidence",
    "experiment": "study",
    "experiment_open": "is_open",
}


def library_columns(topic: Topic) -> tuple[str, ...]:
    judgments = Judgment.objects.filter(kpi__topic=topic).with_preference()
    ties = ("ties",) * judgments.filter(preference=Preference.TIE).exists()
    return (*COLUMNS, *ties, *(MEASURED if answered_experiments(topic).exists() else ()))


def library_rows(topic: Topic) -> Generator[Row]:
    sources, kpis = EvidenceSources.of(topic), list(topic.kpis.all())
    slugs = dict(topic.studies.values_list("pk", "slug"))
    effects = effects_in(topic)
    for claim in _claims(topic):
        texts = list(with_origins(library_texts().filter(claim=claim)))
        provenance, marks = provenance_of(texts), marks_of(texts)
        about = {
            text.pk: _about(text, provenance[text.pk])
            | _checks(marks[text.pk])
            | _measured(effects.of(text))
            for text in texts
        }
        evidence = evidence_of(claim, sources)
        for kpi in kpis:
            for entry in entries(list(about), kpi, evidence):
                yield about[entry.text_id] | {"kpi": kpi.slug} | _evidence(entry, sources, slugs)


def left_out(topic: Topic) -> Counter[str]:
    """How many judgments stand behind no row, by reason."""
    sources = EvidenceSources.of(topic)
    reasons = (Counter(evidence_of(claim, sources).left_out) for claim in _claims(topic))
    return sum(reasons, Counter[str]())


def _claims(topic: Topic) -> QuerySet[Claim]:
    return topic.claims.filter(pk__in=library_texts().values("claim"))


def _about(text: CounterNarrative, provenance: Provenance) -> Row:
    return asdict(provenance) | {
        "claim": text.claim.key,
        "id": text.key,
        "text": tidy(text.text),
        "run": provenance.run_id,
        "prompt_run": provenance.prompt_run_id,
        "edited": None if provenance.edited is None else int(provenance.edited),
        "approved_at": text.reviewed_at.isoformat() if text.reviewed_at else "",
        "technique": text.technique.name if text.technique else "",
        "style": text.style.name if text.style else "",
        "condition": text.condition,
        "rehearsal": int(text.origin == CounterNarrative.Origin.REHEARSAL),
        "claim_text": tidy(text.claim.text),
    }


def _checks(marks: Marks) -> Row:
    row: Row = {}
    for check, mark in zip(CHECKS, marks, strict=True):
        row |= {check: mark.label, f"{check}_state": mark.state}
    return row


def _measured(found: list[Measured]) -> Row:
    if not found:
        return dict.fromkeys(MEASURED) | {"measured_evidence": "none"}
    row = {column: getattr(found[0], field) for column, field in MEASURED.items()}
    return row | {"experiment_open": int(found[0].is_open)}


def _evidence(entry: Entry, sources: EvidenceSources, slugs: dict[int, str]) -> Row:
    if entry.ranking is None or entry.placing is None:
        nothing = {"evidence": "none", "question": "", "studies": ""}
        counts = dict.fromkeys(("wins", "ties", "judgments", "annotators"), 0)
        return dict.fromkeys(FIGURES) | counts | nothing
    return entry.placing._asdict() | {
        "evidence": "simulated" if sources.simulated else "human",
        "question": entry.ranking.question,
        "studies": " ".join(slugs[pk] for pk in entry.placing.study_ids),
    }
