"""Building a panel from posts, as a kind of run."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.urls import reverse

from agents.kinds.fidelity import launch as fidelity
from agents.kinds.forms import SENSITIVE, PostsForm
from agents.kinds.personas import launch as building
from agents.kinds.personas.roles import PROFILER
from agents.kinds.personas.sampling import Sizes
from agents.models import Panel, Run
from agents.runs.jobs import Export, Job, NextStep, Report, launch_url
from agents.runs.launch import Setup
from analysis.document import Document, Figure, Section
from analysis.phrases import count, some_of
from analysis.rendering import tabulating as t

POST_KINDS = ("held_out_posts", "summarised_posts", "own_posts", "contrasting_posts")


def _size(name: str, label: str, help_text: str, least: int = 0) -> forms.IntegerField:
    initial = getattr(Sizes, name)
    return forms.IntegerField(
        initial=initial, min_value=least, max_value=1000, label=label, help_text=help_text
    )


class BuildingForm(PostsForm):
    kind = building.KIND
    permissions = (SENSITIVE, "agents.add_panel")
    intro = (
        "Each of the most active authors becomes a persona. Some of their posts are held out for "
        "a test, and the model summarises them from the rest. Those posts go to the model's "
        "provider, without handles or links; names in their wording are not removed."
    )

    name = forms.CharField(max_length=200, label="Panel name")
    audience = forms.ChoiceField(choices=Panel.Audience.choices)
    personas = _size("personas", "Personas", "The most that the panel will have.", 2)
    held_out = _size("held_out", "Held-out posts", "Kept out of every persona, to test it.")
    summarised = _size("summarised", "Posts to summarise", "The most that the model reads.", 1)
    own = _size("own", "Own posts", "Shown with the persona in every call.", 1)
    contrasting = _size("contrasting", "Contrasting posts", "By the panel's other authors.")

    def prepare(self) -> dict[str, Any]:
        return super().prepare() | {"name": f"Panel {self.topic.panels.count() + 1}"}

    def folded(self) -> dict[str, list[str]]:
        return {"Posts for each persona": ["held_out", "summarised", "own", "contrasting"]}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        sizes = Sizes(**{name: data[name] for name in vars(Sizes())})
        return building.launch_building(data["posts"], setup, data["name"], data["audience"], sizes)


def _counts(run: Run) -> list[dict[str, Any]]:
    missing = run.results.get("unsummarised", [])
    return [
        {"persona": own["pseudonym"], **{kind: len(own[kind]) for kind in POST_KINDS}}
        for own in run.inputs["material"]
        if own["pseudonym"] not in missing
    ]


def _summaries(run: Run) -> Iterator[dict[str, Any]]:
    if panel := building.built_panel(run):
        for persona in panel.personas.all():
            yield {"persona": persona.pseudonym, "summary": persona.summary}


def _report(run: Run) -> Report:
    panel, warnings = building.built_panel(run), list(run.inputs["warnings"])
    if missing := run.results.get("unsummarised"):
        warnings.append(f"Left out, for want of a usable summary: {some_of(missing)}.")
    if panel is None and run.status == Run.Status.DONE:
        warnings.append("The panel has since been deleted.")
    found = {"panel": panel and panel.name, "audience": run.inputs["audience"]}
    return found | {"personas": _counts(run), "warnings": warnings}


def _document(run: Run, report: Report) -> Document:
    from analysis.rendering.run_figures import bars

    rows = report["personas"]
    summary: tuple[str, ...] = ()
    if report["panel"]:
        summary = (
            f'The panel "{report["panel"]}" was built with {count(len(rows), "persona")}. They '
            "rest on real people's posts: read each summary, and remove what identifies anyone.",
        )
    method = (
        "Test posts were held out first. Posts that quote or nearly copy any of them were then "
        "dropped, for every persona. The rest were sampled at random."
    )
    read = {row["persona"]: row["summarised_posts"] for row in rows}
    figure = Figure(bars(read, measure="Posts"), "How many posts each summary rests on.")
    titles = ("Held out", "Summarised", "Own, shown", "Contrasting, shown")
    table = t.table("Posts", rows, t.text("Persona", "persona"), *map(t.whole, titles, POST_KINDS))
    return Document(summary, (), (Section("personas", "Personas", (method,), (figure,), (table,)),))


def _next_steps(run: Run) -> list[NextStep]:
    if (panel := building.built_panel(run)) is None:
        return []
    read = NextStep(
        "Read the personas",
        reverse("admin:agents_panel_change", args=[panel.pk]),
        permissions=[SENSITIVE, "agents.view_panel"],
    )
    if not run.inputs["sizes"]["held_out"]:
        return [read]
    test = NextStep(
        "Test fidelity",
        launch_url(fidelity.KIND, topic=run.topic.slug, panel=panel.pk),
        note="Next, test whether each persona knows its author's held-out posts.",
        permissions=[SENSITIVE, "agents.add_run"],
    )
    return [test, read]


def _clone(run: Run) -> dict[str, Any]:
    return run.inputs["sizes"] | {
        "posts": run.inputs["post_set"],
        "audience": run.inputs["audience"],
    }


JOB = Job(
    building.step,
    building.progress,
    label="Persona building",
    roles=(PROFILER,),
    estimate=building.estimate,
    report=_report,
    document=_document,
    exports={
        "personas": Export("Post counts", ("persona", *POST_KINDS), _counts),
        "summaries": Export("Summaries", ("persona", "summary"), _summaries, sensitive=True),
    },
    next_steps=_next_steps,
    form=BuildingForm,
    clone=_clone,
)
