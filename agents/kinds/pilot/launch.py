"""Turn a researcher's choices into a run that writes a pilot's texts."""

import math
from collections.abc import Sequence
from statistics import fmean

from django.db.models import QuerySet

from agents.checks.sources import writer_sources
from agents.kinds.pilot.grid import cells_of
from agents.kinds.pilot.inputs import Entry, PilotInputs
from agents.material.briefs import claim_wording, defined
from agents.models import Run
from agents.roles.generator import fixed_fields
from agents.runs.launch import Setup, launch
from agents.runs.workload import Demand, Workload, tokens_for, tokens_in
from annotation.errors import InputError
from annotation.models import Claim, Style, Technique, Topic

KIND = "pilot"
MOST_TEXTS = 100_000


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
    inputs = PilotInputs(
        claims=[Entry(each.pk, each.key, claim_wording(each)) for each in dict.fromkeys(claims)],
        techniques=[Entry(each.pk, each.key, defined(each)) for each in dict.fromkeys(techniques)],
        styles=[Entry(each.pk, each.key, defined(each)) for each in dict.fromkeys(styles)],
        stance=topic.stance,
        max_words=topic.max_words,
        writer_sources={pk: own for pk, own in writer_sources(claims).items() if own},
    )
    for name, entries in inputs.axes.items():
        if not entries:
            raise InputError(f"The topic {topic.slug} has no {name}. Add some first.")
    if (texts := math.prod(map(len, inputs.axes.values()))) > MOST_TEXTS:
        raise InputError(
            f"A pilot has at most {MOST_TEXTS:,} texts, one for each claim, technique and style, "
            f"and this has {texts:,}. Choose fewer, and start a second run for the rest."
        )
    return launch(KIND, topic, setup, inputs)


def estimate(run: Run) -> Workload:
    inputs = PilotInputs.of(run)
    cells, templates = cells_of(inputs), inputs.templates
    frame = tokens_in(
        *(templates[f"generator.{part}"] for part in ("system", "user", "pilot_guidance"))
    )
    given = fmean(
        tokens_in(cell.brief.claim, *map(str, fixed_fields(cell.brief).values())) for cell in cells
    )
    written = tokens_for(inputs.max_words, inputs.topic_language)
    return Workload([Demand("generator", len(cells), frame + round(given), written)])
