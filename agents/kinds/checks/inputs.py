"""What a check of texts keeps from its launch, and how far it has come."""

from typing import NamedTuple

from agents.checks.gates import CheckedInputs
from agents.runs.inputs import Results


class TextToCheck(NamedTuple):
    pk: int
    claim_id: int
    wording: str


class TextChecksInputs(CheckedInputs):
    # Their wording, by id.
    claims: dict[int, str]
    texts: list[TextToCheck]
    # How many texts had nothing to be checked against.
    skipped: int
    max_words: int
    statuses: list[str]
    study: int | None
    in_queue: bool = False


class TextChecksResults(Results):
    done: int = 0
    # The ids of those among them on whose facts the checker has given no valid reply.
    unanswered: list[int] = []
