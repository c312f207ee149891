"""A calibration's sentences of the methods paragraph."""

from collections.abc import Iterator

from agents.kinds.calibration.inputs import CalibrationInputs, kpi_names
from agents.kinds.calibration.presentation import sentences as say
from agents.kinds.readers import personas_in_words, posts_gap
from agents.models import Run
from agents.runs.jobs import Report
from analysis.evaluation.calibration.terms import CLAIMS_TO_CLUSTER
from analysis.phrases import count, listed
from analysis.presentation.methods import PEOPLE_GAP


def methods(run: Run, report: Report) -> Iterator[str]:
    inputs = CalibrationInputs.of(run)
    if report["simulated"]:
        yield "SIMULATED: a program made the annotators' judgments. No person took part."
    study = f"the study “{run.study.name}”" if run.study else "a study that has since been deleted"
    sample = f"all {count(inputs.pairs_available, 'usable judged pair')} of {study}"
    if len(inputs.pairs) < inputs.pairs_available:
        sample = (
            f"a random {len(inputs.pairs):,} of the {inputs.pairs_available:,} usable judged pairs "
            f"of {study}, with those that had several annotators taken first"
        )
    yield (
        f"We calibrated a panel of {personas_in_words(inputs.readers)} on {sample}. Played by a "
        "model with no memory, each persona saw each pair in both orders, scored both texts from 0 "
        f"to 100 and chose one, on {listed([name.lower() for name in kpi_names(run).values()])}. "
        "It counts on a pair only if it gave a valid response in both orders."
    )
    if inputs.pairs_unusable:
        pairs = count(inputs.pairs_unusable, "judged pair")
        yield f"We left out {pairs} with a text that had no wording or was withdrawn."
    yield (
        f"We compared the panel with the choices of {count(report['n_annotators'], 'annotator')}, "
        "leaving out attention checks, repeats, practice pairs and excluded annotators. Agreement "
        "is the share of annotators who chose the text with the higher mean score, averaged over "
        "pairs, with equal scores counting half. Its 95% interval allows for pairs that share a "
        "text, and gives a verdict for these claims. A verdict is said to hold across claims if "
        f"there were at least {CLAIMS_TO_CLUSTER} and an interval clustered by claim gave the same."
    )
    yield f"The verdict follows cnstudy's own convention. {say.RULE}"
    yield posts_gap(inputs.readers)
    if not report["simulated"]:
        yield PEOPLE_GAP
