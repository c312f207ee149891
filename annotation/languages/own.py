"""Checking the phrases that a researcher writes for a study."""

from collections.abc import Mapping

from analysis.phrases import listed
from annotation.errors import InputError
from annotation.languages.shipped import BLANK, ENGLISH, Phrase, catalog, english
from annotation.languages.tags import name_of, plural_examples, plural_forms
from annotation.tables.table import quoted
from annotation.tables.text import UNSTORABLE, tidy

LONGEST = 1_000
LONGEST_CONSENT = 10_000
# As for any KPI's question.
LONGEST_QUESTION = 300


def longest(key: str) -> int:
    if key.startswith("default.consent"):
        return LONGEST_CONSENT
    return LONGEST_QUESTION if key.startswith("default.") and key != "default.check" else LONGEST


def blanks_of(key: str) -> list[str]:
    phrase = english(key)
    wordings = [phrase] if isinstance(phrase, str) else phrase.values()
    return list(dict.fromkeys(BLANK.findall(" ".join(wordings))))


def fault_of(wording: str, key: str, language: str, form: str = "") -> str:
    """What is wrong with one wording, in words, or nothing. `form` is its plural form."""
    if len(wording) > longest(key):
        return f"It has {len(wording):,} characters, and may have up to {longest(key):,}."
    if UNSTORABLE.search(wording):
        return "It holds a character that cannot be stored. Type it again."
    if not any(character.isalnum() for character in wording):
        return "It has no words. Leave it empty to use the standard wording."
    blanks, used = blanks_of(key), BLANK.findall(wording)
    if unknown := [name for name in dict.fromkeys(used) if name not in blanks]:
        way_out = f"Use {_braced(blanks)}, untranslated." if blanks else "This phrase has none."
        return f"There is no such blank as {_braced(unknown)}. {way_out}"
    is_one_number = len(plural_examples(language).get(form, ())) == 1
    needed = [name for name in blanks if not (name == "count" and is_one_number)]
    if missing := [name for name in needed if name not in used]:
        return f"It lacks {_braced(missing)}, which cnstudy fills in. Put it in, with its braces."
    return ""


def checked(given: object, language: str) -> dict[str, Phrase]:
    """Tidied, and without those that are empty. It names every fault at once."""
    if not isinstance(given, Mapping):
        raise InputError('Give the phrases by their keys, as in {"pair.save": "Next"}.')
    phrases: dict[str, Phrase] = {}
    faults = []
    for key, phrase in given.items():
        try:
            if phrase := _checked(key, phrase, language):
                phrases[key] = phrase
        except InputError as error:
            faults.append(f"The phrase {quoted(str(key))}: {error}")
    if faults:
        raise InputError("\n".join(faults))
    return phrases


def _checked(key: str, phrase: object, language: str) -> Phrase:
    if key not in catalog(ENGLISH):
        raise InputError("There is none such. The study's page Phrases gives each one's key.")
    if isinstance(english(key), str):
        return _wording(phrase, key, language)
    forms = plural_forms(language)
    if phrase is None or isinstance(phrase, str):
        phrase = dict.fromkeys(plural_examples(language), phrase)
    if not isinstance(phrase, Mapping) or not set(phrase) <= set(forms):
        raise InputError(f"Give it by the plural forms of {name_of(language)}: {listed(forms)}.")
    wordings = {form: _wording(phrase.get(form), key, language, form) for form in forms}
    return {form: wording for form, wording in wordings.items() if wording}


def _wording(given: object, key: str, language: str, form: str = "") -> str:
    if given is not None and not isinstance(given, str):
        raise InputError("Give it as text.")
    wording = tidy(given or "")
    if not key.startswith("default.consent"):
        wording = wording.replace("\n", " ")
    if wording and (fault := fault_of(wording, key, language, form)):
        raise InputError(f"{fault} This is its form “{form}”." if form else fault)
    return wording


def _braced(names: list[str]) -> str:
    return listed([f"{{{name}}}" for name in names])
