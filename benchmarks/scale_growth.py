"""Time each section of an experiment's and a rating study's report as the study grows tenfold.

    python -m benchmarks.scale_growth [--factor N]

As in `growth`, the answers grow in step with whatever grows.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial

import pandas as pd

from analysis.experiments import simulated as experiments
from analysis.inference.resampling import random_stream
from analysis.ratings import simulated as ratings
from analysis.report import SectionBuilder
from analysis.scale_report import ExperimentBuilder, RatingsBuilder
from analysis.sections.parts import Labels
from analysis.threads import one_thread
from benchmarks.growing_studies import background_of
from benchmarks.growth import FACTOR, TARGET, least_seconds
from benchmarks.scratch import MISSED


def experiment(people: int = 1, claims: int = 1, texts: int = 1) -> SectionBuilder:
    """Each argument is a multiple of the base size."""
    world = experiments.World(
        people=3000 * people * claims * texts,
        claims=6 * claims,
        claims_each=2,
        texts=3 * texts,
        text_sd=3,
        dropping=(0.1, 0.1),
    )
    rows, truth = experiments.simulated(world, random_stream(0))
    earlier = pd.DataFrame({"condition": truth.index, "value": truth["general"].to_numpy()}).assign(
        kind="simulated", source="", kpi="belief", kpi_name="", low=None, high=None, rehearsal=True
    )
    background = background_of(pd.DataFrame({"annotator": rows["participant"]}))
    return ExperimentBuilder(rows, covariates=["age"], background=background, earlier=earlier)


def rating_study(people: int = 1, claims: int = 1, texts: int = 1) -> SectionBuilder:
    world = ratings.World(
        claims=100 * claims, texts=2 * texts, annotators=40 * people, ratings_per_text=5 * people
    )
    rows = ratings.simulated(world, random_stream(0))[0]
    return RatingsBuilder(rows, background=background_of(rows))


STUDIES: tuple[Callable[..., SectionBuilder], ...] = experiment, rating_study


def compute_and_write(builder: SectionBuilder, key: str) -> bool:
    """Whether the section had anything to say."""
    builder.compute(key)
    return not builder.specs[key].write(builder.report(), Labels({}, {})).section.empty


def timings(builder: SectionBuilder) -> dict[str, float]:
    # This also loads the libraries and fonts, which the first timing would otherwise pay for.
    if idle := [key for key in builder.specs if not compute_and_write(builder, key)]:
        sys.exit(f"The study gives {', '.join(idle)} no work. Change it so that it does.")
    return {key: least_seconds(partial(compute_and_write, builder, key)) for key in builder.specs}


@one_thread()
def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--factor", type=int, choices=range(1, FACTOR + 1), default=FACTOR)
    factor, missed = parser.parse_args().factor, False
    print(f"Processor seconds at the base size, and their multiple at {factor} times it.")
    for study in STUDIES:
        base = pd.Series(timings(study()), name="seconds")
        grown = {what: timings(study(**{what: factor})) for what in ("people", "claims", "texts")}
        ratios = pd.DataFrame(grown).div(base, axis=0)
        print(f"\nSIMULATED {study.__name__} (target: at most {TARGET})")
        print(pd.concat([base.round(3), ratios.round(1)], axis=1))
        for place, ratio in ratios[ratios > TARGET].stack().dropna().items():
            print(f"MISSED: {place}, {ratio:.1f} times as long")
            missed = True
    return MISSED if missed else 0


if __name__ == "__main__":
    sys.exit(main())
