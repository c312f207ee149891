"""Import a table of personas as a panel."""

from dataclasses import dataclass

from django.db import transaction

from agents.material.handles import mask_handles, mask_post, refuse_handle
from agents.material.sampling import require_no_leak
from agents.models import Panel, Persona
from annotation.errors import InputError, validate
from annotation.models import Topic
from annotation.tables import cells
from annotation.tables.ids import unify_ids
from annotation.tables.reading import read_table
from annotation.tables.table import CellError, Layout, Row

POSTS = ("own_posts", "contrasting_posts", "held_out_posts")
# `invented` has no default: a persona of a real person must not pass as invented by omission.
LAYOUT = Layout(required=("pseudonym", "summary", "invented"), optional=(*POSTS, "held_out"))
PSEUDONYM_LENGTH = 100


@dataclass(frozen=True)
class PersonaImport:
    panel: Panel
    added: int
    unchanged: int
    warnings: list[str]

    def summary(self) -> str:
        return f"Panel {self.panel}: personas added {self.added:,}, unchanged {self.unchanged:,}."


def import_personas(
    content: bytes, filename: str, topic: Topic, name: str, audience: str = ""
) -> PersonaImport:
    """Into the panel of that name, which is made if it is new. A persona is never overwritten."""
    table = read_table(content, filename, LAYOUT)
    unify_ids(table, ["pseudonym"])
    with transaction.atomic():
        panel = _panel(
            Topic.objects.select_for_update(no_key=True).get(pk=topic.pk), name, audience
        )
        known = {persona.pseudonym: persona for persona in panel.personas.all()}

        def read(row: Row) -> None:
            fields = _fields(row)
            persona = known.setdefault(str(fields["pseudonym"]), Persona(panel=panel, **fields))
            if any(getattr(persona, field) != value for field, value in fields.items()):
                raise CellError("pseudonym", "another persona has this pseudonym")

        table.for_each(read)
        require_no_leak(list(known.values()))
        added = Persona.objects.bulk_create([one for one in known.values() if one.pk is None])
    return PersonaImport(panel, len(added), len(table.rows) - len(added), table.warnings)


def _panel(topic: Topic, name: str, audience: str) -> Panel:
    panel = topic.panels.filter(name=name).first()
    if panel is None:
        panel = Panel(topic=topic, name=name, audience=audience or Panel.Audience.HOSTILE)
        validate(panel)
        panel.save()
    elif audience not in ("", panel.audience):
        raise InputError(f"The panel {panel} is {panel.audience}. Choose another name.")
    return panel


def _fields(row: Row) -> dict[str, object]:
    cells.required(row, "pseudonym")
    try:
        pseudonym = refuse_handle(cells.key(row, "pseudonym", PSEUDONYM_LENGTH))
    except ValueError as error:
        raise CellError("pseudonym", f"this {error}") from error
    invented = cells.flag(row, "invented")
    if invented is None:
        raise CellError("invented", "say whether the persona is invented, as 1 or 0")
    posts = {
        column: [mask_post(line.strip()) for line in row.get(column).splitlines() if line.strip()]
        for column in POSTS
    }
    summary = mask_handles(cells.required(row, "summary"))
    flags = {"invented": invented, "held_out": bool(cells.flag(row, "held_out"))}
    return {"pseudonym": pseudonym, "summary": summary, **flags, **posts}
