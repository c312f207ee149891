"""Turn a researcher's choices into a run that writes a pilot's texts."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db.models import QuerySet

from agents.checks.sources import writer_sources
from agents.kinds.pilot.grid import Entry
from agents.material.briefs import claim_wording, defined
from agents.models import Run
from agents.runs.launch import Setup, launch
from annotation.errors import InputError
from annotation.models import Claim, Style, Technique, Topic

KIND = "pilot"


def default_claims(topic: Topic) -> QuerySet[Claim]:
    """The pilot set, or every claim where the topic has none."""
    pilot_set = topic.claims.filter(claim_set=Claim.Set.PILOT)
    return pilot_set if pilot_set.exists() else topic.claims.all()


def launch_pilot(
    topic: Topic,
    setup: Setup,
    claims: Sequence[Claim],
    techniques: Sequence[Technique],
    styles: Sequence[Style],
) -> Run:
    """One text for each claim, technique and style, to await review."""
    axes = {
        "claims": [Entry(claim.pk, claim.key, claim_wording(claim)) for claim in claims],
        "techniques": [Entry(each.pk, each.key, defined(each)) for each in techniques],
        "styles": [Entry(each.pk, each.key, defined(each)) for each in styles],
    }
    for name, entries in axes.items():
        if not entries:
            raise InputError(f"The topic {topic.slug} has no {name}. Add some first.")
    grid = {name: list(map(asdict, dict.fromkeys(entries))) for name, entries in axes.items()}
    sources = {str(pk): own for pk, own in writer_sources(claims).items() if own}
    fixed = {"stance": topic.stance, "max_words": topic.max_words, "writer_sources": sources}
    return launch(KIND, topic, setup, grid | fixed)
