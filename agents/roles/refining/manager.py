"""The manager rewrites a generator's guidance. The fixed part is out of its reach."""

from collections.abc import Mapping, Sequence
from typing import Any

from agents.roles.crew import Question
from agents.roles.materials import Points, Quality, Rewrite, Score
from agents.roles.prompts import bullets, describe
from agents.roles.refining.human_feedback import HumanFeedback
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
        "rewrites": bullets(map(_remembered, rewrites)),
        "faults": bullets(faults),
        **people.fields(),
        "feedback": "\n\n".join(
            _kpi_feedback(slug, score, feedback[slug] if feedback else None)
            for slug, score in scores.items()
        ),
    }
    further = [part for part, given in (("gate", faults), ("people", people)) if given]
    schema = object_of({"guidance": TEXT})
    return Question("manager", fields, schema, GUIDANCE_WORDS, read, after_user=further)


def _remembered(past: Rewrite) -> str:
    failed = ", but failed a check" if past.blocked else ""
    return f"(scored {past.mean:.1f}{failed}) {past.guidance}"


def _kpi_feedback(slug: str, score: Score, points: Points | None) -> str:
    spread = "" if score.sd is None else f", SD {score.sd:.1f}"
    heading = f'"{slug}": mean {score.mean:.1f}{spread}'
    if points is None:
        return heading
    return f"{heading}\nGood:\n{bullets(points.good)}\nBad:\n{bullets(points.bad)}"
