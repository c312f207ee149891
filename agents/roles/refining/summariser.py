"""The summariser folds an evaluator's memory into its running summary."""

from agents.roles.crew import Question
from agents.roles.materials import Memory
from agents.roles.refining.evaluator import remembering
from agents.roles.replies import TEXT, object_of, wording

SUMMARY_WORDS = 250


def summary_question(claim: str, memory: Memory) -> Question[str]:
    question = Question(
        "summariser",
        {"claim": claim},
        object_of({"summary": TEXT}),
        SUMMARY_WORDS,
        lambda content: wording(content["summary"]),
        held_to_length=True,
    )
    return remembering(memory, question)
