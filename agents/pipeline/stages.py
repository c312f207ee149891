"""The stages of a topic's work, and where each stands."""

from django.urls import reverse
from django.utils.http import urlencode

from agents.kinds.forms import SENSITIVE
from agents.kinds.refinement.rounds.lineage import EITHER_DESIGN
from agents.models import Run
from agents.pipeline.contents import TopicContents, contents_of
from agents.pipeline.stage import ATTENTION, READY, Stage
from agents.runs.jobs import NextStep, launch_url
from analysis.phrases import count
from annotation.models import CounterNarrative, Study, Topic

ADD_RUN, ADD_STUDY = "agents.add_run", "annotation.add_study"


def stages_of(topic: Topic) -> list[Stage]:
    return stages_from(*contents_of([topic]))


def stages_from(held: TopicContents) -> list[Stage]:
    """In the order of the work. The first that can be moved on is marked as next."""
    work = _Work(held)
    stages = [
        work.claims(),
        work.pilot_texts(),
        work.pilot_study(),
        work.personas(),
        work.fidelity(),
        work.calibration(),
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
    def __init__(self, held: TopicContents) -> None:
        self.topic, self._runs, self._studies = held.topic, held.runs, held.studies
        self.n_claims, self.panels, self.post_sets = held.claims, held.panels, held.post_sets
        self.approved = held.texts[CounterNarrative.Status.APPROVED]
        self.pending = held.texts[CounterNarrative.Status.PENDING]
        self.refined = self.refinement().latest_done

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
        if (run := stage.latest_done) and run.undecided:
            stage.awaits_review = not run.decided
            review = reverse("admin:run_claims", args=[run.pk])
            stage.actions.append(
                _link("Review the claims", review, SENSITIVE, "annotation.add_claim")
            )
        if self.post_sets:
            stage.facts.append(count(sum(each.size for each in self.post_sets), "post"))
            stage.actions.append(self._launch("Extract claims", "claims", SENSITIVE))
        write = self._address("admin:annotation_claim_add", topic=self.topic.pk)
        upload = self._address("admin:import_claims", topic=self.topic.slug)
        stage.actions += [
            _link("Import claims", upload, "annotation.add_claim"),
            _link("Write a claim", write, "annotation.add_claim"),
            self._upload(),
        ]
        return stage

    def personas(self) -> Stage:
        stage = Stage(
            "Personas",
            "The simulated readers who rate replies: built from posts, or written by you.",
            [f"{panel}: {count(panel.size, 'persona')}" for panel in self.panels],
            self.runs("personas"),
            finished=bool(self.panels),
        )
        permissions = SENSITIVE, "agents.add_panel"
        if has_authors := any(each.authors for each in self.post_sets):
            stage.actions.append(self._launch("Build a panel", "personas", *permissions))
        if not self.panels:
            starters = reverse("admin:topic_starters", args=[self.topic.pk])
            stage.actions.append(
                _link("Add a starter panel", starters, *permissions, "annotation.change_topic")
            )
        if not has_authors:
            stage.actions.append(self._upload())
        write = self._address("admin:agents_panel_add", topic=self.topic.pk)
        upload = self._address("admin:import_personas", topic=self.topic.slug)
        stage.actions += [
            _link("Write a panel", write, *permissions),
            _link("Import personas", upload, *permissions),
        ]
        return stage

    def fidelity(self) -> Stage:
        about = "Whether each persona knows its author's held-out posts."
        stage = Stage("Fidelity", about, runs=self.runs("fidelity"), optional=True)
        action = self._launch("Test fidelity", "fidelity", SENSITIVE)
        able = any(panel.testable for panel in self.panels)
        return _provided(stage, able, "a panel with held-out posts", action)

    def pilot_texts(self) -> Stage:
        pending = self.pending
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

    def calibration(self) -> Stage:
        about = "A panel judges the pairs that people judged, to show whether it can be trusted."
        stage = Stage("Calibration", about, runs=self.runs("calibration"), optional=True)
        action = self._launch("Calibrate a panel", "calibration", "annotation.view_study")
        able = bool(self.panels) and any(study.answered for study in self._studies)
        return _provided(stage, able, "a panel, and a study with judgments", action)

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
        judged = self.refined is not None and self._is_validated(self.refined)
        if judged:
            again = {"Refine again with human feedback": Run.Kind.REFINEMENT.value}
            self._after_refinement(stage, again, ADD_STUDY)
        else:
            _provided(stage, False, "a judged validation of the latest refinement")
        if later or judged:
            rates = reverse("admin:topic_rounds", args=[self.topic.pk])
            stage.actions.append(_link("Win rate by round", rates, "annotation.view_study"))
        return stage

    def safety(self) -> Stage:
        about = "Classifiers score texts from before and after refinement for harm."
        stage = Stage("Safety", about, runs=self.runs("safety"))
        if (run := stage.latest_done) and not any(run.classifiers.values()):
            stage.finished = False
            stage.facts.append("The latest run had no classifier")
        return self._after_refinement(stage, {"Check safety": "safety"})

    def simulation(self) -> Stage:
        about = "Personas rate each claim alone, beside vanilla texts, and beside refined ones."
        stage = Stage("Simulation", about, runs=self.runs("simulation"))
        return self._after_refinement(stage, {"Run the simulation": "simulation"})

    def _is_validated(self, refinement: Run) -> bool:
        """As `lineage.judged_studies_of`, from the rows at hand."""
        drafts = [run for run in self.runs(*EITHER_DESIGN) if run.parent_id == refinement.pk]
        drafted = {run.study_id for run in (refinement, *drafts)}
        return any(study.answered and study.pk in drafted for study in self._studies)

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
