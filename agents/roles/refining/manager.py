"""The manager rewrites a generator's guidance. The fixed part is out of its reach."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from agents.roles.crew import Question
from agents.roles.materials import Points, Quality, Rewrite, Score
from agents.roles.prompts import bullets, describe
from agents.roles.refining.human_feedback import HumanFeedback
from agents.roles.refining.mediator import PICKS
from agents.roles.replies import TEXT, InvalidReply, object_of, wording

GUIDANCE_WORDS = 150


def rewrite_question(
    *,
    target: Quality,
    fixed_part: str,
    guidance: str,
    text: str,
    scores: Mapping[str, Score],
    feedback: Mapping[str, Points] | None,
    rewrites: Sequence[Rewrite],
    faults: Sequence[str] = (),
    human_feedback: HumanFeedback | None = None,
) -> Question[str]:
    people = human_feedback or HumanFeedback()

    def read(content: dict[str, Any]) -> str:
        rewrite = wording(content["guidance"])
        # From a prompt, an annotator's words would spread beyond the reach of their withdrawal.
        if people.is_copied_in(rewrite, common=(fixed_part, guidance, text)):
            raise InvalidReply("It quoted an annotator's comment. Use your own words.")
        return rewrite

    fields = {
        "target": f'"{target.slug}". {describe(target)}',
        "fixed_part": fixed_part,
        "guidance": guidance,
        "text": text,
        "faults": bullets(faults),
    }
    further = [part for part, given in (("gate", faults), ("people", people)) if given]
    schema = object_of({"guidance": TEXT})
    question = Question(
        "manager", fields, schema, GUIDANCE_WORDS, read, after_user=further, held_to_length=True
    )
    lesser_picks = PICKS - 1 if feedback else 0

    def without(pieces: int) -> Question[str]:
        """The oldest rewrites go first, then the mediator's last picks, and people's words last."""
        beyond = max(0, pieces - len(rewrites))
        picks = max(1, PICKS - beyond)
        shown = {
            "rewrites": bullets(map(_remembered, rewrites[pieces:])),
            "feedback": "\n\n".join(
                _kpi_feedback(slug, score, feedback[slug] if feedback else None, picks)
                for slug, score in scores.items()
            ),
            **people.without(max(0, beyond - lesser_picks)).fields(),
        }
        return replace(question, fields=fields | shown)

    spare = len(rewrites) + lesser_picks + max(0, people.longest_list - 1)
    return replace(without(0), spare=spare, without=without)


def _remembered(past: Rewrite) -> str:
    failed = ", but failed a check" if past.blocked else ""
    return f"(scored {past.mean:.1f}{failed}) {past.guidance}"


def _kpi_feedback(slug: str, score: Score, points: Points | None, picks: int) -> str:
    spread = "" if score.sd is None else f", SD {score.sd:.1f}"
    heading = f'"{slug}": mean {score.mean:.1f}{spread}'
    if points is None:
        return heading
    return f"{heading}\nGood:\n{bullets(points.good[:picks])}\nBad:\n{bullets(points.bad[:picks])}"
