"""Every model call is a row, saved before it is parsed, so that none is paid for twice."""

import logging
import threading
import time
from typing import cast

from django.db import OperationalError, connection

from agents.models import Call, Run
from agents.providers.base import Finish, ModelSettings, Reply, Request
from agents.providers.registry import build_provider
from agents.providers.retry import complete_with_retries
from agents.runs.lease import Lease
from annotation.tables.text import UNSTORABLE

SAVE_TRIES = 6
TOKEN_COUNTS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")

logger = logging.getLogger(__name__)


class Interrupted(Exception):
    """This process is stopping. The run can go on elsewhere, or later."""


class CallJournal:
    def __init__(self, run: Run, lease: Lease, stopping: threading.Event) -> None:
        self._run_id = run.pk
        self._settings = run.model_settings
        self._lease = lease
        self._stopping = stopping
        self._owner = threading.current_thread()

    def reply(self, key: str, request: Request) -> Reply:
        try:
            saved = Call.objects.filter(run_id=self._run_id, key=key).first()
            call = saved or self._call(key, request)
        finally:
            self._free_connection()
        counts = {name: getattr(call, name) for name in TOKEN_COUNTS}
        return Reply(call.reply, cast(Finish, call.finish), call.reported_model, **counts)

    def reject(self, key: str, problem: str) -> None:
        try:
            Call.objects.filter(run_id=self._run_id, key=key, problem="").update(problem=problem)
        finally:
            self._free_connection()

    def _call(self, key: str, request: Request) -> Call:
        provider = build_provider(ModelSettings(**self._settings))
        self._wait(0)
        started = time.monotonic()
        reply = complete_with_retries(provider, request, self._wait)
        return self._save(
            key,
            role=request.role,
            system=request.system,
            user=request.user,
            reply=UNSTORABLE.sub("\ufffd", reply.text),
            finish=reply.finish,
            reported_model=UNSTORABLE.sub("\ufffd", reply.model),
            seconds=time.monotonic() - started,
            **{name: getattr(reply, name) for name in TOKEN_COUNTS},
        )

    def _save(self, key: str, tries_left: int = SAVE_TRIES, **fields: object) -> Call:
        """Saved even without the lease, since it is paid for. Of two, the first saved stands."""
        try:
            return Call.objects.get_or_create(run_id=self._run_id, key=key, defaults=fields)[0]
        except OperationalError as error:
            if tries_left == 1:
                raise
            logger.warning("Could not save a reply of run %s yet: %s", self._run_id, error)
            connection.close()
            time.sleep(SAVE_TRIES - tries_left)
            return self._save(key, tries_left - 1, **fields)

    def _wait(self, seconds: float) -> None:
        """Comes before every request, so that a run which has been stopped spends no more."""
        if self._stopping.wait(seconds):
            raise Interrupted
        self._lease.check()
        self._free_connection()

    def _free_connection(self) -> None:
        # Django gives each thread a connection, and closes only those of requests and tasks.
        if threading.current_thread() is not self._owner:
            connection.close()
