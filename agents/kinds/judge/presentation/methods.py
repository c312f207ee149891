"""A judge's sentences of the methods paragraph."""

from collections.abc import Iterator

from agents.kinds.judge.inputs import JUDGE_KIND, JudgeInputs, kpi_names
from agents.kinds.judge.presentation import sentences as say
from agents.kinds.judge.stalling import readers_in
from agents.kinds.readers import personas_in_words, posts_gap
from agents.models import Run
from agents.runs.jobs import Report
from analysis.evaluation.calibration.terms import CLAIMS_TO_CLUSTER, LENGTH_RATIO
from analysis.phrases import count, listed
from analysis.presentation.methods import PEOPLE_GAP


def methods(run: Run, report: Report) -> Iterator[str]:
    inputs, is_judge = JudgeInputs.of(run), run.kind == JUDGE_KIND
    inputs.readers = readers_in(run, inputs)
    if report["simulated"]:
        yield "SIMULATED: a program made the annotators' judgments. No person took part."
    yield from _procedure(run, inputs, report)
    if lost := report["pairs_unanswered"]:
        yield f"For want of valid responses, {count(lost, 'pair')} had no verdict."
    if inputs.pairs_unusable:
        pairs = count(inputs.pairs_unusable, "pair" if is_judge else "judged pair")
        yield f"We left out {pairs} with a text that had no wording or was withdrawn or rejected."
    if is_judge:
        yield from _standings(inputs, report)
    if report["pairs_compared"] or not is_judge:
        yield from _calibration(inputs, report)
    yield posts_gap(inputs.readers)
    if (report["n_annotators"] or not is_judge) and not report["simulated"]:
        yield PEOPLE_GAP


def _procedure(run: Run, inputs: JudgeInputs, report: Report) -> Iterator[str]:
    is_judge = run.kind == JUDGE_KIND
    study = f"the study “{run.study.name}”" if run.study else "a study that has since been deleted"
    offered = count(inputs.pairs_available, "usable pair" if is_judge else "usable judged pair")
    sample = f"all {offered} of {study}"
    if len(inputs.pairs) < inputs.pairs_available:
        how = "with those that had several annotators taken first"
        how = "balanced over claims and conditions" if is_judge else how
        sample = f"a random {len(inputs.pairs):,} of the {offered} of {study}, {how}"
    kpis = listed([name.lower() for name in kpi_names(run).values()])
    chose = "chose one or called a tie" if inputs.ties else "chose one"
    if inputs.readers:
        yield (
            f"We {'ran' if is_judge else 'calibrated'} a panel of "
            f"{personas_in_words(inputs.readers)} on {sample}. Played by a model with no memory, "
            "each persona saw each pair in both orders, scored both texts from 0 to 100 and "
            f"{chose}, on {kpis}. It counts on a pair only if it gave a valid response in both "
            "orders."
        )
        return
    judged = "was to judge" if any(row["left_out"] for row in report["stalls"]) else "judged"
    yield (
        f"A language model {judged} {sample}. Told the study's questions and blind to the texts' "
        f"sources, it saw each pair in both orders with no memory and {chose}, on {kpis}. A pair "
        "counts only if it gave a valid response in both orders."
    )
    if inputs.guidance:
        yield f"It was also told: “{inputs.guidance}”"


def _standings(inputs: JudgeInputs, report: Report) -> Iterator[str]:
    if inputs.readers:
        yield (
            "A persona voted for a text only by choosing it in both orders, and the text with more "
            "votes won. Equal votes were a tie, counted as half a win for each."
        )
    else:
        yield (
            "A text won only if it was chosen in both orders. Any other pair was a tie, counted as "
            "half a win for each."
        )
    if report["model_leaderboard"]:
        yield (
            "We fitted Bradley-Terry strengths of the conditions to these verdicts, one a pair, "
            "with 95% intervals clustered by claim."
        )
    elif report["model_rankings"]:
        yield "We ranked each claim's texts by Bradley-Terry on these verdicts, one a pair."
    if report["rank_correlation"]:
        yield "We compared that order with the annotators' by Spearman's rank correlation."
    yield (
        "Position bias is the share of choices for the text shown first. Length bias is the share "
        f"of verdicts for the longer text, where one was at least {LENGTH_RATIO - 1:.0%} longer. "
        "Both have 95% intervals clustered by claim."
    )


def _calibration(inputs: JudgeInputs, report: Report) -> Iterator[str]:
    preferred = "with the higher mean score" if inputs.readers else "that the model preferred"
    yield (
        f"We compared the {inputs.judge} with the choices of "
        f"{count(report['n_annotators'], 'annotator')}, leaving out attention checks, repeats, "
        "practice pairs and excluded annotators. Agreement is the share of annotators who chose "
        f"the text {preferred}, averaged over pairs, with a tie on either side counting half. Its "
        "95% interval allows for pairs that share a text, and gives a verdict for these claims. A "
        f"verdict is said to hold across claims if there were at least {CLAIMS_TO_CLUSTER} and an "
        "interval clustered by claim gave the same."
    )
    yield f"The verdict follows cnstudy's own convention. {say.RULE}"
