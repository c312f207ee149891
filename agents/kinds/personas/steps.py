"""Having a model summarise each author, and saving the panel."""

from agents.kinds.personas.inputs import BuildingInputs, BuildingResults
from agents.kinds.personas.launch import built_panel
from agents.kinds.personas.roles import PROFILER, profile_question
from agents.material.sampling import Material
from agents.models import Persona, Run
from agents.roles.crew import Crew, require_enough, scope_of
from agents.runs.lease import Lease
from annotation.models import Topic

STEP = "summaries"


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    """The panel appears whole or not at all, so that no run starts on half of one."""
    if built_panel(run):
        return False
    inputs = BuildingInputs.of(run)
    material = inputs.material

    def summarise(place: int) -> str | None:
        question = profile_question(inputs.subject, material[place].summarised_posts)
        return crew.ask(question, STEP, f"persona-{place + 1}")

    summaries = crew.each(summarise, range(len(material)))
    written = [(own, summary) for own, summary in zip(material, summaries, strict=True) if summary]
    require_enough(summaries, scope_of(STEP, PROFILER.name), "authors got a usable summary")
    with lease.fenced():
        _save_panel(run, inputs, written)
        missing = [own.pseudonym for own, made in zip(material, summaries, strict=True) if not made]
        BuildingResults(unsummarised=missing).save(run)
    return False


def progress(run: Run) -> tuple[int, int]:
    total = len(BuildingInputs.of(run).material)
    if run.status == Run.Status.DONE:
        return total, total
    return min(run.calls.filter(problem="").count(), total), total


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
