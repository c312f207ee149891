"""Import a table of personas as a panel."""

from dataclasses import dataclass

from agents.material.handles import mask_post, refuse_handle
from agents.material.sampling import require_no_leak
from agents.models import Panel, Persona
from annotation.errors import InputError, validate
from annotation.imports.plans import Plan, storing
from annotation.models import Topic
from annotation.tables import cells
from annotation.tables.columns.kinds import file_kind
from annotation.tables.columns.layout import NO_OPTIONS, Layout, ReadOptions
from annotation.tables.ids import unify_ids
from annotation.tables.reading import read_table
from annotation.tables.table import CellError, Row, Table

POSTS = ("own_posts", "contrasting_posts", "held_out_posts")
# `invented` has no default: a persona of a real person must not pass as invented by omission.
LAYOUT = file_kind(
    "personas",
    Layout(
        required=("pseudonym", "summary", "invented"),
        optional=(*POSTS, "held_out"),
        hints={
            "summary": "summary, description, profile, bio",
            "pseudonym": "name, persona, label",
            "own_posts": "posts, tweets, examples",
        },
        wording=("summary",),
        fillable=("invented",),
        private=True,
    ),
)
PSEUDONYM_LENGTH = 100


@dataclass(frozen=True)
class PersonaImport:
    panel: Panel
    added: int
    unchanged: int
    warnings: list[str]

    def summary(self) -> str:
        return f"Panel {self.panel}: personas added {self.added:,}, unchanged {self.unchanged:,}."


def plan_personas(
    content: bytes,
    filename: str,
    topic: Topic,
    name: str,
    audience: str = "",
    options: ReadOptions = NO_OPTIONS,
) -> Plan[PersonaImport]:
    """Into the panel of that name, which is made if it is new. A persona is never overwritten."""
    table = read_table(content, filename, LAYOUT, options)
    unify_ids(table, ["pseudonym"])
    plan: Plan[PersonaImport] = Plan(topic)
    stored = Persona.objects.filter(panel__topic=topic, panel__name=name)
    plan.relies_on(topic.panels.filter(name=name).values_list(), stored.values_list())
    panel = _panel(plan, name, audience)
    known = {persona.pseudonym: persona for persona in stored}

    def read(row: Row) -> None:
        fields = _fields(row)
        persona = known.setdefault(str(fields["pseudonym"]), Persona(panel=panel, **fields))
        held = {field: getattr(persona, field) for field in fields}
        if held | {"summary": mask_post(persona.summary)} != fields:
            raise CellError(
                "pseudonym", "another persona has this pseudonym. Edit it, or name a new panel"
            )

    table.for_each(read)
    require_no_leak(list(known.values()))
    added = [persona for persona in known.values() if persona.pk is None]
    plan.add(added, under="panel")
    plan.result = PersonaImport(panel, len(added), len(table.rows) - len(added), table.warnings)
    return plan


import_personas = storing(plan_personas)


def masked_rows(table: Table, rows: list[Row]) -> list[Row]:
    return [
        Row(number, {name: mask_post(cell) for name, cell in filled.items()})
        for number, filled in rows
    ]


def _panel(plan: Plan[PersonaImport], name: str, audience: str) -> Panel:
    topic = plan.topic
    panel = topic.panels.filter(name=name).first()
    if panel is None:
        panel = Panel(topic=topic, name=name, audience=audience or Panel.Audience.HOSTILE)
        validate(panel)
        plan.add([panel])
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
    summary = mask_post(cells.required(row, "summary"))
    flags = {"invented": invented, "held_out": bool(cells.flag(row, "held_out"))}
    return {"pseudonym": pseudonym, "summary": summary, **flags, **posts}
