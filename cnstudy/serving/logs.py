"""Keep secrets that travel in URLs out of the logs, and outages to a line each."""

import logging
import re
from typing import Any

from annotation.outages.causes import in_one_line, outage_of

SECRET_PATH = re.compile(r"(/(?:judge|join|preview|first-account)/)[\w.-]+")


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return SECRET_PATH.sub(r"\1[hidden]", super().format(record))

    def formatException(self, ei: Any) -> str:
        return in_one_line(ei[1]) if outage_of(ei[1]) else super().formatException(ei)
