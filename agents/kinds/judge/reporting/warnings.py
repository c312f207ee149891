"""What limits a judge's figures, and what they leave out."""

from collections.abc import Iterator

from agents.kinds.judge.inputs import JUDGE_KIND
from agents.kinds.judge.reporting.tables import Judged
from agents.kinds.judge.reporting.validity import has_edited_prompt, is_simulated
from agents.kinds.judge.sampling import asked_pairs
from agents.kinds.judge.stalling import pairs_in, readers_in
from agents.models import Run
from analysis.document import Caution
from analysis.evaluation.calibration.terms import CLAIMS_TO_CLUSTER
from analysis.phrases import count, listed
from annotation.models import CounterNarrative, Pair, Study

SIMULATED_WARNING = (
    "Simulated judgments: no person made the choices in this study. The verdicts show how "
    "calibration works, and say nothing about whether the {} judges as people do."
)


def warnings_of(judged: Judged, changes: list[str]) -> list[str]:
    return [*_validity(judged, changes), *_study_since(judged), *_left_out(judged), *_reach(judged)]


def _validity(judged: Judged, changes: list[str]) -> Iterator[str]:
    run = judged.run
    again = "Have it judge again." if run.kind == JUDGE_KIND else "Calibrate again."
    if is_simulated(run):
        yield SIMULATED_WARNING.format(judged.given.judge)
    if run.model_changes:
        yield Caution(f"The model changed midway, so the verdicts hold for none. {again}")
    if judged.given.readers and has_edited_prompt(run):
        yield Caution("The judge's prompt was edited, so the verdicts hold for no evaluator.")
    if changes:
        yield Caution(f"Out of date: since this run, {listed(changes)}. {again}")
    if run.study and run.study.status in (Study.Status.OPEN, Study.Status.PAUSED):
        yield Caution("The study has not closed, so these figures will move as more people judge.")


def _study_since(judged: Judged) -> Iterator[str]:
    """A calibration's study had opened, which fixes its pairs and wording."""
    run, inputs = judged.run, judged.given
    if run.kind != JUDGE_KIND:
        return
    if run.study is None:
        yield "The study has been deleted. The model's figures describe its pairs as they were."
        return
    asked = asked_pairs(run.study)
    rejected = CounterNarrative.Status.REJECTED
    barred = {pk for pk, text in judged.texts_now.items() if text.status == rejected}
    if gone := sum(p.ids not in asked or bool(barred & {*p.ids}) for p in inputs.pairs):
        yield Caution(
            f"The study has changed: {gone:,} of the model's {count(len(inputs.pairs), 'pair')} "
            "are no longer in it, or hold a text that has been rejected. The model's figures "
            "still count them. Have it judge again for today's pairs."
        )
    elif (added := len(asked) - inputs.pairs_available - inputs.pairs_unusable) > 0:
        yield f"The study has gained {count(added, 'pair')} since the model judged."
    if judged.reworded:
        yield Caution(
            f"A claim or text has been reworded in {count(len(judged.reworded), 'pair')}. The "
            "model's figures are for the earlier wording, and its agreement with people leaves "
            "them out. Have it judge again."
        )
    if run.study.ties != inputs.ties:
        yield (
            f"The model was {'' if inputs.ties else 'not '}allowed ties, unlike the study's "
            "annotators now."
        )


def _left_out(judged: Judged) -> Iterator[str]:
    run, inputs = judged.run, judged.given
    is_judge = run.kind == JUDGE_KIND
    if unusable := inputs.pairs_unusable:
        pairs = count(unusable, "pair" if is_judge else "judged pair")
        gone = "rejected" if is_judge else "withdrawn"
        yield f"Left out of the sample: {pairs} with a text that has no wording or was {gone}."
    unanswered = run.pair_ratings.filter(left_chosen=None, tied=False).order_by()
    if missing := unanswered.values("pair", "persona", "swapped").distinct().count():
        yield (
            f"{count(missing, 'judgment')} by the {inputs.judge} had no valid reply. "
            f"{'A persona' if inputs.readers else 'It'} counts on a pair only where it answered "
            "in both orders."
        )
    if (heard := len(readers_in(run, inputs))) < len(inputs.readers):
        yield Caution(
            f"The figures speak for {heard:,} of the panel's "
            f"{count(len(inputs.readers), 'persona')}, since the rest got no valid reply."
        )
    if judged.n_unanswered and (is_judge or run.stalls.exists()):
        yield Caution(
            f"There is no verdict on {judged.n_unanswered:,} of the "
            f"{count(len(inputs.pairs), 'pair')}, for want of a valid reply. If the model refuses "
            "one kind of text, its figures are biased. See its calls."
        )
    lost = len(pairs_in(run, inputs)) - judged.n_compared
    if lost and not is_judge and run.study and run.status == Run.Status.DONE:
        yield (
            f"Left out of the agreement: {count(lost, 'sampled pair')} whose annotators have since "
            "withdrawn or been excluded, or that no persona judged in both orders."
        )


def _reach(judged: Judged) -> Iterator[str]:
    kinds = set(judged.choices["pair_type"])
    if kinds & {Pair.Type.HIGH, Pair.Type.LOW}:
        yield Caution(
            "Validation pairs are made to differ much or little, so agreement on them need not "
            f"hold for other pairs.{' Read it by score gap.' * bool(judged.given.readers)}"
        )
    if Pair.Type.ADAPTIVE in kinds:
        yield "Adaptive pairs tend to be close, which lowers everyone's agreement."
    if 0 < (claims := judged.pairs["claim"].nunique()) < CLAIMS_TO_CLUSTER:
        yield (
            f"The pairs come from {count(claims, 'claim')}, so the intervals do not show how the "
            "panel would do on others."
            if judged.run.kind != JUDGE_KIND
            else f"People judged pairs of {count(claims, 'claim')}, so the intervals of the "
            f"{judged.given.judge}'s agreement with them say nothing of other claims."
        )
