"""What agents need that a topic made from a spreadsheet lacks.

It is added on request and not with the topic: a later file's own techniques must not be taken for
these.
"""

from collections.abc import Collection

from django.conf import settings
from django.db import transaction
from django.utils.text import slugify

from agents.material.topic_loading import PanelEntry
from agents.models import ModelProfile
from annotation.errors import validate
from annotation.models import Topic
from annotation.topic_files.document import Document
from annotation.topic_files.schema import shared_rhetoric

RHETORIC, PANEL, MODEL = "rhetoric", "panel", "model"


def lacking(topic: Topic) -> list[str]:
    has = {
        RHETORIC: topic.techniques.exists() and topic.styles.exists(),
        PANEL: topic.panels.filter(personas__isnull=False).exists(),
        MODEL: ModelProfile.objects.exists(),
    }
    return [part for part, present in has.items() if not present]


@transaction.atomic
def add_starters(topic: Topic, parts: Collection[str]) -> list[str]:
    """Add those of `parts` that are lacking, and name what was added."""
    topic = Topic.objects.select_for_update(no_key=True).get(pk=topic.pk)
    adders = {RHETORIC: _add_rhetoric, PANEL: _add_panel, MODEL: _add_rehearsal_model}
    return [adders[part](topic) for part in lacking(topic) if part in parts]


def _add_rhetoric(topic: Topic) -> str:
    """A list that the topic has stays as it is. Ids are words, so no file's numbers mean these."""
    rhetoric, added = shared_rhetoric(), []
    for factor in ("technique", "style"):
        rows = getattr(topic, f"{factor}s")
        if rows.exists():
            continue
        by_id = {
            entry.id: rows.create(
                key=slugify(entry.name), name=entry.name, definition=entry.definition
            )
            for entry in getattr(rhetoric, f"{factor}s")
        }
        for slug, winner in rhetoric.winning_combinations.items():
            default = {f"default_{factor}": by_id[getattr(winner, factor)]}
            topic.kpis.filter(slug=slug).update(**default)
        added.append(f"{len(by_id)} {factor}s")
    return ", ".join(added)


def _add_panel(topic: Topic) -> str:
    path = settings.SHIPPED_FIXTURES_DIR / "starter-panel.yaml"
    entry = Document(path.read_bytes(), path.name).validate(PanelEntry)
    panel, _ = topic.panels.update_or_create(name=entry.name, defaults={"audience": entry.audience})
    for persona in entry.personas:
        panel.personas.create(**persona.model_dump())
    return f"a panel of {len(entry.personas)} invented personas"


def _add_rehearsal_model(topic: Topic) -> str:
    profile = ModelProfile(name="rehearsal", provider="rehearsal")
    validate(profile)
    profile.save()
    return "the rehearsal model"
