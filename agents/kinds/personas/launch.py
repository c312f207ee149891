"""Turn a researcher's choices into the building of a panel. Test posts are held out first."""

from agents.kinds.personas.inputs import BuildingInputs
from agents.kinds.personas.roles import PROFILER, SUMMARY_WORDS
from agents.material.sampling import Sizes, draw_material
from agents.models import Panel, PostSet, Run
from agents.runs.launch import Setup, launch
from agents.runs.workload import Demand, Workload, tokens_for, tokens_in
from annotation.errors import InputError, validate

KIND = "personas"
FEWEST_PERSONAS = 2


def launch_building(post_set: PostSet, setup: Setup, name: str, audience: str, sizes: Sizes) -> Run:
    too_few = sizes.personas < FEWEST_PERSONAS or min(sizes.own, sizes.summarised) < 1
    if too_few or min(vars(sizes).values()) < 0:
        raise InputError("A panel needs 2 or more personas, each with a post to show and to read.")
    if not post_set.authors:
        raise InputError(f'The file "{post_set}" names no authors. It needs an author column.')
    topic, name = post_set.topic, name.strip()
    if topic.panels.filter(name=name).exists():
        raise InputError(f"{topic} already has a panel named {name!r}. Choose another name.")
    validate(Panel(topic=topic, name=name, audience=audience))
    posts = post_set.posts.values_list("author", "text").iterator()
    material, warnings = draw_material(posts, sizes, setup.seed)
    inputs = BuildingInputs(
        post_set=post_set.pk,
        name=name,
        audience=audience,
        subject=topic.name,
        sizes=sizes,
        material=material,
        warnings=warnings,
    )
    return launch(KIND, topic, setup, inputs)


def built_panel(run: Run) -> Panel | None:
    return Panel.objects.filter(built_by=run).first()


def estimate(run: Run) -> Workload:
    inputs, prompt = BuildingInputs.of(run), tokens_in(*PROFILER.templates.values())
    summary = tokens_for(SUMMARY_WORDS, inputs.topic_language)
    return Workload(
        [
            Demand(PROFILER.name, 1, prompt + tokens_in(*own.summarised_posts), summary)
            for own in inputs.material
        ]
    )
