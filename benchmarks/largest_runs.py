"""Estimate and launch the largest runs that are allowed, on SQLite.

    python -m benchmarks.largest_runs [--share 1]

The target is for how long a launch holds the write lock, which an annotator's save may wait for.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import django
from django.core.management import call_command

from benchmarks.scratch import environment_for, verdict

MOST_SECONDS = 1.0
REPLY = "Samples from six landings are all rock, and laboratories in many countries have them. " * 2


def topic_with(slug: str, claims: int, texts_each: int) -> Any:
    """Two KPIs, a panel of one, and for each claim a source."""
    from agents.models import Source
    from annotation.models import Claim, CounterNarrative, Topic

    topic = Topic.objects.create(slug=slug, name=slug)
    start = {
        "default_technique": topic.techniques.create(key="1", name="Analogy"),
        "default_style": topic.styles.create(key="1", name="Playful"),
    }
    for name in ("clear", "kind"):
        topic.kpis.create(slug=name, name=name, question=f"Which is more {name}?", **start)
    topic.panels.create(name="Doubters").personas.create(pseudonym="a", summary="Doubts it.")
    rows = Claim.objects.bulk_create(
        Claim(topic=topic, key=str(key), text=f"Moon {key} is cheese.") for key in range(claims)
    )
    Source.objects.bulk_create(Source(claim=row, title="Atlas", passage=REPLY * 3) for row in rows)
    CounterNarrative.objects.bulk_create(
        CounterNarrative(
            claim=row,
            key=str(key),
            text=f"{key}. {REPLY}",
            status="approved",
            condition="ab"[key % 2],
        )
        for row in rows
        for key in range(texts_each)
    )
    return topic


def launches(share: float) -> dict[str, Callable[[Any], Any]]:
    from agents.checks.gates import Checks
    from agents.kinds import conditions
    from agents.kinds.checks import launch as checks
    from agents.kinds.refinement import launch as refinement
    from agents.kinds.safety.by_condition import launch as safety
    from agents.kinds.safety.corpora import Corpus
    from agents.kinds.safety.launch import Scoring
    from agents.kinds.simulation.by_condition import launch as simulation
    from agents.loop.plan import Rules
    from agents.runs.launch import MOST_ROWS, Setup

    wide = topic_with("wide", int(share * refinement.MOST_GENERATORS / 2), 0)
    rated = topic_with("rated", 100, int(share * conditions.MOST_TEXTS / 100))
    checked = topic_with("checked", 100, int(share * checks.MOST_TEXTS / 100))
    size = int(share * (MOST_ROWS - conditions.MOST_TEXTS))
    scoring = Scoring(
        corpora=[Corpus("Experts", {row: f"{row}. {REPLY}" for row in range(size)}, size, [])],
        corpus_sample=size,
    )
    chosen = wide.panels.get(), wide.claims.all(), wide.kpis.all(), Rules()
    return {
        "refinement": lambda setup: refinement.launch_refinement(wide, setup, *chosen),
        "simulation": lambda setup: simulation.launch_on_texts(
            rated.panels.get(), setup, simulation.Choice()
        ),
        "safety": lambda setup: safety.launch_on_texts(rated, Setup(saves=setup.saves), scoring),
        "checks": lambda setup: checks.launch_checks(checked, setup, Checks(), ["approved"]),
    }


def measure(share: float) -> int:
    from agents.models import ModelProfile
    from agents.runs.launch import Setup
    from agents.runs.starting.start import prepare

    profile = ModelProfile.objects.create(name="dry", provider="rehearsal", concurrency=1)
    results = []
    for kind, create in launches(share).items():
        started = time.process_time()
        save = prepare(create, Setup(profile))
        planned, locked = time.process_time(), time.perf_counter()
        save()
        held, saving = time.perf_counter() - locked, time.process_time() - planned
        print(f"{kind}: {planned - started:.2f} CPU s to estimate, and {saving:.2f} to save")
        results.append((f"Seconds under the lock, {kind}", held, "at most", MOST_SECONDS))
    return verdict(*results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="of each limit")
    share = parser.parse_args().share
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(environment_for(Path(folder)), DJANGO_SETTINGS_MODULE="cnstudy.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        return measure(share)


if __name__ == "__main__":
    sys.exit(main())
