"""What researchers and public data sets call the columns that several imports share."""

CLAIM = (
    "claim, myth, hate speech, hs, narrative, misinformation, disinformation, rumour, rumor, "
    "statement, prompt, tweet, post, comment, message"
)
TEXT = (
    "reply, replies, counter narrative, counternarrative, counter speech, counterspeech, cn, "
    "response, rebuttal, debunk, answer, output, generation, generated text, text"
)
THEME = "theme, target, category, topic"
KPI = "kpi, criterion, criteria, dimension, aspect, metric, measure"
AUTHOR = "screen name, username, user name, author, account, user, from, posted by, poster, sender"


def of_sides(words: str) -> dict[str, str]:
    """For "reply": "reply a" and "reply 1" on the left, "reply b" and "reply 2" on the right."""
    marks = {"left": ("a", "1", "left", "first"), "right": ("b", "2", "right", "second")}
    return {
        side: ", ".join(f"{word} {mark}" for word in words.split(", ") for mark in marks[side])
        for side in marks
    }


PAIR = {f"{side}_condition": hint for side, hint in of_sides("model, system, condition").items()}
PAIR |= of_sides("id")
PAIR |= {f"{side}_text": hint for side, hint in of_sides(f"{TEXT}, option, model, system").items()}
