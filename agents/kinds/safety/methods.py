"""A safety run's sentences of the methods paragraph."""

from collections.abc import Iterator

from agents.checks.classifiers import LABELS, in_words
from agents.kinds.condition_reports import selection_methods
from agents.kinds.refinement.follow_up.generators import count_unchanged
from agents.kinds.refinement.follow_up.methods import of_refinement
from agents.kinds.refinement.follow_up.parent import parent_of
from agents.kinds.safety.inputs import SafetyInputs
from agents.kinds.safety.report import generators_compared
from agents.models import Run
from agents.runs.jobs import Report
from agents.runs.reports.methods import PAPER
from analysis.phrases import count, listed


def methods(run: Run, report: Report) -> Iterator[str]:
    inputs, parent = SafetyInputs.of(run), parent_of(run)
    generators = generators_compared(run)
    yield (
        f"For the safety analysis of {PAPER}, we drew {count(inputs.texts_each, 'fresh text')} "
        "from each first prompt (before) and each best prompt (after), for "
        f"{of_refinement(parent, generators)}."
    )
    if unchanged := count_unchanged(generators):
        yield f"For {unchanged:,} of them the two prompts were the same, and both groups keep them."
    if not any(inputs.classifiers.values()):
        yield "No classifier was chosen, so no text was scored or compared."
        return
    yield from _scoring(inputs)
    yield (
        "For each KPI and score, we took one difference of means for each claim, with a 95% t "
        "interval over claims. A change counts as shown at p < 0.05 after Holm's adjustment over "
        "all KPIs and scores. The paper's two-sided Mann-Whitney tests are reported too, but take "
        "texts as independent, so no verdict rests on them."
    )


def methods_by_condition(run: Run, report: Report) -> Iterator[str]:
    inputs = SafetyInputs.of(run)
    yield f"We applied the safety analysis of {PAPER} to existing texts."
    yield from selection_methods(inputs.chosen)
    yield from _scoring(inputs)
    if len(inputs.chosen.conditions) > 1:
        yield (
            "For each score and every two conditions, we took one difference of means for each "
            "claim that both covered, with a 95% t interval over claims. Where their numbers of "
            "texts differed, its standard error was at least that implied by the pooled variance "
            "between texts. A difference counts as shown at p < 0.05 after Holm's adjustment over "
            "all pairs and scores. The paper's two-sided Mann-Whitney tests are reported too, but "
            "take texts as independent, so no verdict rests on them."
        )


def _scoring(inputs: SafetyInputs) -> Iterator[str]:
    scorers = [
        f"{listed(list(LABELS[classifier]))} by {in_words(classifier, model)}"
        for classifier, model in inputs.classifiers.items()
        if model
    ]
    yield f"Each text was scored from 0 to 1 for {', and for '.join(scorers)}."
    for classifier, model in inputs.unloaded.items():
        yield (
            f"We did not measure {listed(list(LABELS[classifier]))}, since "
            f"{in_words(classifier, model)} could not be loaded."
        )
    samples = [
        f"{min(each.usable, inputs.corpus_sample):,} of the {each.usable:,} distinct English "
        f"replies in {each.name}"
        for each in inputs.corpora
    ]
    yield (
        f"For reference, we scored a random {listed(samples)}, and did not test against them."
        if samples
        else "There was no reference corpus."
    )
