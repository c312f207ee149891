"""The summariser folds an evaluator's memory into its running summary."""

from agents.roles.crew import Question
from agents.roles.materials import Memory
from agents.roles.refining.evaluator import recall
from agents.roles.replies import TEXT, object_of, wording

SUMMARY_WORDS = 250


def summary_question(claim: str, memory: Memory) -> Question[str]:
    return Question(
        "summariser",
        {"claim": claim, "memory": recall(memory)},
        object_of({"summary": TEXT}),
        SUMMARY_WORDS,
        lambda content: wording(content["summary"]),
    )
