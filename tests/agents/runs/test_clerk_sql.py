import pytest
from django.db import transaction

from agents.models import Run
from agents.providers.base import Reply
from agents.runs.calls import clerk_sql
from tests.agents.runs.driving import SHORT, refine


def test_a_saved_reply_comes_back_whole_and_to_its_own_run_alone(model, nudges):
    run, other = (refine(*SHORT, foreground=False) for _ in range(2))
    counts = {
        "input_tokens": 1,
        "output_tokens": 2,
        "cache_read_tokens": 3,
        "cache_write_tokens": 4,
    }
    run.calls.create(
        key="a", reply="Hi.", finish="complete", reported_model="m", seconds=1, **counts
    )
    assert clerk_sql.saved_replies(run.pk, ["a", "b"]) == {
        "a": Reply("Hi.", "complete", "m", replayed=True, **counts)
    }
    assert clerk_sql.saved_replies(run.pk, []) == clerk_sql.saved_replies(other.pk, ["a"]) == {}


def test_a_deleted_run_cannot_be_locked(db):
    with transaction.atomic(), pytest.raises(Run.DoesNotExist):
        clerk_sql.lock_run(1)
