"""Writing the grid of texts, a batch at a time."""

from collections import defaultdict
from itertools import groupby
from math import prod

from agents.kinds.pilot.grid import Cell, cells_of
from agents.kinds.pilot.inputs import PilotInputs
from agents.models import Generation, Run
from agents.roles.crew import Crew, Stalled, worst
from agents.roles.generator import gist, write
from agents.runs.lease import Lease
from annotation.errors import InputError
from annotation.models import Claim, CounterNarrative, Style, Technique
from annotation.naming import unused_keys
from annotation.tables.text import tidy

# Slots idle as a batch ends. A fixed size keeps the texts the same at any concurrency.
BATCH = 130


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    """A cell that gives no usable text holds up no other. The run pauses for it at the end."""
    written = set(run.generations.values_list("step", flat=True))
    left = [cell for cell in cells_of(PilotInputs.of(run)) if cell.name not in written]
    batch = left[:BATCH]
    _require_unchanged(batch)
    texts, stalls = _write_batch(crew, batch)
    if stalls and not texts:
        raise worst(stalls)
    with lease.fenced():
        _save(run, [cell for cell in batch if cell.name in texts], texts)
    return len(texts) < len(left)


def progress(run: Run) -> tuple[int, int]:
    total = prod(map(len, PilotInputs.of(run).axes.values()))
    return total if run.status == Run.Status.DONE else run.generations.count(), total


def _write_batch(crew: Crew, batch: list[Cell]) -> tuple[dict[str, str], list[Stalled]]:
    """Of two cells that write the same text, the earlier keeps it, whichever answered first."""
    taken: dict[int, list[str]] = defaultdict(list)
    stored = CounterNarrative.objects.filter(claim__in={cell.claim.pk for cell in batch})
    for claim_id, *wordings in stored.values_list("claim_id", "text", "generation__written"):
        taken[claim_id] += filter(None, wordings)
    guidance = crew.fill("generator.pilot_guidance")

    def ask(cell: Cell) -> str | Stalled:
        try:
            return write(crew, cell.name, cell.brief, guidance, taken=taken[cell.claim.pk])
        except Stalled as stall:
            return stall

    texts: dict[str, str] = {}
    stalls = []
    while batch:
        # A repeat is asked again. Its saved reply is then found invalid, and a new one is sought.
        repeats = []
        for cell, outcome in zip(batch, crew.each(ask, batch), strict=True):
            if isinstance(outcome, Stalled):
                stalls.append(outcome)
            elif gist(outcome) in map(gist, taken[cell.claim.pk]):
                repeats.append(cell)
            else:
                texts[cell.name] = outcome
                taken[cell.claim.pk].append(outcome)
        batch = repeats
    return texts, stalls


def _save(run: Run, cells: list[Cell], texts: dict[str, str]) -> None:
    origins = CounterNarrative.Origin
    # The lock keeps two runs from giving out the same ids.
    claims = Claim.objects.select_for_update().filter(pk__in={cell.claim.pk for cell in cells})
    locked = {claim.pk: claim for claim in claims.order_by("pk")}
    _require_unchanged(cells)
    for claim_id, group in groupby(cells, key=lambda cell: cell.claim.pk):
        keys = unused_keys(locked[claim_id].texts.values_list("key", flat=True))
        for cell in group:
            text = CounterNarrative.objects.create(
                claim_id=claim_id,
                key=next(keys),
                text=texts[cell.name],
                technique_id=cell.technique.pk,
                style_id=cell.style.pk,
                origin=origins.REHEARSAL if run.is_rehearsal else origins.GENERATED,
            )
            Generation.objects.create(text=text, run=run, step=cell.name, written=text.text)


def _require_unchanged(cells: list[Cell]) -> None:
    for model, entries in (
        (Claim, {cell.claim for cell in cells}),
        (Technique, {cell.technique for cell in cells}),
        (Style, {cell.style for cell in cells}),
    ):
        rows = model.objects.in_bulk([entry.pk for entry in entries])
        for entry in entries:
            row = rows.get(entry.pk)
            if row is None:
                raise InputError(
                    f"{model.__name__} {entry.key} has been deleted. Cancel this run, whose texts "
                    "so far are kept."
                )
            if isinstance(row, Claim) and tidy(row.text) != tidy(entry.wording):
                raise InputError(
                    f"Claim {entry.key} has been reworded, so the texts would answer another "
                    f"claim. To go on, change it back to: {entry.wording}"
                )
