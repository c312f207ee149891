"""What the imports share that make a closed study of a file of answers."""

from collections.abc import Callable

from annotation.errors import InputError
from annotation.exports.answers import answers_name
from annotation.imports.catalog import Catalog
from annotation.models import Study, Topic
from annotation.naming import first_unused
from annotation.tables.table import some


def topic_for(study_slug: str, name: str, topic_slug: str | None) -> Topic:
    """The one that is named, or else an unsaved one for this study alone."""
    if not topic_slug:
        slug = first_unused(study_slug, set(Topic.objects.values_list("slug", flat=True)))
        return Topic(slug=slug, name=name + slug.removeprefix(study_slug))
    topic = Topic.objects.filter(slug=topic_slug).first()
    if topic is None:
        raise InputError(
            f"There is no topic {topic_slug!r}. Name none, and the study gets a new one."
        )
    return topic


def warn_of_study(study: Study, catalog: Catalog) -> list[str]:
    warnings = []
    if not catalog.plan.is_new:
        warnings += _topic_changes(catalog)
    elif (own := study.topic.slug) != study.slug:
        warnings.append(f"The topic {study.slug!r} was left alone. The study's topic is {own!r}.")
    if study.rehearsal:
        warnings.append("The study is labelled as a rehearsal: some of its texts are placeholders.")
    return warnings


def confirm_same(
    study: Study, answers: str, topic_slug: str | None, difference: Callable[[], str]
) -> None:
    """Raise unless the study already holds just what the file says. `difference` reads the file."""
    taken = f"The study {study.slug!r} already exists"
    advice = "Import under another short name."
    if study.kind != Study.Kind.IMPORTED:
        raise InputError(f"{taken}, and was not imported. {advice}")
    if topic_slug not in (None, study.topic.slug):
        raise InputError(f"{taken}, in the topic {study.topic.slug!r}. {advice}")
    if answers != answers_name(study):
        raise InputError(f"{taken}, and holds {answers_name(study)}. {advice}")
    try:
        found = difference()
    except InputError as error:
        raise InputError(f"{taken}, and the file does not match it.\n{error}") from error
    if found:
        raise InputError(f"{taken}, with other content: {found}. {advice}")


def what_file_adds(study: Study, catalog: Catalog, rehearsal: bool, simulated: bool) -> str:
    """To a study that has the same answers."""
    if catalog.changed:
        return "the file says more about its claims or texts, which a texts import can add"
    if rehearsal and not study.rehearsal:
        return "the file is labelled as a rehearsal"
    if simulated and not study.simulated:
        return "the file is labelled as simulated"
    return ""


def _topic_changes(catalog: Catalog) -> list[str]:
    changes = {
        "Added to the topic's claims": [claim.key for claim in catalog.new_claims],
        "Added to the topic's texts": [text.key for text in catalog.new_texts],
        "The file filled gaps in these texts": [text.key for text in catalog.filled_texts.values()],
    }
    return [f"{lead}: {some(keys)}." for lead, keys in changes.items() if keys]
