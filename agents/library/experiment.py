"""Each claim's best reply, as the arm of an experiment."""

import math
from collections import Counter
from statistics import fmean

from agents.library.evidence import evidence_of
from agents.library.listing import entries, library_texts
from agents.library.rankings import Evidence, Placing
from agents.library.sources import RANKED_AT_ONCE, EvidenceSources
from analysis.phrases import count
from annotation.errors import InputError
from annotation.models import CounterNarrative, EarlierResult, Kpi, Topic
from annotation.reports.kept_files.values import Computed
from annotation.studies.scales.proposals import Proposal

ARM = "best replies"
PLACEHOLDER = CounterNarrative.Origin.REHEARSAL

Best = dict[CounterNarrative, Placing]


def propose_best_replies(topic: Topic, kpi: Kpi | None = None) -> Proposal:
    if (kpi := kpi or topic.kpis.first()) is None:
        raise InputError(f"{topic} has no KPI to rank its replies on. Add one on the topic's page.")
    sources = EvidenceSources.of(topic)
    if sources.answered <= RANKED_AT_ONCE:
        best = _best_replies(kpi.pk)
    else:
        best = Computed(_best_replies, None, (kpi.pk,)).wait()
    if not best:
        raise InputError(
            f"No approved reply to a worded claim is ranked on {kpi.name} yet. Let people judge "
            "some first, or make a new experiment and choose its texts."
        )
    notes = [f"The arm holds the best reply on {kpi.name} to each of {count(len(best), 'claim')}."]
    if unranked := topic.claims.filter(pk__in=library_texts().values("claim")).count() - len(best):
        notes.append(f"Left out: {count(unranked, 'claim')} with no wording or no ranked reply.")
    who = "the simulated annotators" if sources.simulated else "the annotators"
    return Proposal(
        topic,
        f"Best replies on {kpi.name}, on people",
        f"{who} behind the results library, on {kpi.name}, against each claim's average reply",
        {ARM: list(best)},
        {ARM: [_preference(best, kpi)]},
        notes,
        can_change=True,
    )


def _best_replies(kpi_id: int) -> Best:
    """A rehearsal's placeholders stand in only where the topic has no ranked real reply."""
    kpi = Kpi.objects.get(pk=kpi_id)
    sources, real, placeholders = EvidenceSources.of(kpi.topic), Best(), Best()
    for claim in kpi.topic.claims.exclude(text=""):
        texts = library_texts().filter(claim=claim).in_bulk()
        evidence = evidence_of(claim, sources)
        for found, is_placeholder in ((real, False), (placeholders, True)):
            own = [pk for pk, t in texts.items() if (t.origin == PLACEHOLDER) == is_placeholder]
            if placing := _leader(own, kpi, evidence):
                found[texts[placing.text_id]] = placing
    return real or placeholders


def _leader(text_ids: list[int], kpi: Kpi, evidence: Evidence) -> Placing | None:
    """Of the group with most judgments, since no rank spans groups or wordings of the question."""
    sizes: Counter[tuple[str, int]] = Counter()
    leaders: dict[tuple[str, int], Placing] = {}
    for _, ranking, placing in entries(text_ids, kpi, evidence):
        if ranking and placing:
            sizes[ranking.question, placing.group] += placing.judgments
            leaders.setdefault((ranking.question, placing.group), placing)
    return leaders[max(sizes, key=sizes.__getitem__)] if sizes else None


def _preference(best: Best, kpi: Kpi) -> EarlierResult:
    """The mean over these very claims. Each was fitted alone, so their variances add."""
    mean = fmean(placing.strength for placing in best.values())
    margin = math.hypot(*(placing.high - placing.strength for placing in best.values())) / len(best)
    return EarlierResult(
        kind=EarlierResult.Kind.PREFERENCE,
        kpi=kpi.slug,
        kpi_name=kpi.name,
        value=mean,
        low=mean - margin,
        high=mean + margin,
        rehearsal=any(text.origin == PLACEHOLDER for text in best),
    )
