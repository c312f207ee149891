from typing import Any

from agents.models import Run
from agents.roles.crew import Crew, Question, Stalled, scope_of
from agents.roles.replies import TEXT, object_of, wording
from agents.roles.role import Role
from agents.runs.forms import LaunchForm
from agents.runs.jobs import Job
from agents.runs.launch import Setup, launch
from agents.runs.lease import Lease
from agents.runs.workload import Demand, Workload
from analysis.document import Document

TITLER = Role(
    "titler",
    "Titler",
    {"titler.system": "Title the claim in at most $max_words words.", "titler.user": "$claim"},
)


class TitlesForm(LaunchForm):
    kind = "titles"

    def create(self, setup: Setup) -> Run:
        claims = dict(self.topic.claims.values_list("key", "text"))
        return launch(self.kind, self.topic, setup, {"claims": claims})


def read(content: dict[str, Any]) -> str:
    return wording(content["title"])


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    left = [key for key in run.inputs["claims"] if key not in run.results]
    for key in left[:1]:
        fields = {"claim": run.inputs["claims"][key]}
        question = Question("titler", fields, object_of({"title": TEXT}), 6, read)
        if (title := crew.ask(question, f"claim-{key}")) is None:
            raise Stalled(scope_of(f"claim-{key}", "titler"), "No usable title was written.")
        with lease.fenced():
            run.results[key] = title
            run.save(update_fields=["results"])
    return len(left) > 1


JOB = Job(
    step,
    lambda run: (len(run.results), len(run.inputs["claims"])),
    label="Claim titles",
    roles=(TITLER,),
    estimate=lambda run: Workload([Demand("titler", len(run.inputs["claims"]), 60, 15)]),
    report=lambda run: {"titles": run.results},
    document=lambda run, report: Document(tuple(report["titles"].values()), (), ()),
    form=TitlesForm,
)
