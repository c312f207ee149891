"""Setting aside an item that gets no valid replies, so that the rest of its run goes on.

A kind's step skips the items in `aside`, and gives each new stall to `set_aside`. Once no other
work is left the run pauses, and a researcher has the items tried again or finishes without them.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NoReturn, TypeVar

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.text import Truncator

from agents.models import Run, Stall
from agents.roles.crew import Crew, Stalled, scope_of
from agents.runs.inputs import Inputs
from agents.runs.jobs import JOBS
from agents.runs.lease import Lease
from analysis.phrases import some_of
from annotation.errors import InputError

# Where more subjects than this have stalled since the last valid reply, and so many replies with
# them, the cause is likely to be general, and going on would waste calls.
TOLERATED_SUBJECTS, INVALID_IN_A_ROW = 3, 50
QUOTED_CHARACTERS = 80
# How the message of a run that waits for a decision begins.
STALLED = "The work stalled on "
NOT_TRIED = "Most recent replies were unusable, so any work that remains was not tried."
NOTHING_LEFT = (
    "Without these the run would have no result. Change the model, or try them again, which is "
    "paid for, or cancel the run."
)

Piece = TypeVar("Piece")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Item:
    """A piece of a run's work that the rest can do without. See `Stall` for the fields."""

    key: str
    subject: str
    part: str = ""


class Undecided(InputError):
    """The run waits for a researcher to say what becomes of its stalled items."""


def claim_subject(key: str, text: str) -> str:
    return f"Claim {key}: “{Truncator(' '.join(text.split())).chars(QUOTED_CHARACTERS, '…')}”"


def aside(run: Run) -> set[str]:
    """The keys of the items that a step must skip."""
    return set(run.stalls.values_list("item", flat=True))


def undecided(run: Run) -> QuerySet[Stall]:
    return run.stalls.filter(left_out=False)


def left_out(run: Run) -> QuerySet[Stall]:
    return run.stalls.filter(left_out=True)


def left_out_keys(run: Run) -> set[str]:
    return set(left_out(run).values_list("item", flat=True))


def try_each(
    crew: Crew, work: Callable[[Piece], Result], pieces: Sequence[Piece]
) -> tuple[list[tuple[Piece, Result]], list[tuple[Piece, Stalled]]]:
    """As `crew.each`, but a stall stops no other piece. Gives the done and the stalled."""

    def outcome(piece: Piece) -> Result | Stalled:
        try:
            return work(piece)
        except Stalled as stall:
            return stall

    found = list(zip(pieces, crew.each(outcome, pieces), strict=True))
    done = [(piece, each) for piece, each in found if not isinstance(each, Stalled)]
    return done, [(piece, each) for piece, each in found if isinstance(each, Stalled)]


def set_aside(run: Run, lease: Lease, stalled: Sequence[tuple[Item, Stalled]]) -> None:
    """Raises Undecided where nothing works, so save the step's other results first."""
    rows = [
        Stall(
            run=run,
            item=item.key,
            subject=item.subject,
            part=item.part,
            reason=reason_for(run, stall),
            scopes=stall.scopes,
        )
        for item, stall in stalled
    ]
    if not rows:
        return
    # Only a new subject is a new sign. A researcher may have gone on past the others.
    new = {row.subject for row in rows} - set(run.stalls.values_list("subject", flat=True))
    with lease.fenced():
        Stall.objects.bulk_create(rows)
    if new and _is_general(run, role=stalled[-1][1].scope.rpartition("/")[2]):
        pause_early(run)


def pause_early(run: Run) -> NoReturn:
    """The model seems to be at fault, so not even a script's run leaves anything out by itself."""
    go_on = " With --no-try-again, the rest goes on first." * can_finish(run)
    raise Undecided(f"{_stalled(run)} {NOT_TRIED}\n{_ways_on(run)}{go_on}")


def require_decision(run: Run) -> None:
    """The engine calls this as a run ends. A kind does too, before work that needs every item."""
    if not undecided(run).exists():
        return
    if Inputs.of(run).asks_first or not (can_finish(run) and JOBS[run.kind].can_spare(run)):
        raise Undecided(f"{_stalled(run)}\n{_ways_on(run)}")
    leave_out(run)


def awaits_decision(run: Run) -> bool:
    """It has paused for its stalled items, and not for its budget, a fault or a researcher."""
    paused = Run.objects.filter(pk=run.pk, status=Run.Status.PAUSED, message__startswith=STALLED)
    return paused.exists()


def lacks_replies(stalls: QuerySet[Stall]) -> list[int]:
    """The ids of those whose calls failed. A classifier that did not load made none."""
    return [pk for pk, scopes in stalls.values_list("pk", "scopes") if scopes]


def can_finish(run: Run) -> bool:
    return JOBS[run.kind].anything_left(run)


@transaction.atomic
def leave_out(run: Run, up_to: int | None = None) -> None:
    """All that has stalled. `up_to` is the id of the last stall that the researcher was shown."""
    # The run's row first, as a resume and a worker take it, or two tabs could deadlock.
    Run.objects.select_for_update(no_key=True).values("pk").get(pk=run.pk)
    ids = list(undecided(run).values_list("pk", flat=True))
    if not ids:
        raise InputError(f"Run {run.pk} has no stalled work to leave out.")
    if up_to is not None and max(ids) > up_to:
        raise InputError(
            f"More of run {run.pk} has stalled since you last looked, so nothing was left out. "
            "Read what has stalled, and choose again."
        )
    if not can_finish(run):
        raise InputError(f"All the work of run {run.pk} has stalled. {NOTHING_LEFT}")
    run.stalls.filter(pk__in=ids).update(left_out=True)


def try_again(run: Run) -> None:
    stalls = undecided(run)
    scopes = {scope for each in stalls.values_list("scopes", flat=True) for scope in each}
    run.retry_rounds = with_fresh_attempts(run, scopes)
    run.save(update_fields=["retry_rounds"])
    stalls.delete()


def with_fresh_attempts(run: Run, scopes: Iterable[str]) -> dict[str, int]:
    return dict(Counter(run.retry_rounds) + Counter(scopes))


def reason_for(run: Run, stall: Stalled) -> str:
    rejected = run.calls.filter(key__startswith=f"{stall.scope}/").exclude(problem="").last()
    if rejected is None:
        return str(stall)
    # A format error quotes the reply, which needs the permission to see raw calls.
    return f"{stall} The last reply: {rejected.problem.partition(':')[0].rstrip('.')}."


def _stalled(run: Run) -> str:
    stalls = list(undecided(run))
    subjects = list(dict.fromkeys(stall.subject for stall in stalls))
    return f"{STALLED}{some_of(subjects)}. {stalls[0].reason}"


def _ways_on(run: Run) -> str:
    if not can_finish(run):
        return NOTHING_LEFT
    paid = ", which is paid for" * bool(lacks_replies(undecided(run)))
    return (
        f"Finish without these on the run's page, or with “cnstudy resume {run.pk} "
        f"--finish-without”. Resuming without that flag tries them again{paid}."
    )


def _is_general(run: Run, role: str) -> bool:
    calls = run.calls.filter(role=role)
    last_valid = calls.filter(problem="").aggregate(last=Max("pk", default=0))["last"]
    keys = list(calls.filter(pk__gt=last_valid).values_list("key", flat=True))
    failing = {scope_of(key.rpartition(f"/{role}/")[0], role) for key in keys}
    subjects = {each.subject for each in undecided(run) if failing.intersection(each.scopes)}
    return len(subjects) > TOLERATED_SUBJECTS and len(keys) >= INVALID_IN_A_ROW
