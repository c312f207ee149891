"""An overlong draft goes back to its writer. cnstudy never cuts a text itself."""

from agents.roles.replies import InvalidReply
from analysis.phrases import count
from analysis.words import over_limit, ratio_in

# Models count badly, so they are asked for these shares of the limit: at first, and after that.
FIRST_AIM, LATER_AIM = 0.7, 0.5
# Each overlong draft earns one, up to so many.
FURTHER_ATTEMPTS = 5
# Up to these limits, one sentence can do the text's job. Small models heed that more than a count.
SENTENCE_WORDS, SENTENCE_CHARACTERS = 50, 300
# A draft that keeps this share of its length has only been copied.
SHORTER = 0.95
# How the problem of every such draft begins, by which reports count them.
OVERLONG = "It had "


class Overlong(InvalidReply):
    def __init__(self, draft: str, excess: str, limit: int, unit: str, short: bool) -> None:
        super().__init__(f"{OVERLONG}{excess}.")
        self.draft, self._limit, self._unit = draft, limit, unit
        self.a_sentence_will_do = short

    @classmethod
    def in_words(cls, draft: str, max_words: int) -> "Overlong":
        excess, short = over_limit(draft, max_words), max_words <= SENTENCE_WORDS
        if ratio := ratio_in(draft):
            return cls(draft, excess, ratio * max_words, "character", short)
        return cls(draft, excess, max_words, "word", short)

    @classmethod
    def in_characters(cls, draft: str, limit: int) -> "Overlong":
        excess = f"{len(draft)} characters, and the limit is {limit}"
        return cls(draft, excess, limit, "character", limit <= SENTENCE_CHARACTERS)

    def aim(self, again: bool) -> str:
        """Such as "24 words"."""
        return count(max(1, int(self._limit * (LATER_AIM if again else FIRST_AIM))), self._unit)

    def is_shorter_than(self, before: str) -> bool:
        return len(self.draft) < SHORTER * len(before)
