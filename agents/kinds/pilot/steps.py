"""Writing the grid of texts, a batch at a time."""

from collections.abc import Callable
from itertools import groupby
from math import prod
from operator import attrgetter

from agents.kinds.pilot.grid import Cell, cells_of
from agents.kinds.pilot.inputs import PilotInputs
from agents.kinds.refusals import PROBES, always_refused, pause_if_broken, spread
from agents.models import Generation, Run
from agents.roles.crew import Crew, Stalled
from agents.roles.generator import gist, write
from agents.roles.prompts import GENERATOR
from agents.runs import stalls
from agents.runs.calls.saved import valid_calls
from agents.runs.lease import Lease
from agents.runs.stalls import Item
from annotation.errors import InputError
from annotation.models import Claim, CounterNarrative, Style, Technique
from annotation.naming import unused_keys
from annotation.tables.text import tidy

# Slots idle as a batch ends. A fixed size keeps the texts the same at any concurrency.
BATCH = 130


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    """A cell or a claim that gives no usable text holds up no other."""
    left = _left(run)
    batch = left[:BATCH]
    _require_unchanged(batch)
    if refused := _refused_claims(run, crew, left):
        stalls.set_aside(run, lease, refused)
        return True
    texts, stalled = _write_batch(crew, batch)
    with lease.fenced():
        _save(run, texts)
    stalls.set_aside(run, lease, stalled)
    pause_if_broken(run, len(stalled), BATCH)
    return len(batch) < len(left)


def keep_paid(run: Run, crew: Crew, lease: Lease) -> None:
    answered = _answered(run)
    paid = [cell for cell in _unwritten(run) if cell.name in answered]
    changes = _changes(paid)
    texts, _ = _write_batch(crew, [cell for cell in paid if cell.name not in changes])
    with lease.fenced():
        _save(run, texts)
    if changes:
        raise InputError("Their claim has been reworded, or what they were written for is deleted.")


def progress(run: Run) -> tuple[int, int]:
    total = prod(map(len, PilotInputs.of(run).axes.values()))
    if run.status == Run.Status.DONE:
        return total, total
    return min(valid_calls(run, GENERATOR.name), total), total


def anything_left(run: Run) -> bool:
    return run.generations.exists() or bool(_left(run))


def _answered(run: Run) -> set[str]:
    """The names of the cells that have a usable reply, saved as a text or not."""
    keys = run.calls.filter(problem="").values_list("key", flat=True)
    return {key.partition("/")[0] for key in keys}


def _unwritten(run: Run) -> list[Cell]:
    written = set(run.generations.values_list("step", flat=True))
    return [cell for cell in cells_of(PilotInputs.of(run)) if cell.name not in written]


def _left(run: Run) -> list[Cell]:
    aside = stalls.aside(run)
    return [cell for cell in _unwritten(run) if not {cell.item.key, cell.claim_item.key} & aside]


def _refused_claims(run: Run, crew: Crew, left: list[Cell]) -> list[tuple[Item, Stalled]]:
    """A few of a claim's cells are tried first, so that a refusal is not paid for in them all."""
    answered = _answered(run)
    begun = {cell.claim for cell in cells_of(PilotInputs.of(run)) if cell.name in answered}
    untried = (cell for cell in left if cell.claim not in begun)
    grids = [list(own) for _, own in groupby(untried, attrgetter("claim"))]
    large = [grid for grid in grids if len(grid) > PROBES]
    probes = {grid[0].claim_item: spread(grid) for grid in large[: -(-BATCH // PROBES)]}
    cells = [cell for own in probes.values() for cell in own]
    _require_unchanged(cells)
    return always_refused(crew, _writer(crew, _taken(cells)), probes)


def _taken(cells: list[Cell]) -> dict[int, list[str]]:
    """By claim, the wordings that no new text may repeat."""
    taken: dict[int, list[str]] = {cell.claim.pk: [] for cell in cells}
    stored = CounterNarrative.objects.filter(claim__in=list(taken))
    for claim_id, *wordings in stored.values_list("claim_id", "text", "generation__written"):
        taken[claim_id] += filter(None, wordings)
    return taken


def _writer(crew: Crew, taken: dict[int, list[str]]) -> Callable[[Cell], str]:
    guidance = crew.fill("generator.pilot_guidance")
    return lambda cell: write(crew, cell.name, cell.brief, guidance, taken=taken[cell.claim.pk])


def _write_batch(
    crew: Crew, batch: list[Cell]
) -> tuple[list[tuple[Cell, str]], list[tuple[Item, Stalled]]]:
    """Of two cells that write the same text, the earlier keeps it, whichever answered first."""
    taken = _taken(batch)
    texts: dict[str, str] = {}
    stalled = []
    waiting = batch
    while waiting:
        # A repeat is asked again. Its saved reply is then found invalid, and a new one is sought.
        repeats = []
        written, failed = stalls.try_each(crew, _writer(crew, taken), waiting)
        stalled += [(cell.item, stall) for cell, stall in failed]
        for cell, outcome in written:
            if gist(outcome) in map(gist, taken[cell.claim.pk]):
                repeats.append(cell)
            else:
                texts[cell.name] = outcome
                taken[cell.claim.pk].append(outcome)
        waiting = repeats
    return [(cell, texts[cell.name]) for cell in batch if cell.name in texts], stalled


def _save(run: Run, texts: list[tuple[Cell, str]]) -> None:
    cells = [cell for cell, _ in texts]
    origins = CounterNarrative.Origin
    # The lock keeps two runs from giving out the same ids.
    claims = Claim.objects.select_for_update().filter(pk__in={cell.claim.pk for cell in cells})
    locked = {claim.pk: claim for claim in claims.order_by("pk")}
    _require_unchanged(cells)
    for claim_id, group in groupby(texts, key=lambda each: each[0].claim.pk):
        keys = unused_keys(locked[claim_id].texts.values_list("key", flat=True))
        for cell, wording in group:
            text = CounterNarrative.objects.create(
                claim_id=claim_id,
                key=next(keys),
                text=wording,
                technique_id=cell.technique.pk,
                style_id=cell.style.pk,
                origin=origins.REHEARSAL if run.is_rehearsal else origins.GENERATED,
            )
            Generation.objects.create(text=text, run=run, step=cell.name, written=text.text)


def _require_unchanged(cells: list[Cell]) -> None:
    for problem in _changes(cells).values():
        raise InputError(problem)


def _changes(cells: list[Cell]) -> dict[str, str]:
    """By the cell's name, why its text would now be filed wrongly."""
    changes: dict[str, str] = {}
    for model, axis in ((Claim, "claim"), (Technique, "technique"), (Style, "style")):
        entries = {cell.name: getattr(cell, axis) for cell in cells}
        rows = model.objects.in_bulk({entry.pk for entry in entries.values()})
        for name, entry in entries.items():
            row = rows.get(entry.pk)
            if row is None:
                changes[name] = (
                    f"{model.__name__} {entry.key} has been deleted. Cancel this run, whose other "
                    "texts so far are kept."
                )
            elif isinstance(row, Claim) and tidy(row.text) != tidy(entry.wording):
                changes[name] = (
                    f"Claim {entry.key} has been reworded, so the texts would answer another "
                    f"claim. To go on, change it back to: {entry.wording}"
                )
    return changes
