"""Having a model summarise each author, and saving the panel."""

from agents.kinds.personas.inputs import BuildingInputs, BuildingResults
from agents.kinds.personas.launch import FEWEST_PERSONAS, built_panel
from agents.kinds.personas.roles import PROFILER, profile_question
from agents.kinds.refusals import persona_item
from agents.material.sampling import Material
from agents.models import Persona, Run
from agents.roles.crew import Crew, Stalled, scope_of
from agents.runs import stalls
from agents.runs.calls.saved import valid_calls
from agents.runs.lease import Lease
from agents.runs.stalls import Item
from annotation.models import Topic

STEP = "summaries"


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    """The panel appears whole or not at all, so that no run starts on half of one."""
    if built_panel(run):
        return False
    inputs = BuildingInputs.of(run)
    written, stalled = _summarise(crew, inputs, _places_in(run))
    stalls.set_aside(run, lease, [(_item(inputs, place), stall) for place, stall in stalled])
    stalls.require_decision(run)
    missing = [own.pseudonym for place, own in enumerate(inputs.material) if place not in written]
    with lease.fenced():
        _save_panel(run, inputs, [(inputs.material[place], written[place]) for place in written])
        BuildingResults(unsummarised=missing).save(run)
    return False


def keep_paid(run: Run, crew: Crew, lease: Lease) -> None:
    """As a table to download, since a later run could take half a panel for the whole."""
    if built_panel(run):
        return
    inputs = BuildingInputs.of(run)
    written, _ = _summarise(crew, inputs, list(range(len(inputs.material))))
    summaries = {inputs.material[place].pseudonym: written[place] for place in written}
    with lease.fenced():
        BuildingResults(kept_summaries=summaries).save(run)


def progress(run: Run) -> tuple[int, int]:
    total = len(BuildingInputs.of(run).material)
    if run.status == Run.Status.DONE:
        return total, total
    return min(valid_calls(run, PROFILER.name), total), total


def anything_left(run: Run) -> bool:
    return len(_places_in(run)) >= FEWEST_PERSONAS


def _item(inputs: BuildingInputs, place: int) -> Item:
    return persona_item(place + 1, inputs.material[place].pseudonym)


def _places_in(run: Run) -> list[int]:
    inputs, aside = BuildingInputs.of(run), stalls.aside(run)
    return [place for place in range(len(inputs.material)) if _item(inputs, place).key not in aside]


def _summarise(
    crew: Crew, inputs: BuildingInputs, places: list[int]
) -> tuple[dict[int, str], list[tuple[int, Stalled]]]:
    def summarise(place: int) -> str:
        question = profile_question(inputs.subject, inputs.material[place].summarised_posts)
        if summary := crew.ask(question, STEP, f"persona-{place + 1}"):
            return summary
        raise Stalled(scope_of(STEP, PROFILER.name), "The model wrote no usable summary.")

    written, stalled = stalls.try_each(crew, summarise, places)
    return dict(written), stalled


def _save_panel(run: Run, inputs: BuildingInputs, written: list[tuple[Material, str]]) -> None:
    topic = Topic.objects.select_for_update().get(pk=run.topic_id)
    name = inputs.name
    if topic.panels.filter(name=name).exists():
        # Taken since the launch. The summaries are paid for, so they are kept.
        name = f"{name[:180]} (run {run.pk})"
    panel = topic.panels.create(
        name=name, audience=inputs.audience, built_by=run, rehearsal=run.is_rehearsal
    )
    Persona.objects.bulk_create(
        Persona(
            panel=panel,
            pseudonym=own.pseudonym,
            summary=summary,
            own_posts=own.own_posts,
            contrasting_posts=own.contrasting_posts,
            held_out_posts=own.held_out_posts,
            invented=False,
        )
        for own, summary in written
    )
