"""What people made of a generator's texts, as its manager is told it.

Comments are quoted as data, each in a numbered tag by which it can be erased from a stored call.
"""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import mode

from agents.roles.prompts import bullets
from analysis.words import IDEOGRAPHS, plain_words, ratio_in

ERASED = "[Erased: the annotator withdrew.]"
COMMENT_TAG = re.compile(r'<comment number="(\d{1,9})">([^<]*)</comment>')
# So many words in a row are a copy. A shorter comment counts whole, down to the second number.
COPIED_RUN, SHORTEST_COPY = 6, 4


@dataclass(frozen=True)
class Comment:
    number: int
    words: str
    # The pair as it was shown, since a comment may speak of "A" and "B".
    reply_a: str
    reply_b: str


@dataclass(frozen=True)
class Loss:
    """A pair in which more annotators chose against the text that the agents favoured than for."""

    loser: str
    winner: str
    against: int
    judged: int
    ties: int = 0

    @property
    def tally(self) -> str:
        tied = f", and {self.ties} had no preference" if self.ties else ""
        return f"{self.against} of {self.judged} chose the second{tied}"


@dataclass(frozen=True)
class FlaggedText:
    text: str
    times: int


@dataclass(frozen=True)
class HumanFeedback:
    losses: Sequence[Loss] = ()
    flags: Sequence[FlaggedText] = ()
    comments: Sequence[Comment] = ()

    def __bool__(self) -> bool:
        return bool(self.losses or self.flags or self.comments)

    @property
    def longest_list(self) -> int:
        return max(len(self.losses), len(self.flags), len(self.comments))

    def without(self, entries: int) -> "HumanFeedback":
        """Its longest list loses so many from its end, and no other is left longer."""
        most = self.longest_list - entries
        return HumanFeedback(self.losses[:most], self.flags[:most], self.comments[:most])

    def fields(self) -> dict[str, str]:
        return {
            "losses": bullets(
                f"{_quoted(each.loser)} lost to {_quoted(each.winner)} ({each.tally})"
                for each in self.losses
            ),
            "flags": bullets(f"{_quoted(each.text)} (flags: {each.times})" for each in self.flags),
            "comments": bullets(map(_tagged, self.comments)),
        }

    def is_copied_in(self, text: str, common: Iterable[str] = ()) -> bool:
        """Words that a comment itself took from the replies, or from `common`, are no copy."""
        shown = [reply for each in self.comments for reply in (each.reply_a, each.reply_b)]
        return copies(text, [each.words for each in self.comments], [*shown, *common])


def copies(text: str, comments: Iterable[str], common: Iterable[str] = ()) -> bool:
    written, known = _spaced(text), " | ".join(map(_spaced, common))
    for comment in comments:
        words = plain_words(comment)
        size = mode(map(_to_a_word, words or [""]))
        length = max(min(len(words), COPIED_RUN * size), SHORTEST_COPY * size)
        runs = (" ".join(words[at : at + length]) for at in range(len(words) - length + 1))
        if any(f" {run} " in written and f" {run} " not in known for run in runs):
            return True
    return False


def _to_a_word(piece: str) -> int:
    """How many like it make a word. An ideograph counts as one, which errs towards privacy."""
    return 1 if re.match(f"[{IDEOGRAPHS}]", piece) else ratio_in(piece) or 1


def erase_comments(prompt: str, keep: Collection[int]) -> tuple[str, list[str]]:
    """The prompt with only the comments of these numbers, and the words of those taken out."""
    erased = []

    def kept(tag: re.Match[str]) -> str:
        if int(tag[1]) in keep:
            return tag[0]
        # A model's own text may look like a tag.
        with suppress(ValueError, LookupError, TypeError):
            erased.append(str(json.loads(tag[2])["comment"]))
        return ERASED

    return COMMENT_TAG.sub(kept, prompt), erased


def _tagged(comment: Comment) -> str:
    content = {"A": comment.reply_a, "B": comment.reply_b, "comment": comment.words}
    return f'<comment number="{comment.number}">{_quoted(content)}</comment>'


def _quoted(content: object) -> str:
    """On one line, and unable to close a string or a tag."""
    return json.dumps(content, ensure_ascii=False).replace("<", r"\u003c")


def _spaced(text: str) -> str:
    return f" {' '.join(plain_words(text))} "
