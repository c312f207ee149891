"""The generator writes one reply to a claim."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from agents.roles.crew import Crew, Question, Stalled, scope_of
from agents.roles.lengths.drafts import Overlong
from agents.roles.materials import Brief
from agents.roles.prompts import bullets
from agents.roles.replies import TEXT, InvalidReply, object_of, wording
from analysis.words import plain_words


def fixed_fields(brief: Brief) -> dict[str, object]:
    return {
        "claim": brief.claim,
        "stance": brief.stance or "The claim is wrong.",
        "technique": brief.technique,
        "style": brief.style,
        "max_words": brief.max_words,
        "examples": bullets(brief.examples),
        "sources": bullets(brief.sources) if brief.sources else "",
    }


def fixed_part(crew: Crew, brief: Brief) -> str:
    own = crew.compose("generator", ("system", *_further_parts(brief)), fixed_fields(brief))
    return "\n\n".join([own, *crew.language_rule(brief.max_words)])


def _further_parts(brief: Brief) -> tuple[str, ...]:
    return ("sources",) if brief.sources else ()


def gist(text: str) -> str:
    """Texts that differ only in case and punctuation are the same reply."""
    return " ".join(plain_words(text)) or text


def after(earlier: Sequence[str], question: Question[str]) -> Question[str]:
    """Shows a writer its earlier texts. A small context leaves out the oldest."""

    def without(oldest: int) -> Question[str]:
        return replace(question, fields={**question.fields, "earlier": bullets(earlier[oldest:])})

    return replace(without(0), spare=len(earlier), without=without)


def write(
    crew: Crew,
    step: str,
    brief: Brief,
    guidance: str,
    earlier: Sequence[str] = (),
    taken: Collection[str] = (),
    on_overlong: Callable[[str], None] = lambda problem: None,
) -> str:
    """The model is shown `earlier`. A copy of an example, or of one in `taken`, is invalid."""

    def read(content: dict[str, Any]) -> str:
        text = wording(content["reply"])
        try:
            crew.within_limit(text, brief.max_words)
        except Overlong as problem:
            on_overlong(str(problem))
            raise
        if gist(text) in map(gist, [*taken, *brief.examples]):
            raise InvalidReply("It repeated an earlier reply word for word.")
        return text

    fields = fixed_fields(brief) | {"guidance": guidance}
    schema = object_of({"reply": TEXT})
    question = Question(
        "generator", fields, schema, brief.max_words, read, _further_parts(brief), in_language=True
    )
    text = crew.ask(after(earlier, question), step)
    if text is None:
        raise Stalled(scope_of(step, question.role), "The generator wrote no usable text.")
    return text
