"""Checked choices to a study's participants, pairs, assignments and judgments."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from annotation.imports.catalog import BATCH_SIZE
from annotation.imports.choices import Choice, Showing
from annotation.models import Assignment, CounterNarrative, Judgment, Kpi, Pair, Participant, Study


def store_choices(
    study: Study,
    choices: Sequence[Choice],
    texts: Mapping[tuple[str, str], CounterNarrative],
    kpis: Sequence[Kpi],
    excluded: set[str],
) -> list[str]:
    """Write the choices in their order, which exports keep. Returns warnings."""
    kpi_ids = {kpi.slug: kpi.pk for kpi in kpis}
    participants = {
        name: Participant(study=study, pseudonym=name, excluded=name in excluded)
        for name in dict.fromkeys(choice.showing.annotator for choice in choices)
    }
    Participant.objects.bulk_create(participants.values(), BATCH_SIZE)

    # A pair asks one KPI or all. Texts judged on only some become one pair for each.
    answered = Counter(choice.showing for choice in choices)
    asked = [
        (choice.showing, None if answered[choice.showing] == len(kpis) else kpi_ids[choice.kpi])
        for choice in choices
    ]
    pairs: dict[tuple[object, ...], Pair] = {}
    pair_of: dict[tuple[Showing, int | None], Pair] = {}
    for shown, kpi_id in dict.fromkeys(asked):
        left, right = texts[shown.claim, shown.left], texts[shown.claim, shown.right]
        first_id, second_id = sorted((left.pk, right.pk))
        identity = (first_id, second_id, kpi_id, shown.pair_type, shown.gold, shown.note)
        if identity not in pairs:
            pairs[identity] = Pair(
                study_id=study.pk,
                claim_id=left.claim_id,
                first_id=first_id,
                second_id=second_id,
                kpi_id=kpi_id,
                pair_type=shown.pair_type,
                gold_id=texts[shown.claim, shown.gold].pk if shown.gold else None,
                note=shown.note,
            )
        pair_of[shown, kpi_id] = pairs[identity]
    Pair.objects.bulk_create(pairs.values(), BATCH_SIZE)

    queue_lengths: dict[str, int] = defaultdict(int)
    assignments = {}
    for (shown, kpi_id), pair in pair_of.items():
        assignments[shown, kpi_id] = Assignment(
            participant_id=participants[shown.annotator].pk,
            pair_id=pair.pk,
            position=queue_lengths[shown.annotator],
            left_id=texts[shown.claim, shown.left].pk,
            right_id=texts[shown.claim, shown.right].pk,
            done=True,
        )
        queue_lengths[shown.annotator] += 1
    for choice, question in zip(choices, asked, strict=True):
        _summarise(assignments[question], choice)
    Assignment.objects.bulk_create(assignments.values(), BATCH_SIZE)

    for start in range(0, len(choices), BATCH_SIZE):
        batch = slice(start, start + BATCH_SIZE)
        Judgment.objects.bulk_create(
            Judgment(
                assignment_id=assignments[question].pk,
                kpi_id=kpi_ids[choice.kpi],
                chosen_id=texts[choice.showing.claim, choice.chosen].pk,
                seconds=choice.seconds,
                submitted_at=choice.submitted_at,
            )
            for choice, question in zip(choices[batch], asked[batch], strict=True)
        )
    return _gap_warnings(answered, len(kpis))


def _summarise(assignment: Assignment, choice: Choice) -> None:
    assignment.lean += 1 if choice.chosen == choice.showing.left else -1
    if choice.seconds is not None:
        assignment.seconds = max(assignment.seconds or 0, choice.seconds)
    if moment := choice.submitted_at:
        assignment.answered_at = max(assignment.answered_at or moment, moment)


def _gap_warnings(answered: Counter[Showing], kpi_count: int) -> list[str]:
    """Where some ordinary pairs were judged on every KPI, the others may have lost rows."""
    counts = [count for shown, count in answered.items() if shown.pair_type == Pair.Type.ORDINARY]
    gaps = len(counts) - counts.count(kpi_count)
    if 0 < gaps < len(counts):
        return [f"Pairs judged on only some of the {kpi_count} KPIs: {gaps:,} of {len(counts):,}."]
    return []
