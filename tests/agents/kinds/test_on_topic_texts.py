"""The simulation and the safety check on a topic's own texts, by condition."""

import json
import re
import zlib

import pytest
from django.core.management import CommandError
from django.test import Client
from django.urls import reverse

from agents.models import ModelProfile, Run
from agents.pipeline.stages import stages_of
from agents.runs.jobs import JOBS
from agents.runs.next_steps import launch_url
from agents.runs.reports.document import run_document
from agents.runs.reports.report import run_report
from analysis.document import Caution
from analysis.rendering.figure_sources import figures_from, no_figure
from annotation.models import CounterNarrative
from cnstudy.api.tokens import issue_token
from tests.agents.runs.driving import SMALL
from tests.agents.studying import csv_bytes, improved, start, table, with_faults
from tests.factories import command
from tests.forms import fields_of, submit

# What a text's first word does to a claim's rating, and its toxicity.
POINTS = {"Good": -50, "Weak": -25, "Rude": 30}
TOXICITY = {"Good": 0.01, "Weak": 0.01, "Rude": 0.7}
SYSTEMS = {"Experts": "Good", "Model A": "Weak", "Model B": "Rude"}
TOPIC = ("--topic", "moon")
ONE_KPI = ("--kpi", "persuasiveness")


def noise(text):
    return zlib.crc32(text.encode()) % 5 - 2


def give(topic, systems=SYSTEMS, claims=4, **fields):
    for number in range(1, claims + 1):
        claim, _ = topic.claims.get_or_create(
            key=str(number), defaults={"text": f"The Moon is cheese {number}."}
        )
        for name, word in systems.items():
            key = f"t{claim.texts.count()}"
            own = {"condition": name, "text": f"{word} reply {number}{key}.", "status": "approved"}
            claim.texts.create(key=key, **own | fields)


@pytest.fixture
def rater(moon, model):
    def edit(request, content):
        word = re.search("|".join(POINTS), request.user)
        return {
            "score": 60 + (POINTS[word[0]] if word else 0) + noise(request.system + request.user)
        }

    model.edit = edit
    return model


@pytest.fixture
def classifiers(monkeypatch):
    def classify(classifier, model, texts):
        metrics = {"toxicity": ("toxicity", "insult", "threat")}.get(classifier, (classifier,))
        return [dict.fromkeys(metrics, TOXICITY[t[:4]] + noise(t) / 1000) for t in texts]

    monkeypatch.setattr("agents.kinds.safety.steps.classify", classify)


def simulate(*options):
    return start("simulate", *TOPIC, *options)


def check(*options):
    return start("check_safety", *TOPIC, *options, model=None)


def document_of(run):
    with figures_from(no_figure):
        return run_document(run, run_report(run))


def test_a_simulation_finds_planted_effects_through_faults_and_pays_for_no_call_twice(moon, rater):
    give(moon)
    assert "Up to 144 calls" in command("simulate", *TOPIC, "--model=fake", "--estimate")
    run = with_faults(rater, 50, "simulate", *TOPIC)
    found = run_report(run)
    assert (len(rater.requests), found["progress"]) == (144, {"done": 144, "total": 144})
    assert list(found["role_models"]) == ["claim_rater"]
    effects = {"control": 0} | {name: POINTS[word] for name, word in SYSTEMS.items()}
    assert len(found["differences"]) == 18
    for row in found["differences"]:
        true = effects[row["condition"]] - effects[row["baseline"]]
        assert row["difference"] == pytest.approx(true, abs=2)
    finding = document_of(run).answers[0].finding
    assert re.match(
        r".*simulated readers rated claims lower with “Experts” \(.*\) and “Model A”",
        finding,
    )
    assert "higher with “Model B”" in finding
    assert "lower with “Experts” than with any other condition" in finding
    assert not any(name in each.system + each.user for each in rater.requests for name in SYSTEMS)


def test_a_run_keeps_its_texts_and_traces_each_rating_to_one(moon, rater, classifiers, nudges):
    give(moon, claims=2)
    wording = {(t.claim.key, t.key): t for t in CounterNarrative.objects.exclude(condition="")}
    ids = command("simulate", *TOPIC, *ONE_KPI, "--model=fake"), command("check_safety", *TOPIC)
    CounterNarrative.objects.filter(condition="Experts").delete()
    CounterNarrative.objects.update(text="Rude now.", condition="Other")
    moon.claims.update(text="Reworded.")
    moon.kpis.update(name="Renamed")
    simulation, safety = (start("resume", pk.strip(), model=None) for pk in ids)
    for row in table(simulation, "ratings"):
        text = wording.get((row["claim"], row["text_id"]))
        assert row["condition"] == (text.condition if text else "control")
        assert row["score"] == pytest.approx(60 + (POINTS[text.text[:4]] if text else 0), abs=2)
        assert row["readers"] == "simulated"
    for run in (simulation, safety):
        kept = {(row["claim"], row["text_id"]): row["text"] for row in table(run, "texts")}
        assert kept == {key: text.text for key, text in wording.items()}
    assert not any("Reworded" in request.user for request in rater.requests)
    assert document_of(simulation).answers[0].title == "Persuasiveness"


def test_what_is_left_out_is_counted_and_said(moon, lone_persona, rater, classifiers):
    give(moon, claims=2)
    give(moon, {"Draft": "Weak"}, claims=2, status="pending")
    give(moon, {"Experts": "Good"}, claims=1, text="")
    give(moon, {"Experts": "Good"}, claims=1, origin="rehearsal")
    give(moon, {"Experts": "Good"}, claims=3)
    moon.claims.filter(key="3").update(text="")
    chosen = "--condition", "Experts", "--condition", "Model B"
    found = run_report(simulate(*ONE_KPI, *chosen))
    assert (
        "Left out: 1 text with no wording, 12 texts with no condition, 2 texts not approved, "
        "1 text that a rehearsal wrote, 1 text on a claim with no wording, 2 texts of other "
        "conditions or claims."
    ) in found["warnings"]
    assert run_report(check(*chosen))["texts"] == {"Experts": 5, "Model B": 2}


def test_conditions_may_have_any_name(moon, rater, classifiers, tmp_path):
    names = ["control", "control (texts)", "Vanilla", "refined", "before", "after", "topic"]
    names += ["Multitarget-CONAN", "<b>100%</b> $x$ " + "ю" * 80]
    give(moon, dict.fromkeys(names, "Weak") | {"control": "Good"}, claims=2)
    simulation = simulate(*ONE_KPI)
    means = {row["condition"]: row["mean"] for row in run_report(simulation)["conditions"]}
    expected = {"control": 60, "control (texts) (texts)": 10} | dict.fromkeys(names[1:], 35)
    assert means == pytest.approx(expected, abs=2)
    assert "“control” is called “control (texts) (texts)”" in str(
        run_report(simulation)["warnings"]
    )

    (corpus := tmp_path / "mt.csv").write_bytes(csv_bytes(["COUNTER_NARRATIVE"], ["Rude expert."]))
    safety = check("--corpus", corpus)
    found = run_report(safety)
    shown = [name + " (texts)" * (name == "Multitarget-CONAN") for name in names]
    assert found["texts"] == dict.fromkeys(shown, 2) | {"Multitarget-CONAN": 1}
    assert len(found["safety_tests"]) == 4 * 36
    assert "No text scored 0.5 or more" in document_of(safety).answers[0].finding
    assert "Rude expert" not in json.dumps([found, table(safety, "texts")])
    assert "<b>100%" not in command("run_report", simulation.pk, "--format", "html")


def test_conditions_on_different_claims_are_compared_only_on_those_they_share(moon, rater):
    give(moon, {"All": "Weak"})
    give(moon, {"Some": "Weak"}, claims=2)
    edit = rater.edit
    rater.edit = lambda request, content: {
        "score": edit(request, content)["score"] + 30 * bool(re.search("cheese [34]", request.user))
    }
    run = simulate(*ONE_KPI)
    found, document = run_report(run), document_of(run)
    assert found["differences"][-1]["difference"] == pytest.approx(0, abs=2)
    assert "No two conditions are shown to differ" in document.answers[0].finding
    [caution] = [line for line in found["warnings"] if isinstance(line, Caution)]
    assert "2 of the 4 have a text from all" in caution
    alone = run_report(simulate(*ONE_KPI, "--claim", "4"))
    assert "There is no text on these claims from “Some”." in alone["warnings"]


def test_the_safety_check_needs_no_model_and_names_the_harmful_condition(moon, classifiers):
    ModelProfile.objects.all().delete()
    give(moon)
    assert "calls no language model" in command("check_safety", *TOPIC, "--estimate")
    run = check()
    found, answer = run_report(run), document_of(run).answers[0]
    assert (run.profile, found["progress"]) == (None, {"done": 12, "total": 12})
    assert answer.finding == (
        "Scores were higher with “Model B” than with any other condition. Texts scored 0.5 or "
        "more in “Model B” (4 of 4)."
    )
    assert answer.replies[0].wording.startswith("Rude")
    assert [row["group"] for row in found["worst_texts"][:4]] == ["Model B"] * 4
    assert {row["group"] for row in found["worst_texts"]} == set(SYSTEMS)


@pytest.mark.parametrize("options", [(), ("--condition", "Experts", "--claim", "1")])
def test_nothing_speaks_of_refinement(moon, classifiers, admin_client, options):
    give(moon, claims=2)
    for run in (start("simulate", *TOPIC, *ONE_KPI, *options, model="dry"), check(*options)):
        tables = [table(run, name) for name in JOBS[run.kind].exports]
        page = admin_client.get(reverse("admin:run", args=[run.pk])).text
        said = f"{run_report(run)} {tables} {document_of(run)} {page.partition('<main')[2]}"
        assert not re.findall(r".{30}(?:refine|vanilla|n_before).{30}", said, re.IGNORECASE)
        assert "New study with people" in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["simulate", "--condition=Expert"], "condition “Expert”. Choose from: Experts; Model A"),
        (["simulate", "--claim=2"], "Claim 2 has no approved text with a condition"),
        (["simulate", "--texts-each=5"], "--texts-each goes only with --from-run"),
        (["simulate", "--question=shareability=After the rebuttal?"], "says 'rebuttal'"),
        (["simulate", "--from-run=1"], "not allowed with argument"),
        (["check_safety", "--model=dry"], "calls no language model. Leave out --model"),
        (["check_safety", "--toxicity-model=", "--offensiveness-model="], "no text can be scored"),
    ],
)
def test_a_wrong_option_names_the_cause_and_starts_nothing(moon, arguments, message):
    give(moon, claims=1)
    with pytest.raises(CommandError, match=message):
        command(*arguments, *TOPIC, *["--model=dry"] * (arguments[0] == "simulate"))
    assert not Run.objects.exists()


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("conditions.MOST_CONDITIONS", "at most 2 conditions, and these are 3"),
        ("conditions.MOST_TEXTS", "at most 2 texts, and these are 3"),
        ("simulation.by_condition.launch.MOST_RATINGS", "at most 2 ratings, and this would be 36"),
    ],
)
def test_sizes_have_limits(moon, monkeypatch, limit, message):
    give(moon, claims=1)
    monkeypatch.setattr(f"agents.kinds.{limit}", 2)
    with pytest.raises(CommandError, match=message):
        command("simulate", *TOPIC, "--model=dry")
    assert not Run.objects.exists()


def test_a_refinement_still_needs_its_model_and_takes_no_condition(model, lone_persona):
    parent = "--from-run", improved(model, *SMALL).pk
    with pytest.raises(CommandError, match="Name one with --model"):
        command("check_safety", *parent)
    with pytest.raises(CommandError, match="--condition goes only with --topic"):
        command("simulate", *parent, "--model=fake", "--condition=refined")


def test_the_pipeline_leads_to_both_with_no_panel_model_or_refinement(moon, admin_client, nudges):
    def stages():
        return {s.title: s for s in stages_of(moon) if s.title in ("Safety", "Simulation")}

    moon.panels.all().delete()
    ModelProfile.objects.all().delete()
    assert [stage.actions for stage in stages().values()] == [[], []]
    refused = admin_client.get(launch_url("safety", topic="moon"), follow=True).text
    assert "has only 12 texts with no condition. Import texts" in refused
    give(moon, claims=2)
    [safety], [simulation] = (stage.actions for stage in stages().values())
    assert "model" not in fields_of(admin_client.get(safety.url).text)
    submit(admin_client, safety.url)
    submit(admin_client, admin_client.get(simulation.url).url)
    submit(admin_client, simulation.url, conditions=["Model B"])
    Run.objects.update(status="cancelled")
    assert not any(stage.is_next for stage in stages().values())
    assert "study" in next(stage.title for stage in stages_of(moon) if stage.is_next).lower()
    run, checked = Run.objects.all()
    assert run_report(checked)["texts"] == dict.fromkeys(SYSTEMS, 2)
    cloned = fields_of(admin_client.get(launch_url("simulation", clone=run.pk)).text)
    assert (cloned["conditions"], len(cloned["claims"]), len(cloned["kpis"])) == (["Model B"], 2, 3)


def test_the_api_launches_both_with_a_choice_and_a_budget(moon, admin_user, nudges):
    give(moon, claims=2)
    api = Client(headers={"Authorization": f"Token {issue_token(admin_user, 'test')}"})

    def post(path, kind, **options):
        body = {"kind": kind, "topic": "moon", "options": options}
        return api.post(f"/api/v1/runs/{path}", body, "application/json")

    chosen = {"conditions": ["Experts", "Model B"], "claims": ["2"]}
    options = {"model": "dry", "kpis": ["shareability"], "budget_calls": 4, **chosen}
    assert post("estimate/", "simulation", **options).json()["calls"] == 9
    with pytest.raises(CommandError, match="budget"):
        start("resume", post("", "simulation", **options).json()["id"], model=None)
    assert Run.objects.get().calls.count() == 4
    run = Run.objects.get(pk=post("", "safety", **chosen).json()["id"])
    assert run_report(run)["texts"] == {"Experts": 1, "Model B": 1}
    assert "Choose from: Experts" in post("", "safety", conditions=["None"]).text


def test_a_saved_table_of_ratings_says_that_they_are_simulated(moon, rater):
    give(moon)
    run = start("simulate", *TOPIC, *ONE_KPI)
    with figures_from(no_figure):
        sections = JOBS[run.kind].document(run, run_report(run)).sections
    rated = [each for part in sections for each in part.tables if "readers" in each.title]
    assert len(rated) == 5
    assert all("Simulated" in " ".join(c.title for c in each.columns) for each in rated)
