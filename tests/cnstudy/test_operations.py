import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest
from django.core.management import CommandError
from django.db import OperationalError
from django.test import Client

from agents.models import ModelProfile
from agents.workers import report_in
from tests.factories import command
from tests.running import Site

CHECKOUT = Path(__file__).resolve().parents[2]


def test_health_follows_the_database_and_reports_the_worker(client, db, monkeypatch):
    assert client.get("/health/").json() == {"status": "ok", "database": True, "worker": False}
    report_in()
    assert client.get("/health/").json()["worker"] is True

    def away():
        raise OperationalError("password authentication failed")

    monkeypatch.setattr("cnstudy.serving.health.live_workers", away)
    response = client.get("/health/")
    assert (response.status_code, "password" in response.text) == (503, False)


def test_the_doctor_names_what_is_missing_and_prints_no_key(db, monkeypatch, settings, tmp_path):
    ModelProfile.objects.create(name="m", provider="anthropic", key_env="LAB_KEY", concurrency=1)
    settings.REDIS_URL = f"unix://{tmp_path}/absent"
    with pytest.raises(CommandError, match=r"broker, worker, key of m\.$"):
        command("doctor")
    settings.REDIS_URL = ""
    report_in()
    monkeypatch.setenv("LAB_KEY", "sk-very-secret")
    printed = command("doctor")
    assert ("LAB_KEY is set" in printed, "very-secret" in printed) == (True, False)


def test_the_production_settings_pass_djangos_checks(tmp_path):
    site = Site(tmp_path, CNSTUDY_BASE_URL="https://study.example.org")
    checked = site.run("check", "--deploy", "--fail-level", "DEBUG").stdout
    assert "no issues (0 silenced)" in checked
    assert "cnstudy migrate" in site.run("doctor", check=False).stdout


def test_only_a_proxy_that_says_http_is_redirected(settings, db):
    settings.MIDDLEWARE = ["cnstudy.serving.proxy.assume_https", *settings.MIDDLEWARE]
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    settings.SECURE_SSL_REDIRECT = True
    said = ({}, {"X-Forwarded-Proto": "http"})
    assert [Client().get("/health/", headers=each).status_code for each in said] == [200, 301]


@pytest.mark.slow
def test_installed_from_a_wheel_it_serves_a_styled_page_in_hebrew_and_finishes_a_run(tmp_path):
    """The wheel goes into a folder of its own. Its dependencies are those already installed."""
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(CHECKOUT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    options = ["--no-compile", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    install = ["install", *options, "--target", target, source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    shutil.rmtree(source)
    site = Site(tmp_path, PYTHONPATH=str(target), PYTHONSAFEPATH="1")
    # A mark that only the installed copy has.
    with (target / "cnstudy/_assets/static/cnstudy/judging.css").open("a") as styles:
        styles.write(".installed {}")

    with site.started("demo", "--bare", "--port", 0) as server:
        link = server.find(r"Annotator: +(\S+)")
        assert "cnstudy/judging.css" in urlopen(link).read().decode()
        styles = urlopen(f"{link.split('/judge/')[0]}/static/cnstudy/judging.css").read()
        assert (b".replies" in styles, b".installed" in styles) == (True, True)
        site.run("edit_study", "demo", "--language", "he")
        assert "לפני שמתחילים" in urlopen(link).read().decode()
        short = ("--claim", 1, "--kpi", "shareability", "--iterations", 1, "--no-confirm")
        run = site.run("refine", "--topic", "everyday-myths", "--model", "rehearsal", *short).stdout
        site.wait_for_run(run)
        assert site.execute("SELECT status FROM agents_run") == [("done",)]
