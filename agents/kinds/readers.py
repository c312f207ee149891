"""A panel and its KPIs, as a run keeps them."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from agents.models import Persona
from agents.roles.materials import Quality, Reader
from agents.roles.reader import reader_fields
from agents.runs.reports.methods import POSTS_GAP
from agents.runs.workload import tokens_in
from analysis.phrases import count
from annotation.models import Kpi


def readers_of(personas: Iterable[Persona]) -> list[Reader]:
    """Without their held-out posts."""
    return [
        Reader(each.pseudonym, each.summary, each.own_posts, each.contrasting_posts, each.invented)
        for each in personas
    ]


def personas_in_words(readers: Sequence[Reader]) -> str:
    """How many they are and how many are invented, for a methods paragraph."""
    personas, invented = count(len(readers), "persona"), [each.invented for each in readers]
    if None in invented:
        return f"{personas} [say how many were invented]"
    if all(invented):
        return count(len(readers), "invented persona")
    if any(invented):
        real = len(readers) - invented.count(True)
        return f"{personas} ({invented.count(True):,} invented, and {real:,} based on real people)"
    return f"{personas} based on real people"


def posts_gap(readers: Iterable[Reader]) -> str:
    """Empty where no real person can be behind any of them."""
    return "" if all(each.invented for each in readers) else POSTS_GAP


def typical_tokens(readers: Iterable[Reader]) -> int:
    return round(fmean(tokens_in(*map(str, reader_fields(each).values())) for each in readers))


def quality_of(kpi: Kpi) -> Quality:
    return Quality(kpi.slug, kpi.name, kpi.definition)


def distinct_names(qualities: Sequence[Quality]) -> dict[str, str]:
    """By slug. No two are the same, since figures go by name."""
    names = [each.name for each in qualities]
    return {
        each.slug: f"{each.name} ({each.slug})" if names.count(each.name) > 1 else each.name
        for each in qualities
    }
