"""The sentences of the methods paragraph for an analysis by theme."""

from collections.abc import Iterator

from agents.kinds.refinement.follow_up.claims import coverage_warnings
from agents.kinds.themes.inputs import ThemeInputs
from agents.models import Run
from agents.runs.jobs import Report
from agents.runs.reports.methods import PAPER
from analysis.phrases import count


def methods(run: Run, report: Report) -> Iterator[str]:
    from analysis.evaluation.themes import SHUFFLES

    inputs = ThemeInputs.of(run)
    themes = {curve.claim: curve.theme for curve in inputs.curves}
    yield (
        f"Following {PAPER}, we analysed the simulated readers' scores from run {run.parent_id} "
        f"by theme, for {count(len(themes), 'claim')} and {count(len(inputs.themes), 'theme')}."
    )
    yield from coverage_warnings(run)
    if bare := sum(not theme for theme in themes.values()):
        yield f"The tests leave out {count(bare, 'claim')} with no theme."
    yield (
        f"For each claim and KPI, the peak was the mean of its {count(inputs.top, 'highest score')}"
        ", or of all if it had fewer, including those of any text that the gate blocked. The delta "
        f"was the mean of the {count(inputs.window, 'iteration')} ending at the highest score, "
        f"minus that of the first {inputs.window:,}. We set it beside its mean over {SHUFFLES:,} "
        "shuffles of the same scores."
    )
    yield (
        "Themes were compared by Kruskal-Wallis tests, then Dunn's tests with Holm's adjustment. "
        "A difference counts as shown at p < 0.05 in the Kruskal-Wallis test on one peak a claim, "
        "with no adjustment for the number of KPIs. The paper's test on each claim's top scores is "
        "reported too, but those are not independent, so no verdict rests on it."
    )
