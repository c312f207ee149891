"""The statements behind every saved pair.

They are plain SQL because building them in the ORM took three quarters of a request.
"""

from collections.abc import Mapping
from datetime import datetime
from itertools import chain
from typing import Any, NamedTuple

from django.db import connection, transaction

from annotation.models import Assignment, Participant, Study
from annotation.plain_sql import changes, first_row, reader


class Card(NamedTuple):
    """An assignment with all that showing and saving it needs."""

    pk: int
    done: bool
    revision: int
    pair_type: str
    kpi_id: int | None
    left_id: int
    right_id: int
    claim_text: str
    left_text: str
    right_text: str
    # As from `progress`, where the same statement read it.
    progress: tuple[int, int] | None = None

    @classmethod
    def of(cls, assignment: Assignment) -> "Card":
        pair, left, right = assignment.pair, assignment.left, assignment.right
        state = (assignment.pk or 0, assignment.done, assignment.revision)
        texts = (pair.claim.text, left.text, right.text)
        return cls(*state, pair.pair_type, pair.kpi_id, left.pk, right.pk, *texts)


_CARDS = """
    SELECT a.id, a.done, a.revision, p.pair_type, p.kpi_id, a.left_id, a.right_id,
        c.text AS claim, l.text AS left_text, r.text AS right_text
    FROM annotation_assignment a
    JOIN annotation_pair p ON p.id = a.pair_id
    JOIN annotation_claim c ON c.id = p.claim_id
    JOIN annotation_counternarrative l ON l.id = a.left_id
    JOIN annotation_counternarrative r ON r.id = a.right_id
    WHERE a.participant_id = %s
"""
_NEXT_CARD = f"""
    {_CARDS} AND a.done = FALSE
        AND (l.withdrawal_reason = '' OR l.status = 'approved')
        AND (r.withdrawal_reason = '' OR r.status = 'approved')
    ORDER BY a.position LIMIT 1
"""
_PROGRESS = """
    SELECT COUNT(CASE WHEN done THEN 1 END) AS answered, COUNT(*) AS total
    FROM annotation_assignment
    WHERE participant_id = %s AND NOT (skipped AND answered_at IS NULL)
"""
_HOLD_PLACE = """
    UPDATE annotation_participant SET active_at = %s
    WHERE id = %s AND withdrawn_at IS NULL AND screened_out_at IS NULL
        AND revoked_at IS NULL AND replaced_at IS NULL AND stopped_at IS NULL
"""
_ADD_JUDGMENTS = """
    INSERT INTO annotation_judgment (assignment_id, kpi_id, chosen_id, seconds, submitted_at)
"""


def holder(token: str) -> Participant | None:
    """Whose link this is, with their study."""
    people, studies = reader(Participant), reader(Study)
    sql = f"""
        SELECT {people.columns}, {studies.columns}
        FROM annotation_participant
        JOIN annotation_study ON annotation_study.id = study_id
        JOIN annotation_topic ON annotation_topic.id = topic_id
        WHERE token = %s AND revoked_at IS NULL AND NOT staging
    """
    if not (row := first_row(sql, token)):
        return None
    participant: Participant = people.instance(row[: len(people.names)])
    participant.study = studies.instance(row[len(people.names) :])
    return participant


def card(participant: Participant, pk: int) -> Card | None:
    row = first_row(_CARDS + "AND a.id = %s", participant.pk, pk)
    return Card(*row) if row else None


def next_card(participant: Participant) -> Card | None:
    """A withdrawn text takes a while to leave many queues, and is not shown meanwhile."""
    sql = f"SELECT * FROM ({_NEXT_CARD}) AS card, ({_PROGRESS}) AS progress"
    row = first_row(sql, participant.pk, participant.pk)
    return Card._make([*row[:-2], row[-2:]]) if row else None


def progress(participant: Participant) -> tuple[int, int]:
    """Their pairs done, and in all, without those PASSED_OVER."""
    done, total = first_row(_PROGRESS, participant.pk)
    return done, total


def hold_place(participant: Participant, now: datetime) -> bool:
    """Renew their lease if they are TAKING_PART.

    The row's lock orders an answer against a withdrawal or a handover.
    """
    return changes(_HOLD_PLACE, _stamp(now), participant.pk)


def store_answer(
    participant: Participant,
    pk: int,
    columns: Mapping[str, Any],
    chosen: Mapping[int, int | None],
    now: datetime,
) -> bool:
    """Hold their place, mark the pair done and add its judgments, all or nothing.

    False if their part has ended, or the pair was done already or is gone.
    """
    if connection.vendor == "postgresql" and chosen:
        # One trip to the server in place of five.
        sql = f"""
            WITH held AS ({_HOLD_PLACE} RETURNING id),
                marked AS ({_marking(columns)} AND EXISTS (SELECT FROM held) RETURNING *)
            {_ADD_JUDGMENTS} SELECT marked.id, kpi, chosen, marked.seconds, marked.answered_at
            FROM marked, (VALUES {", ".join(["(%s::bigint, %s::bigint)"] * len(chosen))})
                AS given (kpi, chosen)
        """
        given = chain.from_iterable(chosen.items())
        return changes(sql, now, participant.pk, now, *columns.values(), pk, *given)
    with transaction.atomic():
        if stored := hold_place(participant, now) and mark_done(pk, columns, now):
            add_judgments(pk, chosen, columns["seconds"], now)
    return stored


def mark_done(pk: int, columns: Mapping[str, Any], now: datetime) -> bool:
    """False if it was done already, or is gone."""
    return changes(_marking(columns), _stamp(now), *columns.values(), pk)


def add_judgments(
    pk: int, chosen: Mapping[int, int | None], seconds: float | None, now: datetime
) -> None:
    """`chosen` gives a text's id for each KPI's, or None for a tie."""
    sql = f"{_ADD_JUDGMENTS} VALUES {', '.join(['(%s, %s, %s, %s, %s)'] * len(chosen))}"
    stamp = _stamp(now)
    if rows := [(pk, *choice, seconds, stamp) for choice in chosen.items()]:
        changes(sql, *chain.from_iterable(rows))


def _marking(columns: Mapping[str, Any]) -> str:
    settings = "".join(f", {name} = %s" for name in columns)
    return f"""
        UPDATE annotation_assignment SET done = TRUE, answered_at = %s{settings}
        WHERE id = %s AND NOT done
    """


def _stamp(moment: datetime) -> Any:
    return connection.ops.adapt_datetimefield_value(moment)
