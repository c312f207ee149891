"""Where a refinement could start from a study's results, as links to its form."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.urls import reverse

from analysis.phrases import chance, count, listed
from annotation.models import CounterNarrative, Study
from annotation.reports.store import Stored
from annotation.studies.life_cycle import paired_texts

_MODELS = {
    "effects": ("Start refinement from these results", "best with probability", "findings"),
    "lasso": ("Start from the LASSO's winners", "stability", "paper"),
}


@dataclass(frozen=True)
class Start:
    model: str
    label: str
    url: str
    # What the form will be filled with, a line for each KPI.
    lines: tuple[str, ...]
    # The tab that shows those lines.
    tab: str


def refinement_starts(study: Study, stored: Stored) -> list[Start]:
    """One for each model that names a winner. Simulated judgments must not steer real work."""
    from analysis.recommendations import recommend

    if study.simulated or (stored.report.effects is None and stored.report.lasso is None):
        return []
    # Read now, so that a text rejected since the report was computed is no example.
    texts = paired_texts(study).filter(status=CounterNarrative.Status.APPROVED).exclude(text="")
    usable = {(claim, key): pk for claim, key, pk in texts.values_list("claim__key", "key", "pk")}
    labels, starts = stored.context.labels(), []
    for model, (label, measure, tab) in _MODELS.items():
        if not (winners := recommend(stored.report, model, usable)):
            continue
        query: list[tuple[str, object]] = [("topic", study.topic.slug)]
        lines = []
        for kpi, name in labels.kpi_names.items():
            if not (best := winners.get(kpi)):
                continue
            keys = {"technique": best.technique, "style": best.style}
            query += [(f"{factor}_{kpi}", key) for factor, key in keys.items() if key]
            query += [(f"example_ids_{kpi}", usable[text]) for text in best.examples]
            lines.append(
                f"{name}: {labels.combination(best.technique, best.style)} ({measure} "
                f"{chance(best.confidence)}; {count(len(best.examples), 'example text')})"
            )
        if without := [name for kpi, name in labels.kpi_names.items() if kpi not in winners]:
            lines.append(f"{listed(without)}: no winner, so the topic's default")
        url = f"{reverse('admin:run_new')}?{urlencode(query)}"
        starts.append(Start(model, label, url, tuple(lines), tab))
    return starts
