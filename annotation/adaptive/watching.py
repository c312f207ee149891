"""The worker's thread that refits adaptive studies. No judging request touches the broker."""

import logging
import threading
import time
from typing import Any

from celery.signals import worker_ready
from django.db import Error, connection

from annotation.adaptive.refitting import refit_changed_studies, release_claims

PAUSE_SECONDS = 2

logger = logging.getLogger(__name__)


@worker_ready.connect
def start_watching(**_: Any) -> None:
    threading.Thread(target=_keep_refitting, name="cnstudy-refit", daemon=True).start()


def _keep_refitting() -> None:
    step = release_claims
    while True:
        started = time.monotonic()
        try:
            step()
            step = refit_changed_studies
        except Error as error:
            logger.warning("Could not look for adaptive studies to refit: %s", error)
        finally:
            connection.close()
        # Resting at least as long as it worked leaves the machine to the annotators.
        time.sleep(max(PAUSE_SECONDS, time.monotonic() - started))
