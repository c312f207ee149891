"""A provider, a kind of run and a command that were written against a release still run."""

import io
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from agents.runs.commands import LaunchCommand
from django.core.management import CommandError, call_command

from agents.kinds import KINDS
from agents.models import ModelProfile, Run
from agents.providers.registry import PROVIDERS, ProviderSpec
from agents.runs.launch import launch
from annotation.models import Topic
from tests.release.releases import each_release
from tests.release.using import command, fetched, printed, researcher

pytestmark = [pytest.mark.database, each_release]


@pytest.fixture(autouse=True)
def titles(monkeypatch):
    monkeypatch.setitem(KINDS, "titles", "tests.release.examples.titles.JOB")


class Acme(BaseHTTPRequestHandler):
    """Titles a claim with its last word."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        title = {"title": request["messages"][-1]["content"].split()[-1]}
        message = {"role": "assistant", "content": json.dumps(title)}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"model": request["model"], "choices": [choice]}).encode())


@pytest.fixture
def acme_url(monkeypatch):
    spec = ProviderSpec(
        label="Acme",
        default_model_id="acme-1",
        default_key_env="ACME_API_KEY",
        default_concurrency=4,
        implementation="tests.release.examples.acme:AcmeProvider",
        base_url="optional",
        takes_temperature=True,
    )
    monkeypatch.setitem(PROVIDERS, "acme", spec)
    monkeypatch.setenv("ACME_API_KEY", "invented")
    with HTTPServer(("127.0.0.1", 0), Acme) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def test_a_kind_of_run_is_launched_from_its_form_with_a_new_provider(lab, acme_url):
    command("add_model", "acme", "--provider", "acme", "--base-url", acme_url)
    browser, url = researcher(lab["username"]), "/admin/agents/run/add/titles/?topic=bats"
    form = {"model": ModelProfile.objects.get(name="acme").pk, "seed": 0, "budget_calls": 2}
    assert "4 calls" in browser.post(url, form | {"estimate": "1"}).text
    run_page = browser.post(url, form).url
    run = Run.objects.get(kind="titles")

    with pytest.raises(CommandError, match="paused"):
        command("resume", run.pk, "--foreground")
    assert printed(f"run_report {run.pk}")["progress"] == {"done": 2, "total": 4}
    command("resume", run.pk, "--no-budget", "--foreground")

    report = printed(f"run_report {run.pk}")
    assert report["titles"] == {"1": "blind.", "2": "hair.", "3": "mice.", "4": "blood."}
    assert (report["status"], report["reported_models"]) == ("done", ["acme-1"])
    assert "mice." in fetched(browser, run_page).text
    assert "Title the claim" in fetched(browser, "/admin/agents/run/prompts/titler.system/").text


class TitlesCommand(LaunchCommand):
    kind = "titles"

    def add_arguments(self, parser):
        parser.add_argument("--topic", required=True)
        super().add_arguments(parser)

    def create(self, setup, options):
        topic = Topic.objects.get(slug=options["topic"])
        claims = dict(topic.claims.values_list("key", "text"))
        return launch(self.kind, topic, setup, {"claims": claims})

    def started(self, run, options):
        self.stdout.write(f"{len(run.results)} titles")


def test_a_launch_command_of_ones_own_runs(lab):
    output = io.StringIO()
    options = ["--topic", "bats", "--model", "dry", "--seed", "7", "--foreground"]
    call_command(TitlesCommand(), *options, stdout=output, stderr=io.StringIO())
    run = Run.objects.get(kind="titles")
    assert output.getvalue() == f"{run.pk}\n4 titles\n"
    assert (run.status, run.seed, len(run.inputs["claims"])) == ("done", 7, 4)
