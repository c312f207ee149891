"""Building a panel: hold out test posts, then have a model summarise each author from the rest."""

from dataclasses import asdict

from agents.kinds.personas.roles import PROFILER, SUMMARY_WORDS, profile_question
from agents.kinds.personas.sampling import Material, Sizes, draw_material
from agents.models import Panel, Persona, PostSet, Run
from agents.roles.crew import Crew, Stalled, scope_of
from agents.runs.launch import Setup, launch
from agents.runs.lease import Lease
from agents.runs.workload import Demand, Workload, tokens_for, tokens_in
from analysis.phrases import count
from annotation.errors import InputError, validate
from annotation.models import Topic

KIND = "personas"
STEP = "summaries"


def launch_building(post_set: PostSet, setup: Setup, name: str, audience: str, sizes: Sizes) -> Run:
    if sizes.personas < 2 or min(sizes.own, sizes.summarised) < 1 or min(vars(sizes).values()) < 0:
        raise InputError("A panel needs 2 or more personas, each with a post to show and to read.")
    if not post_set.authors:
        raise InputError(f'The file "{post_set}" names no authors. It needs an author column.')
    topic, name = post_set.topic, name.strip()
    if topic.panels.filter(name=name).exists():
        raise InputError(f"{topic} already has a panel named {name!r}. Choose another name.")
    validate(Panel(topic=topic, name=name, audience=audience))
    posts = post_set.posts.values_list("author", "text").iterator()
    material, warnings = draw_material(posts, sizes, setup.seed)
    inputs = {
        "post_set": post_set.pk,
        "name": name,
        "audience": audience,
        "subject": topic.name,
        "sizes": asdict(sizes),
        "material": list(map(asdict, material)),
        "warnings": warnings,
    }
    return launch(KIND, topic, setup, inputs)


def material_of(run: Run) -> list[Material]:
    return [Material(**each) for each in run.inputs["material"]]


def built_panel(run: Run) -> Panel | None:
    return Panel.objects.filter(built_by=run).first()


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    """The panel appears whole or not at all, so that no run starts on half of one."""
    if built_panel(run):
        return False
    material = material_of(run)

    def summarise(place: int) -> str | None:
        question = profile_question(run.inputs["subject"], material[place].summarised_posts)
        return crew.ask(question, STEP, f"persona-{place + 1}")

    summaries = crew.each(summarise, range(len(material)))
    written = [(own, summary) for own, summary in zip(material, summaries, strict=True) if summary]
    if 3 * len(written) < 2 * len(material):
        raise Stalled(
            scope_of(STEP, PROFILER.name),
            f"Only {len(written)} of {count(len(material), 'author')} got a usable summary.",
        )
    with lease.fenced():
        _save_panel(run, written)
        missing = [own.pseudonym for own, made in zip(material, summaries, strict=True) if not made]
        Run.objects.filter(pk=run.pk).update(results={"unsummarised": missing})
    return False


def progress(run: Run) -> tuple[int, int]:
    total = len(run.inputs["material"])
    if run.status == Run.Status.DONE:
        return total, total
    return min(run.calls.filter(problem="").count(), total), total


def estimate(run: Run) -> Workload:
    prompt, summary = tokens_in(*PROFILER.templates.values()), tokens_for(SUMMARY_WORDS)
    return Workload(
        [
            Demand(PROFILER.name, 1, prompt + tokens_in(*own.summarised_posts), summary)
            for own in material_of(run)
        ]
    )


def _save_panel(run: Run, written: list[tuple[Material, str]]) -> None:
    topic = Topic.objects.select_for_update().get(pk=run.topic_id)
    name = run.inputs["name"]
    if topic.panels.filter(name=name).exists():
        # Taken since the launch. The summaries are paid for, so they are kept.
        name = f"{name[:180]} (run {run.pk})"
    panel = topic.panels.create(
        name=name, audience=run.inputs["audience"], built_by=run, rehearsal=run.is_rehearsal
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
