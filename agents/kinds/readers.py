"""A panel as a run keeps it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from statistics import fmean
from typing import Any

from agents.kinds.personas.roles import reader_fields
from agents.models import Persona
from agents.roles.materials import Reader
from agents.runs.workload import tokens_in


def stored_readers(personas: Iterable[Persona]) -> list[dict[str, Any]]:
    """Without their held-out posts."""
    return [
        asdict(Reader(each.pseudonym, each.summary, each.own_posts, each.contrasting_posts))
        for each in personas
    ]


def readers_in(inputs: Mapping[str, Any]) -> list[Reader]:
    return [Reader(**reader) for reader in inputs["readers"]]


def typical_tokens(readers: Iterable[Reader]) -> int:
    return round(fmean(tokens_in(*map(str, reader_fields(each).values())) for each in readers))
