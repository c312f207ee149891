"""Two workers on Redis and PostgreSQL, all started here, through the accidents of a real server.

It uses no test database, so CI runs it once.
"""

import json
import random
import threading
import time
from collections import Counter
from contextlib import ExitStack

import psycopg
import pytest
from celery import Celery

from agents.runs.calls.transaction import FLIGHT_SECONDS
from agents.runs.control import ADVANCE_TASK
from agents.runs.lease import LEASE_SECONDS
from tests.agents.runs.servers import Redis, postgres
from tests.loopback import Loopback
from tests.running import wait_for

pytestmark = pytest.mark.slow

CONCURRENCY = 4
SHORT = ("--claim", 1, "--iterations", 2, "--no-confirm")
REFINE = ("refine", "--topic", "everyday-myths", "--model", "m", *SHORT)
CALLS = 3 * 2 * 9


class Model:
    """Its replies follow from the request alone. Their keys tell the workers apart."""

    def __init__(self):
        self.flowing = threading.Event()
        self.hold_at = None
        self.inside, self.seen, self.peak = [], [], 0
        self._lock = threading.Lock()

    def __call__(self, call):
        with self._lock:
            self.seen.append(call)
            self.inside.append(call)
            self.peak = max(self.peak, len(self.inside))
            if len(self.seen) == self.hold_at:
                self.flowing.clear()
        assert self.flowing.wait(120)
        time.sleep(0.01)
        with self._lock:
            self.inside.remove(call)
        return json.dumps(self._fill(call.schema, random.Random(identity(call))))

    def _fill(self, schema, rng):
        if schema["type"] == "object":
            return {name: self._fill(part, rng) for name, part in schema["properties"].items()}
        if schema["type"] == "array":
            return [self._fill(schema["items"], rng)]
        if schema["type"] == "integer":
            return rng.randint(schema["minimum"], schema["maximum"])
        return f"Words {rng.random()}."


def identity(call):
    return f"{call.body['seed']} {call.system} {call.user}"


def sender(call):
    return call.headers["authorization"].removeprefix("Bearer ")


def test_a_run_survives_a_killed_worker_a_redis_restart_and_a_repeated_message(tmp_path, new_site):
    model = Model()
    with ExitStack() as stack:
        database_url = stack.enter_context(postgres())
        redis = stack.enter_context(Redis(tmp_path))
        server = stack.enter_context(Loopback(model))
        database = stack.enter_context(psycopg.connect(database_url, autocommit=True))

        def site(key="none"):
            return new_site(tmp_path, DATABASE_URL=database_url, REDIS_URL=redis.url, OWN_KEY=key)

        def number(query):
            return database.execute(f"SELECT count(*) FROM agents_{query}").fetchone()[0]

        def send(run_id):
            with Celery(broker=redis.url, set_as_current=False) as app:
                app.send_task(ADVANCE_TASK, args=[int(run_id)])

        def launch():
            run_id = site().command(*REFINE).strip()
            send(run_id)
            return run_id

        def let_pass(seconds, table, column):
            earlier = f"{column} - interval '{seconds} seconds'"
            database.execute(f"UPDATE agents_{table} SET {column} = {earlier}")

        site().run("load_topic", "everyday-myths")
        workers = {
            key: stack.enter_context(site(key).started("worker", "--runs", 1)) for key in "ab"
        }
        stack.callback(model.flowing.set)
        options = ["--model-id", "m", "--base-url", server.url, "--key-env", "OWN_KEY"]
        options += ["--provider", "openai-compatible", "--concurrency", CONCURRENCY]
        site().command("add_model", "m", *options)

        # Two undisturbed runs, one on each worker, share the profile's slots.
        calm = [launch() for _ in workers]
        wait_for(lambda: set(map(sender, model.inside)) == set(workers))
        model.flowing.set()
        wait_for(lambda: number("run WHERE status = 'done'") == 2)
        assert (model.peak, len(model.seen)) == (CONCURRENCY, 2 * CALLS)
        assert number("worker") == 2

        model.seen, model.hold_at = [], 20
        run_id = site().run(*REFINE).stdout.strip()
        wait_for(lambda: not model.flowing.is_set())
        # The idle worker gets this one, and must leave the run to its holder.
        send(run_id)
        wait_for(lambda: redis.waiting() == 0)
        time.sleep(1)
        wait_for(lambda: number("flight") == len(model.inside))
        [holder] = set(map(sender, model.seen))
        workers[holder].process.kill()
        workers[holder].process.wait()
        saved, in_flight = number(f"call WHERE run_id = {run_id}"), set(map(identity, model.inside))
        redis.crash_and_restart()
        model.flowing.set()
        for _ in range(3):
            send(run_id)
        wait_for(lambda: redis.waiting() == 0)
        # Only the dead worker's calls and lease are left to wait for.
        let_pass(FLIGHT_SECONDS, "flight", "expires_at")
        let_pass(LEASE_SECONDS, "run", "lease_expires_at")
        wait_for(lambda: number("run WHERE status IN ('queued', 'running')") == 0)

        expected, found = (
            json.loads(site().command("run_report", each)) for each in (calm[0], run_id)
        )

    assert (found["status"], found["usage"]["calls"]) == ("done", CALLS)
    assert found["generators"] == expected["generators"]
    assert 0 < saved < CALLS
    repeats = Counter(map(identity, model.seen)) - Counter(set(map(identity, model.seen)))
    assert repeats == Counter(in_flight)
    assert found["unanswered"]["faults"] == {"lost in a crash": len(in_flight)}
    assert set(map(sender, model.seen)) == set(workers)
    assert not (tmp_path / "data" / "queue").exists()
    assert not any("superuser" in worker.output() for worker in workers.values())
