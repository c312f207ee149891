"""What a study's annotators would not read in their own language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from analysis.phrases import count, listed
from annotation.judging.phrases import keys_from
from annotation.languages.leftovers import is_left_in_english, is_mostly_latin
from annotation.languages.phrasebook import Source
from annotation.languages.shipped import default_key
from annotation.languages.tags import is_english, name_of
from annotation.models import Claim, CounterNarrative, Study

MODEL_TRANSLATED = (
    "The {language} phrases that come with cnstudy are model-translated. "
    "Ask a native speaker to read them."
)
WRITTEN = {
    "consent_text": "the consent",
    "instructions": "the instructions",
    "background_questions": "the background questions",
    "debrief": "the debrief",
}


@dataclass(frozen=True)
class Leftover:
    """Something that would appear in English."""

    name: str
    # Where a draft's is changed: phrases, topic, scales, claims, texts, or a field of the study.
    place: str
    samples: Sequence[str] = ()


def left_in_english(
    study: Study, claims: Sequence[Claim], texts: Sequence[CounterNarrative]
) -> list[Leftover]:
    if is_english(study.shown_language):
        return []
    return [
        *_phrases(study),
        *_own_wording(study),
        *_fixed_at_opening(study),
        *_material(study, claims, texts),
    ]


def language_warnings(
    study: Study, claims: Sequence[Claim], leftovers: Sequence[Leftover]
) -> dict[str, str]:
    found, language = {}, name_of(study.shown_language)
    if not study.shown_language and not is_mostly_latin(" ".join(claim.text for claim in claims)):
        found["no_language"] = (
            "The claims are not in English, but the study has no language, so its consent, "
            "buttons and notices would be. Set its language."
        )
    if leftovers:
        found["english"] = (
            f"The study is in {language}, but these would appear in English: "
            f"{listed([leftover.name for leftover in leftovers])}."
        )
        if study.opened_at and any(_fixed_at_opening(study)):
            fixed, given = "the questions and the attention check", "judgments"
            if study.uses_scales:
                fixed, given = "the scales", "answers"
            found["english"] += (
                f" Opening fixed {fixed}. To change those, take the study back to draft, or copy "
                f"it if it has {given}."
            )
    if aside := set_aside_warning(study):
        found["set_aside"] = aside
    if keys_from(Source.SHIPPED, study):
        found["model_translated"] = MODEL_TRANSLATED.format(language=language)
    return found


def set_aside_warning(study: Study) -> str:
    if study.own_phrases or not study.phrases:
        return ""
    return (
        f"The study has {count(len(study.phrases), 'phrase')} of its own in "
        f"{name_of(study.phrases_language)}. None is shown while its language is "
        f"{name_of(study.shown_language)}."
    )


def _phrases(study: Study) -> Iterator[Leftover]:
    keys = keys_from(Source.ENGLISH, study)
    if others := [key for key in keys if not key.startswith("default.")]:
        forms = study.phrasebook.forms
        wordings = [
            next(found.wording for found in forms(key).values() if found.source is Source.ENGLISH)
            for key in others
        ]
        yield Leftover(f"{count(len(others), 'phrase')} of the pages", "phrases", wordings)
    if any(key.startswith("default.consent") for key in keys):
        yield Leftover("the default consent", "phrases")


def _own_wording(study: Study) -> Iterator[Leftover]:
    for field, name in WRITTEN.items():
        if lines := _english_lines(study, getattr(study, field)):
            yield Leftover(name, field, lines)


def _fixed_at_opening(study: Study) -> Iterator[Leftover]:
    """By the wording that is shown, which a later language or phrase does not reach."""
    if study.uses_scales:
        yield from _scales(study)
        return
    if study.check_pairs:
        if default_key(study.shown_check):
            yield Leftover("the attention check", "phrases")
        elif lines := _english_lines(study, study.shown_check):
            yield Leftover("the attention check", "check_text", lines)
    for question in study.asked_questions():
        is_default = default_key(question.wording)
        if is_default or _english_lines(study, question.wording):
            yield Leftover(f"the question “{question}”", "phrases" if is_default else "topic")


def _scales(study: Study) -> Iterator[Leftover]:
    for scale in study.asked_scales():
        texts = [scale.wording or scale.name, *scale.labels]
        if own := [line for text in texts for line in _english_lines(study, text)]:
            yield Leftover(f"the scale “{scale}”", "scales", own)
        elif defaults := [text for text in texts if default_key(text)]:
            yield Leftover(f"the scale “{scale}”", "phrases", defaults)


def _english_lines(study: Study, text: str) -> list[str]:
    """Line by line, since a text may be half translated. A default is a phrase."""
    lines = [] if default_key(text) else text.splitlines()
    return [line for line in lines if is_left_in_english(line, study.shown_language)]


def _material(
    study: Study, claims: Sequence[Claim], texts: Sequence[CounterNarrative]
) -> Iterator[Leftover]:
    kinds = [
        ("claim", "claims", [claim.text for claim in claims]),
        ("correction", "claims", [claim.correction for claim in claims]),
        ("text", "texts", [text.text for text in texts]),
    ]
    language = study.shown_language
    for noun, place, wordings in kinds:
        if left := [wording for wording in wordings if is_left_in_english(wording, language)]:
            yield Leftover(count(len(left), noun), place, left)
