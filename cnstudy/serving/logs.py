"""Keep secrets that travel in URLs out of the logs."""

import logging
import re

SECRET_PATH = re.compile(r"(/(?:judge|join|preview|first-account)/)[\w.-]+")


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return SECRET_PATH.sub(r"\1[hidden]", super().format(record))
