"""The precision, hours and pay of a design that has not been saved. Nothing here writes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Count

from analysis.design.crowds.seating import Seating, workloads
from analysis.design.effort import LEFT_OUT_OF_PAY, Effort
from analysis.design.planning import plan_study
from analysis.phrases import count
from annotation.allocation import pilot_texts
from annotation.allocation.crowds import seating_of
from annotation.allocation.dealing import require_dealable
from annotation.allocation.drawing import claim_limit, require_possible
from annotation.allocation.material import anchors_per_claim, judges_per_pair
from annotation.allocation.summary import Span
from annotation.allocation.systems.lineup import checked_lineup, pair_counts
from annotation.errors import InputError
from annotation.models import Claim, Pair, Study
from annotation.studies.life_cycle import pairs_to_deal


class Rates(NamedTuple):
    seconds_per_pair: float
    hourly_pay: float


class Forecast(NamedTuple):
    sentences: list[str]
    warnings: list[str]


def of_pilot(study: Study, claims: Sequence[Claim], rates: Rates) -> Forecast:
    sizes = require_possible(study, claims)
    texts = pilot_texts().filter(claim__in=claims)
    by_claim = dict(texts.values_list("claim").annotate(Count("pk")))
    largest, each = max(by_claim.values()), claim_limit(study, len(claims))
    readers = sizes.annotators * (each or len(claims)) / len(claims)
    own = (sizes.pairs_each - sizes.anchors) * readers / min(sizes.judges, readers)
    labels = texts.aggregate(
        techniques=Count("technique", distinct=True), styles=Count("style", distinct=True)
    )
    plan = plan_study(
        texts=largest,
        annotators=sizes.annotators,
        pairs=sizes.pairs_each,
        claims=len(claims),
        claims_each=each,
        judges_per_pair=max(1, readers * sizes.pairs_each / (sizes.anchors + own)),
        extra_pairs=_extra_pairs(study),
        **labels,
        **rates._asdict(),
    )
    sentences = list(plan.sentences)
    if study.compares == Study.Compares.REPLIES:
        sentences = [one for one in sentences if not one.startswith("Each combination")]
    if each:
        sentences.insert(0, f"Each claim is seen by about {count(round(readers), 'annotator')}.")
    if min(by_claim.values()) < largest:
        sentences.append(f"The precision is that of the largest claim, with {largest:,} texts.")
    if study.allocation == Study.Allocation.ADAPTIVE:
        sentences.append("It is that of fixed pairs. Adaptive ones should do better on their aim.")
    return Forecast(sentences, list(plan.warnings))


def of_systems(study: Study, claims: Sequence[Claim], rates: Rates) -> Forecast:
    judges = judges_per_pair(study, study.annotator_count)
    systems = checked_lineup(study, claims, judges)
    sizes = pair_counts(systems)
    seating = seating_of(study, sizes)
    answered = Counter(name for own in systems.values() for name in own)
    readers = sum(map(len, seating)) / len(seating)
    effort = _effort(study, sum(sizes) * judges, rates)
    sentences = [
        f"{len(answered):,} systems make {count(sum(sizes), 'pair')}. {_shares(study, seating)}",
        _system_precision(study, answered, sum(sizes) * judges, readers),
        effort.sentence,
        "This assumes that a system's quality varies from claim to claim by a typical amount, so "
        "more claims help more than more annotators a pair. Ties narrow the margins a little. "
        + LEFT_OUT_OF_PAY,
    ]
    one_claim = ["With one claim, the results describe these texts, and not the systems."]
    return Forecast(sentences, effort.warnings + one_claim * (len(systems) == 1))


def of_ready_pairs(study: Study, rates: Rates) -> Forecast:
    if faults := study.faults_of_allocation():
        raise InputError(" ".join(faults.values()))
    pairs = pairs_to_deal(study)
    require_dealable(study, pairs)
    names = "claim", "kpi", "pair_type", "gold", "first__condition", "second__condition"
    rows = list(pairs.values_list(*names, named=True))
    sizes = Counter(row.claim for row in rows)
    anchors = sum(min(size, anchors_per_claim(study)) for size in sizes.values())
    judges = judges_per_pair(study, study.annotator_count)
    votes = anchors * study.annotator_count + (len(rows) - anchors) * judges
    effort, judged = _effort(study, votes, rates), votes / len(rows)
    shares = f"Each annotator judges about {count(round(votes / effort.annotators), 'pair')}."
    if study.claims_per_annotator:
        shares = _shares(study, seating_of(study, list(sizes.values())))
    sentences = [shares, *_ready_precision(study, rows, judged), effort.sentence]
    sentences.append(f"This assumes that pairs differ by a typical amount. {LEFT_OUT_OF_PAY}")
    return Forecast(sentences, effort.warnings)


def _ready_precision(study: Study, rows: Sequence[Any], judges: float) -> list[str]:
    """Of the KPI with the fewest pairs. A pair with no KPI asks them all."""
    # It loads SciPy, which the study's other pages do without.
    from analysis.design.crowds.precision import share_margin

    def fewest(rows: Sequence[Any]) -> list[Any]:
        kpis = {row.kpi for row in rows} - {None} or {None}
        return min(([row for row in rows if row.kpi in (kpi, None)] for kpi in kpis), key=len)

    gold = [row for row in rows if row.gold and row.pair_type != Pair.Type.LOW]
    counted = len(fewest(gold or rows))
    what = "How often the expected text wins" if gold else "A share of the choices"
    sentences = [
        f"{what} should be known to within {100 * share_margin(counted, judges):.0f} points, "
        f"from {count(counted, 'pair')} on a KPI."
    ]
    named = [(row, {row.first__condition, row.second__condition} - {""}) for row in rows]
    if study.kind == Study.Kind.PAIRS and (met := [row for row, both in named if len(both) > 1]):
        met = fewest(met)
        cells = {(one.claim, name) for one in met for name in one[-2:]}
        answered = Counter(name for _, name in cells)
        votes = round(len(met) * judges)
        readers = min(study.annotator_count, 2 * votes / len(cells))
        sentences.append(_system_precision(study, answered, votes, readers))
    return sentences


def _system_precision(study: Study, answered: Counter[str], votes: int, readers: float) -> str:
    """`answered` counts each system's claims."""
    from analysis.design.crowds.precision import system_margins

    claims = answered.total() / len(answered)
    margins = system_margins(
        systems=len(answered),
        claims=claims,
        votes=votes,
        annotators=study.annotator_count,
        readers=min(readers, 2 * votes / answered.total()),
    )
    return (
        "How often one system beats another should be known to within "
        f"{100 * margins.head_to_head:.0f} points, and the gap between their strengths to within "
        f"{margins.gap:.2f}. A smaller lead than that may go unseen."
    )


def _shares(study: Study, seating: Seating) -> str:
    work = workloads(seating, study.annotator_count)
    claims = Counter(annotator for seats in seating for annotator in seats).values()
    pairs, seen = Span(min(work), max(work)), Span(min(claims), max(claims))
    return f"Each annotator judges {pairs.of('pair')}, on {seen.of('claim')}."


def _effort(study: Study, votes: int, rates: Rates) -> Effort:
    return Effort(
        study.annotator_count, votes / study.annotator_count + _extra_pairs(study), *rates
    )


def _extra_pairs(study: Study) -> int:
    return study.practice_pairs + study.check_pairs + study.repeat_pairs
