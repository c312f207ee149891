"""Judgments that a topic already holds, under other annotators' names."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

from annotation.imports.judgments.answers import TIE
from annotation.imports.judgments.choices import Choice
from annotation.models import Judgment, Participant, Topic
from annotation.tables.table import quoted, some

STORED = (
    "assignment__participant",
    "assignment__pair__claim__key",
    "assignment__left__key",
    "assignment__right__key",
    "kpi__slug",
    "chosen__key",
    "submitted_at",
)


def warn_of_copies(choices: Sequence[Choice], topic: Topic) -> list[str]:
    """A copy has all of someone's choices and no others, or many of them at the same times."""
    stored = Judgment.objects.filter(assignment__participant__study__topic=topic)
    if not stored.exists():
        return []
    from analysis.reliability.copies import FEWEST_REPEATED, same_person

    # A sum of hashes stands for a set of choices, in any order.
    theirs: dict[str, int] = defaultdict(int)
    timed = {}
    for (annotator, claim, left, right, *_), kpi, answer, _, at in choices:
        theirs[annotator] += hash((claim, left, right, kpi, answer))
        if at:
            timed[hash((claim, left, right, kpi, at))] = annotator, answer
    # Two people who tie on everything are alike without being one.
    sizes = Counter(choice.showing.annotator for choice in choices if choice.chosen)
    ours: dict[int, int] = defaultdict(int)
    meetings: dict[tuple[str, int], list[tuple[datetime, bool]]] = defaultdict(list)
    for person, *question, text, at in stored.values_list(*STORED).iterator(10_000):
        answer = text or TIE
        ours[person] += hash((*question, answer))
        if at and (met := timed.get(hash((*question, at)))):
            meetings[met[0], person].append((at, met[1] == answer))
    by_choices = {total: person for person, total in ours.items()}
    copies = {
        name: by_choices[total]
        for name, total in theirs.items()
        if total in by_choices and sizes[name] >= FEWEST_REPEATED
    }
    copies |= {name: person for (name, person), own in meetings.items() if same_person(own)}
    people = Participant.objects.select_related("study").in_bulk(copies.values())
    renamed = defaultdict(list)
    for name, person in copies.items():
        # The library knows a copy under the same name, and counts it once.
        if name != people[person].pseudonym:
            renamed[people[person].study.name].append(name)
    return [
        f"The judgments of {some(names)} repeat those in the study {quoted(study)}, under other "
        "names. If they are the same people, keep one of the two studies. The results library "
        "counts them twice, unless it knows them by their times."
        for study, names in renamed.items()
    ]
