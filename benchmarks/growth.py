"""Time each report section on ten times the annotators, the claims and the texts.

    python -m benchmarks.growth [DESIGN ...] [--factor N]

A section's time is the processor time to compute it, write it and draw its figures. Checking the
judgments, the search for copied annotators that is part of it, and the fit of the effects model
that several sections share have rows of their own.
"""

import argparse
import gc
import sys
import time
from collections.abc import Callable
from functools import partial

import pandas as pd

from analysis.inference.resampling import random_stream
from analysis.judgments import for_ranking, prepare
from analysis.ranking.effects.tables import fit_each_kpi
from analysis.reliability.copies import copied_annotators
from analysis.report import ReportBuilder
from analysis.sections.parts import Labels
from analysis.sections.registry import section_specs
from analysis.threads import one_thread
from benchmarks.growing_studies import DESIGNS, Design, Size, background_of
from benchmarks.scratch import MISSED

FACTOR, TARGET = 10, 12
# Work is repeated until it has taken this long, since one short timing is mostly noise.
ENOUGH_SECONDS = 0.6
MOST_REPEATS = 5


def least_seconds(work: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < ENOUGH_SECONDS and len(times) < MOST_REPEATS:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def compute_and_write(builder: ReportBuilder, key: str) -> bool:
    """Whether the section had anything to say."""
    builder.compute(key)
    report = builder.report()
    if key not in report.tables:
        sys.exit(f"The section {key} failed. {report.warnings[-1]}")
    return not section_specs()[key].write(report, Labels({}, {})).section.empty


def timings(
    judgments: pd.DataFrame, keys: tuple[str, ...], said: set[str], fit: bool
) -> dict[str, float]:
    """Adds to `said` the sections that had something to say."""
    builder = ReportBuilder(judgments, keys, background=background_of(judgments))
    prepared = prepare(judgments)[0]
    seconds = {
        "(checking)": least_seconds(partial(ReportBuilder, judgments, keys)),
        "(copies)": least_seconds(partial(copied_annotators, prepared)),
    }
    if fit:
        seconds["(shared fit)"] = least_seconds(partial(fit_each_kpi, for_ranking(prepared)))
        # The builder keeps the fit that this section asks for, so no section's time includes it.
        builder.compute("position")
    for key in keys:

        def work(key: str = key) -> None:
            if compute_and_write(builder, key):
                said.add(key)

        gc.collect()
        seconds[key] = least_seconds(work)
    return seconds


def growth(name: str, design: Design, factor: int, said: set[str]) -> pd.DataFrame:
    """For each section, its seconds at the base size and how many times as long each takes."""
    sizes = {"base": design.base} | {
        field: design.base._replace(**{field: factor * getattr(design.base, field)})
        for field in Size._fields
    }
    studies = {key: design.simulate(s, random_stream(0, name, key)) for key, s in sizes.items()}
    counts = ", ".join(f"{len(judgments):,}" for judgments in studies.values())
    print(f"\n{name}: {design.base}; simulated judgments: {counts}", flush=True)
    base = studies["base"]
    keys = design.only or ReportBuilder(base, background=background_of(base)).settings.sections
    seconds = pd.DataFrame(
        {key: timings(rows, keys, said, not design.only) for key, rows in studies.items()}
    )
    ratios = seconds[list(Size._fields)].div(seconds["base"], axis=0)
    print(pd.concat([seconds["base"].round(3).rename("seconds"), ratios.round(1)], axis=1))
    return ratios


def warm_up() -> None:
    """Loads the libraries and fonts, which the first timing would otherwise pay for."""
    judgments = DESIGNS["overlapping_pilot"].simulate(Size(3, 1, 20), random_stream(0))
    builder = ReportBuilder(judgments)
    for key in builder.settings.sections:
        compute_and_write(builder, key)


@one_thread()
def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", help=f"by default all: {', '.join(DESIGNS)}")
    parser.add_argument("--factor", type=int, choices=range(1, FACTOR + 1), default=FACTOR)
    options = parser.parse_args()
    if unknown := [name for name in options.designs if name not in DESIGNS]:
        parser.error(f"There is no design {unknown[0]!r}. Choose from: {', '.join(DESIGNS)}.")
    warm_up()
    print(f"Processor seconds at the base size, and their multiple at {options.factor} times it.")
    said: set[str] = set()
    names = options.designs or DESIGNS
    ratios = pd.concat({name: growth(name, DESIGNS[name], options.factor, said) for name in names})
    if not options.designs and (idle := set(section_specs()) - said):
        sys.exit(f"No design gives {', '.join(sorted(idle))} any work. Add one that does.")

    print(f"\nThe worst of all designs (target: at most {TARGET})")
    print(ratios.groupby(level=1, sort=False).max().round(1))
    misses = ratios[ratios > TARGET].stack().dropna()
    for place, ratio in misses.items():
        print(f"MISSED: {place}, {ratio:.1f} times as long")
    return MISSED if len(misses) else 0


if __name__ == "__main__":
    sys.exit(main())
