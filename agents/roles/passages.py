"""Source passages, and the choice of those that fit in a prompt."""

from collections.abc import Sequence
from dataclasses import dataclass

# In characters. A writer needs a few facts; a checker should read all that it can.
WRITER_ROOM, CHECKER_ROOM = 4_000, 24_000


@dataclass(frozen=True)
class Passage:
    title: str
    text: str


def most_relevant(query: str, passages: Sequence[Passage], room: int) -> list[Passage]:
    """All of them if they fit, or else those most like `query`. They keep their order."""
    if sum(len(each.text) for each in passages) <= room:
        return list(passages)
    chosen = []
    for place in by_relevance(query, passages):
        if len(passages[place].text) <= room:
            chosen.append(place)
            room -= len(passages[place].text)
    return [passages[place] for place in sorted(chosen)]


def by_relevance(query: str, passages: Sequence[Passage]) -> list[int]:
    """Their places, from the one that is most like `query`."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    # Runs of letters need no stemmer, and work in scripts that have no spaces.
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    vectors = vectorizer.fit_transform([query, *(each.text for each in passages)])
    likeness = (vectors[1:] @ vectors[0].T).toarray().ravel()
    return sorted(range(len(passages)), key=lambda place: -likeness[place])
