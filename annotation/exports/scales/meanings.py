"""The codebook's entries for the columns that experiments and rating studies have or reword."""

from annotation.exports.scales.responses import COVARIATE
from annotation.models import Study
from annotation.models.scales.words import words_of

ID, TEXT, FLAG, COUNT, NUMBER = "id (text)", "text", "0 or 1", "whole number", "number"
TIME = "ISO 8601 time, UTC"

# By column, or by file and column.
Meanings = dict[str | tuple[str, str], tuple[str, str]]

_SHARED: Meanings = {
    "scale_min": (COUNT, "The scale's lowest point. Empty if nobody stated it"),
    "scale_max": (COUNT, "The scale's highest point. Empty if nobody stated it"),
    "aim": (TEXT, "lower or higher: the way that is good. Empty if nobody stated it"),
    "wording": (TEXT, "The text's wording"),
    "simulated": (FLAG, "A program gave the study's answers, and no person took part"),
    "last_answer_at": (TIME, "When they last saved a page"),
    "pages": (COUNT, "Pages given to them, with checks"),
    "median_seconds": (NUMBER, "Their median time on a page"),
    ("consent", "notices"): (
        TEXT,
        "The page's other sentences as shown, one a line. {count} stands for each person's own "
        "number. Empty if not recorded",
    ),
}
_OF_EXPERIMENT: Meanings = {
    "participant": (ID, "The participant's pseudonym in this study"),
    "measure": (ID, "What was asked of the claim"),
    "measure_name": (TEXT, "The measure's name"),
    "before": (NUMBER, "Their rating of the claim before any reply. Empty if there is none"),
    "after": (NUMBER, "Their rating afterwards. Empty if they dropped out or skipped the claim"),
    "excluded": (FLAG, "A researcher excluded them. Reports give effects with and without them"),
    "withdrawn": (
        FLAG,
        "They withdrew. Their answers are deleted, and one row keeps their condition",
    ),
    "seconds": (NUMBER, "The time that they took to read"),
    "submitted_at": (TIME, "When the rating afterwards was saved"),
    "same_share": (
        NUMBER,
        "The share of their first ratings that fell on their commonest point, the lowest aside",
    ),
    ("responses", "claim"): (ID, "The claim that they rated"),
    ("responses", "condition"): (TEXT, "The condition that chance gave them. control has no text"),
    ("responses", "text"): (ID, "The text that they were to read, by its id within the claim"),
    ("texts", "condition"): (TEXT, "Its group in the topic, which need not be its arm here"),
}
_OF_RATINGS: Meanings = {
    "rating": (NUMBER, "The point that they chose"),
    "seconds": (NUMBER, "Time on the whole text, the same in each of its rows"),
    "submitted_at": (TIME, "When the rating was saved"),
    "same_share": (NUMBER, "The share of their ratings that fell on their commonest point"),
    ("ratings", "text"): (ID, "The text that was rated, by its id within the claim"),
}


def scale_meanings(study: Study) -> Meanings:
    own = _OF_EXPERIMENT if study.is_experiment else _OF_RATINGS
    covariate = "number or text", "From the imported file. Effects are adjusted for it"
    meanings = _SHARED | own | {COVARIATE + name: covariate for name in study.covariates}
    meanings[people_file(study), "done"] = COUNT, "Pages answered or skipped"
    meanings[people_file(study), "skipped"] = COUNT, "Pages skipped as distressing"
    return meanings


def people_file(study: Study) -> str:
    return f"{words_of(study).person}s"
