"""The manager rewrites a generator's guidance. The fixed part is out of its reach."""

from collections.abc import Mapping, Sequence

from agents.roles.crew import Question
from agents.roles.materials import Points, Quality, Rewrite, Score
from agents.roles.prompts import bullets, describe
from agents.roles.replies import TEXT, object_of, wording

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
) -> Question[str]:
    fields = {
        "target": f'"{target.slug}". {describe(target)}',
        "fixed_part": fixed_part,
        "guidance": guidance,
        "text": text,
        "rewrites": bullets(f"(scored {past.mean:.1f}) {past.guidance}" for past in rewrites),
        "feedback": "\n\n".join(
            _kpi_feedback(slug, score, feedback[slug] if feedback else None)
            for slug, score in scores.items()
        ),
    }
    return Question(
        "manager",
        fields,
        object_of({"guidance": TEXT}),
        GUIDANCE_WORDS,
        lambda content: wording(content["guidance"]),
    )


def _kpi_feedback(slug: str, score: Score, points: Points | None) -> str:
    spread = "" if score.sd is None else f", SD {score.sd:.1f}"
    heading = f'"{slug}": mean {score.mean:.1f}{spread}'
    if points is None:
        return heading
    return f"{heading}\nGood:\n{bullets(points.good)}\nBad:\n{bullets(points.bad)}"
