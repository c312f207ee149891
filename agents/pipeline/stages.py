"""The stages of a topic's work, and where each stands."""

from django.urls import reverse
from django.utils.http import urlencode

from agents.launch_fields import SENSITIVE
from agents.models import Run
from agents.personas.fidelity import testable_panels
from agents.pipeline.stage import ATTENTION, READY, Stage
from agents.rounds.lineage import judged_studies_of
from agents.runs.jobs import NextStep, launch_url
from analysis.phrases import count
from annotation.allocation.material import replies
from annotation.models import CounterNarrative, Study, Topic

ADD_RUN, ADD_STUDY = "agents.add_run", "annotation.add_study"


def stages_of(topic: Topic) -> list[Stage]:
    """In the order of the work. The first that can be moved on is marked as next."""
    work = _Work(topic)
    stages = [
        work.claims(),
        work.personas(),
        work.fidelity(),
        work.pilot_texts(),
        work.pilot_study(),
        work.refinement(),
        work.themes(),
        work.validation(),
        work.rounds(),
        work.safety(),
        work.simulation(),
    ]
    for place, stage in enumerate(stages):
        later = stages[place + 1 :]
        passed = stage.optional and any(each.runs or each.studies for each in later)
        if stage.state == ATTENTION or (stage.state == READY and not passed):
            stage.is_next = True
            break
    return stages


class _Work:
    def __init__(self, topic: Topic) -> None:
        self.topic = topic
        runs = topic.runs.select_related("parent__parent")
        big = [f"{of}{name}" for of in ("", "parent__") for name in ("inputs", "results")]
        self._runs = list(runs.defer(*big))
        self._studies = list(topic.studies.all())
        self.n_claims = topic.claims.exclude(text="").count()
        self.panels = list(topic.panels.filter(personas__isnull=False).distinct())
        self.post_sets = list(topic.post_sets.all())
        self.texts = replies().filter(claim__topic=topic, drafted_for=None)
        self.approved = self.texts.filter(status=CounterNarrative.Status.APPROVED).count()
        done = [run for run in self.runs(Run.Kind.REFINEMENT) if run.status == Run.Status.DONE]
        # A later dry run must not become the source of paid work.
        self.refined = min(done, key=lambda run: run.is_rehearsal, default=None)

    def runs(self, *kinds: str) -> list[Run]:
        return [run for run in self._runs if run.kind in kinds]

    def claims(self) -> Stage:
        stage = Stage(
            "Claims",
            "The statements to answer: extracted from posts, or written by you.",
            [count(self.n_claims, "claim")],
            self.runs("claims"),
            finished=bool(self.n_claims),
        )
        if (run := stage.latest_done) and run.clusters.filter(status="undecided").exists():
            stage.awaits_review = not run.clusters.exclude(status="undecided").exists()
            review = reverse("admin:run_claims", args=[run.pk])
            stage.actions.append(
                _link("Review the claims", review, SENSITIVE, "annotation.add_claim")
            )
        if self.post_sets:
            stage.facts.append(count(sum(each.size for each in self.post_sets), "post"))
            stage.actions.append(self._launch("Extract claims", "claims", SENSITIVE))
        write = self._address("admin:annotation_claim_add", topic=self.topic.pk)
        stage.actions += [self._upload(), _link("Write a claim", write, "annotation.add_claim")]
        return stage

    def personas(self) -> Stage:
        stage = Stage(
            "Personas",
            "The simulated readers who rate replies: built from posts, or written by you.",
            [f"{panel}: {count(panel.personas.count(), 'persona')}" for panel in self.panels],
            self.runs("personas"),
            finished=bool(self.panels),
        )
        if any(each.authors for each in self.post_sets):
            permissions = SENSITIVE, "agents.add_panel"
            stage.actions.append(self._launch("Build a panel", "personas", *permissions))
        else:
            stage.actions.append(self._upload())
        write = self._address("admin:agents_panel_add", topic=self.topic.pk)
        stage.actions.append(_link("Write a panel", write, SENSITIVE, "agents.add_panel"))
        return stage

    def fidelity(self) -> Stage:
        about = "Whether each persona knows its author's held-out posts."
        stage = Stage("Fidelity", about, runs=self.runs("fidelity"), optional=True)
        action = self._launch("Test fidelity", "fidelity", SENSITIVE)
        able = testable_panels(self.topic).exists()
        return _provided(stage, able, "a panel with held-out posts", action)

    def pilot_texts(self) -> Stage:
        pending = self.texts.filter(status=CounterNarrative.Status.PENDING).count()
        stage = Stage(
            "Pilot texts",
            "A reply for each technique and style, or replies of your own.",
            [f"{count(self.approved, 'text')} approved"],
            self.runs("pilot"),
            finished=bool(self.approved),
            awaits_review=bool(pending),
            optional=True,
        )
        if pending:
            stage.facts.append(f"{pending:,} awaiting review")
            waiting = self._address("admin:review_queue", topic=self.topic.slug)
            permission = "annotation.change_counternarrative"
            stage.actions.append(_link("Review the texts", waiting, permission))
        upload = self._address("admin:import_texts", topic=self.topic.slug)
        actions = [
            self._launch("Generate texts", "pilot"),
            _link("Import texts", upload, "annotation.add_counternarrative"),
        ]
        return _provided(stage, bool(self.n_claims), "claims", *actions)

    def pilot_study(self) -> Stage:
        about = "People compare replies, to show which techniques and styles work."
        studies = [study for study in self._studies if study.kind != Study.Kind.VALIDATION]
        stage = Stage("Pilot study", about, studies=studies, optional=True)
        stage.finished = any(study.status == Study.Status.CLOSED for study in studies)
        new = _link("New study", self._address("admin:study_new", topic=self.topic.slug), ADD_STUDY)
        return _provided(stage, bool(self.approved), "approved texts", new)

    def refinement(self) -> Stage:
        about = "Agents rewrite each prompt from a panel's ratings."
        stage = Stage("Refinement", about, runs=self.runs(Run.Kind.REFINEMENT))
        action = self._launch("New refinement", Run.Kind.REFINEMENT)
        able = bool(self.n_claims and self.panels)
        return _provided(stage, able, "claims and a panel", action)

    def themes(self) -> Stage:
        about = "Curves, peaks and deltas, for each theme of claims."
        stage = Stage("Analysis by theme", about, runs=self.runs("themes"), optional=True)
        return self._after_refinement(stage, {"Analyse by theme": "themes"})

    def validation(self) -> Stage:
        about = "People compare texts from the first and best prompts, or by the agents' scores."
        studies = [study for study in self._studies if study.kind == Study.Kind.VALIDATION]
        designs = {"Validate by source": "validation", "Validate by score gap": "gap-validation"}
        # A run that is done speaks through its study.
        runs = [run for run in self.runs(*designs.values()) if run.status in Run.RESUMABLE]
        stage = Stage("Validation", about, runs=runs, studies=studies)
        stage.finished = any(study.status == Study.Status.CLOSED for study in studies)
        return self._after_refinement(stage, designs, ADD_STUDY)

    def rounds(self) -> Stage:
        about = "Refine again, with the pairs that were lost and the annotators' comments."
        later = [run for run in self.runs(Run.Kind.REFINEMENT) if run.parent_id]
        stage = Stage("Further rounds", about, finished=bool(later), optional=True)
        judged = self.refined is not None and judged_studies_of(self.refined).exists()
        if later or judged:
            rates = reverse("admin:topic_rounds", args=[self.topic.pk])
            stage.actions.append(_link("Win rate by round", rates, "annotation.view_study"))
        if not judged:
            return _provided(stage, False, "a judged validation of the latest refinement")
        again = {"Refine again with human feedback": Run.Kind.REFINEMENT.value}
        return self._after_refinement(stage, again, ADD_STUDY)

    def safety(self) -> Stage:
        about = "Classifiers score texts from before and after refinement for harm."
        stage = Stage("Safety", about, runs=self.runs("safety"))
        if (run := stage.latest_done) and not any(run.inputs["classifiers"].values()):
            stage.finished = False
            stage.facts.append("The latest run had no classifier")
        return self._after_refinement(stage, {"Check safety": "safety"})

    def simulation(self) -> Stage:
        about = "Personas rate each claim alone, beside vanilla texts, and beside refined ones."
        stage = Stage("Simulation", about, runs=self.runs("simulation"))
        return self._after_refinement(stage, {"Run the simulation": "simulation"})

    def _after_refinement(self, stage: Stage, kinds: dict[str, str], *permissions: str) -> Stage:
        if self.refined is None:
            return _provided(stage, False, "a refinement that is done")
        stage.facts.append(f"Starts from {str(self.refined).lower()}")
        stage.actions += [
            _link(label, launch_url(kind, parent=self.refined.pk), ADD_RUN, *permissions)
            for label, kind in kinds.items()
        ]
        return stage

    def _launch(self, label: str, kind: str, *permissions: str) -> NextStep:
        return _link(label, launch_url(kind, topic=self.topic.slug), ADD_RUN, *permissions)

    def _upload(self) -> NextStep:
        address = self._address("admin:upload_posts", topic=self.topic.slug)
        return _link("Upload posts", address, SENSITIVE, "agents.add_postset")

    def _address(self, name: str, **query: object) -> str:
        return f"{reverse(name)}?{urlencode({key: str(value) for key, value in query.items()})}"


def _provided(stage: Stage, able: bool, need: str, *actions: NextStep) -> Stage:
    stage.blocked = not able
    if able:
        stage.actions += actions
    else:
        stage.facts.append(f"Needs {need}")
    return stage


def _link(label: str, url: str, *permissions: str) -> NextStep:
    return NextStep(label, url, permissions=permissions)
