"""Working on a run, and deciding what a failure means for it."""

import logging
from collections.abc import Callable
from contextlib import closing

from django.utils import timezone

from agents.models import Run
from agents.providers.base import ProviderError
from agents.roles.crew import Crew, Journal, Stalled
from agents.runs import stalls
from agents.runs.calls.journal import CallJournal, Interrupted
from agents.runs.calls.ledger import unanswered
from agents.runs.calls.saved import SavedReplies
from agents.runs.inputs import Inputs
from agents.runs.jobs import JOBS
from agents.runs.lease import Lease, LeaseLost, seize
from agents.runs.snapshot.late_prices import pricing_afterwards
from agents.runs.snapshot.role_models import models_by_role
from analysis.phrases import some_of
from annotation.errors import InputError
from annotation.outages.causes import outage_of
from annotation.worker.sweep import stopping

NOT_KEPT = "Some texts could not be saved, and are only among the run's calls."

logger = logging.getLogger(__name__)


def work(lease: Lease, go_on: Callable[[Run], bool] = lambda run: False) -> bool:
    """Do a step, and more while `go_on` says so. True if the run then waits for another."""
    run = Run.objects.get(pk=lease.run_id)
    with pricing_afterwards(run):
        waits = _do_steps(run, lease, go_on)
    # If it was cancelled meanwhile, the calls that were then in flight have landed by now.
    keep_paid(lease.run_id)
    return waits


def keep_paid(run_id: int) -> None:
    """Have a cancelled run save the texts in its journal. It makes no call."""
    run = Run.objects.filter(pk=run_id, status=Run.Status.CANCELLED).first()
    if run is None or (save := JOBS[run.kind].keep_paid) is None:
        return
    # Whoever comes last has seen the most replies, and shuts out the others.
    lease, message = seize(run), ""
    awaits_replies = unanswered(run)["in_flight"]
    try:
        with lease.kept_alive():
            save(run, _crew(run, SavedReplies(run)), lease)
    except LeaseLost:
        return
    except InputError as error:
        message = f"{NOT_KEPT} {error}"
    except Exception as error:
        if outage_of(error):
            raise
        logger.exception("Run %s could not keep its last replies", run.pk)
        message = f"{NOT_KEPT} The log has the details of an unexpected {type(error).__name__}."
    # A lease that is left to lapse brings the sweep back, should those calls' worker die.
    if not awaits_replies:
        lease.release(message=message)


def _crew(run: Run, journal: Journal, concurrency: int = 1) -> Crew:
    inputs = Inputs.of(run)
    limits = {role: model.settings.context_tokens for role, model in models_by_role(run).items()}
    return Crew(
        journal,
        inputs.templates,
        run.seed,
        concurrency,
        run.retry_rounds,
        inputs.topic_language,
        inputs.counts_characters,
        {role: most for role, most in limits.items() if most},
    )


def _do_steps(run: Run, lease: Lease, go_on: Callable[[Run], bool]) -> bool:
    try:
        with lease.kept_alive(), closing(CallJournal(run, lease, stopping)) as journal:
            crew = _crew(run, journal, journal.concurrency)
            while more := JOBS[run.kind].step(run, crew, lease):
                if not go_on(run) or stopping.is_set():
                    break
            if not more:
                stalls.require_decision(run)
    except LeaseLost:
        return False
    except Interrupted:
        return lease.release(status=Run.Status.QUEUED)
    except Stalled as stall:
        rounds = stalls.with_fresh_attempts(run, stall.scopes)
        lease.release(status=Run.Status.PAUSED, message=_explain(run, stall), retry_rounds=rounds)
    except ProviderError as error:
        lease.release(status=Run.Status.PAUSED, message=f"{error}\n{_way_on(run, error)}")
    except InputError as error:
        lease.release(status=Run.Status.PAUSED, message=str(error))
    except Exception as error:
        if outage_of(error):
            # The lease will lapse, and the sweep try again.
            raise
        logger.exception("Run %s failed", run.pk)
        message = f"An unexpected {type(error).__name__} stopped the run. The log has the details."
        lease.release(status=Run.Status.FAILED, message=message)
    else:
        if more:
            return lease.release()
        lease.release(status=Run.Status.DONE, finished_at=timezone.now())
    return False


def _explain(run: Run, stall: Stalled) -> str:
    return f"{stalls.reason_for(run, stall)} Resume to try again ({some_of(stall.scopes)})."


def _way_on(run: Run, error: ProviderError) -> str:
    if error.fault != "model":
        return "Then resume the run. Every reply so far is kept."
    return (
        "If it is gone, the run can go on with another: use Change model on the run's page, "
        f"or “cnstudy resume {run.pk} --model NAME”."
    )
