"""What researchers' pages and messages call a study's people and their work."""

from dataclasses import dataclass

from annotation.models.studies import Study


@dataclass(frozen=True)
class Words:
    """Each is singular, and takes an s."""

    person: str
    # One step of a queue.
    page: str
    # What a report rests on.
    answer: str


def words_of(study: Study) -> Words:
    if study.is_experiment:
        return Words("participant", "page", "response")
    if study.is_rating_study:
        return Words("annotator", "page", "rating")
    return Words("annotator", "pair", "judgment")
