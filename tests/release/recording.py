"""What is recorded of a release."""

import json
import lzma
import os
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode

from django.db import connection

from agents.models import Run
from agents.runs.jobs import JOBS
from annotation.models import Topic
from tests.release import surface
from tests.release.databases import new_database, working_in
from tests.release.lab import make_lab
from tests.release.using import command, judge, look, saved_calls

# The models, all of `analysis`, and each module that the docs name. A package stands for all in it.
OFFERED = [
    "agents.kinds",
    "agents.models",
    "agents.pilot",
    "agents.providers.anthropic_api",
    "agents.providers.base",
    "agents.providers.openai_compatible",
    "agents.providers.registry",
    "agents.roles.crew",
    "agents.roles.replies",
    "agents.roles.role",
    "agents.runs.commands",
    "agents.runs.forms",
    "agents.runs.jobs",
    "agents.runs.launch",
    "agents.runs.lease",
    "agents.runs.workload",
    "analysis",
    "annotation.access.admin",
    "annotation.admin.pages",
    "annotation.errors",
    "annotation.models",
    "annotation.queue_sql",
    "annotation.signals",
    "annotation.studies",
    "cnstudy.models",
]
EXPORTS = ["judgments", "assignments", "annotators", "feedback", "revisions", "codebook"]
QUICK_REPORT = "--consistency-permutations 20 --concordance-permutations 20 --bootstraps 20"
QUICK_SECTIONS = {
    "half": "consistency,concordance,rankings,split_half,agreement,position,strengths",
    "adaptive": "rankings,position",
    "first-source": "validation",
    "first-gap": "validation",
    "crowd": "position",
}
# What the launch forms have no default for.
NEW_STUDY = {"name": "Next"}
OPTIONS = {
    "personas": {"name": "Next", "audience": "hostile", "held_out": 2, "own": 2},
    "validation": NEW_STUDY,
    "gap-validation": NEW_STUDY,
}
# Work that a test does later differs in these.
TIMES = {"seconds", "submitted_at"}


def on_sqlite(folder, scratch):
    people = make_lab(scratch)
    (folder / "people.json").write_text(json.dumps(people, indent=1) + "\n")
    command("backup", folder / "backup.zip")
    stored = scratch / "stored.sqlite3"
    connection.cursor().execute("VACUUM INTO %s", [str(stored)])
    _compress(folder / "sqlite.db.xz", stored.read_bytes())
    _write_results(folder, scratch, stored, people)
    command("export_judgments", "half", "--output", folder / "judgments.csv")
    _write_surface(folder / "surface.json", people)


def on_postgresql(folder, scratch):
    command("restore", folder / "backup.zip")
    # Plain SQL, with no line that only psql reads.
    options = ["--no-owner", "--no-privileges", "--rows-per-insert=500"]
    dump = subprocess.check_output(["pg_dump", *options, os.environ["DATABASE_URL"]])
    lines = (line for line in dump.splitlines(keepends=True) if not line.startswith(b"\\"))
    _compress(folder / "postgresql.sql.xz", b"".join(lines))
    people = json.loads((folder / "people.json").read_text())
    _write_results(folder, scratch, connection.settings_dict["NAME"], people)


def _write_results(folder, scratch, stored, people):
    """For each engine, since PostgreSQL sorts JSON keys, and the order of some rows follows."""

    @contextmanager
    def copy():
        connection.close()
        with new_database(scratch / "copy", stored) as name, working_in(name, scratch / "copy"):
            yield
        shutil.rmtree(scratch / "copy")

    results = {"views": {}, "resumed": {}, "judged": {}}
    for name, views in _views().items():
        with copy():
            results["views"][name] = _seen(views, people)
    for run in Run.objects.filter(status__in=Run.RESUMABLE):
        with copy():
            command("resume", run.pk, "--no-budget", "--foreground")
            views = _timeless(_seen(_run_files(run), people))
            resumed = {"id": run.pk, "calls": saved_calls(run.pk), "views": views}
            results["resumed"][_name(run)] = resumed
    for slug, links in people["links"].items():
        with copy():
            screens = {link: judge(link) for link in links}
            views = _timeless(_seen([f"command export_judgments {slug}"], people))
            results["judged"][slug] = {"screens": screens, "views": views}
    _compress(folder / f"{connection.vendor}.json.xz", json.dumps(results, indent=1).encode())


def _seen(views, people):
    return {view: look(view, people) for view in views}


def _name(run):
    return f"run-{run.pk}-{run.kind}-{run.status}"


def _run_files(run):
    report = f"command run_report {run.pk}"
    return [report, *(f"{report} --table {name}" for name in JOBS[run.kind].exports)]


def _views():
    """By the name of the test that will look at them."""
    views = {}
    for run in Run.objects.order_by("pk"):
        views[_name(run)] = [*_run_files(run), f"page /admin/agents/run/{run.pk}/"]
        if JOBS[run.kind].clone and run.status != "paused":
            views[_name(run)].append(f"form /admin/agents/run/add/{run.kind}/?clone={run.pk}")
    for slug, sections in QUICK_SECTIONS.items():
        views[f"study-{slug}"] = [
            *(f"command export_{name} {slug}" for name in EXPORTS),
            f"command report {slug} --sections {sections} {QUICK_REPORT}",
        ]
    topic = Topic.objects.get()
    views["topic"] = [
        "command export_texts --topic bats",
        "command export_library --topic bats",
        *(f"page /admin/annotation/topic/{topic.pk}/{name}/" for name in ("pipeline", "rounds")),
    ]
    lists = ("topics", "claims", "texts", "studies", "participants", "judgments", "runs")
    views["api"] = [f"api /api/v1/{name}/?page_size=1000" for name in lists]
    return views


def _launches():
    parent = Run.objects.filter(kind="refinement").last().pk
    for kind, job in JOBS.items():
        options = ({"model": "dry"} if job.roles else {}) | OPTIONS.get(kind, {})
        start = f"parent={parent}" if job.form.needs_parent else "topic=bats"
        yield f"{kind} {start} {urlencode(options)}"
        if job.follow_up_form:
            yield f"{kind} parent={parent} {urlencode(options | NEW_STUDY)}"


def _timeless(value):
    if isinstance(value, dict):
        return {key: _timeless(each) for key, each in value.items() if key not in TIMES}
    return list(map(_timeless, value)) if isinstance(value, list) else value


def _compress(path, content):
    path.write_bytes(lzma.compress(content))


def _write_surface(path, people):
    modules = [module for name in OFFERED for module in surface.modules_in(name)]
    parts = {
        "commands": {name: surface.arguments(name) for name in surface.own_commands()},
        "launches": _seen((f"launch {launch}" for launch in _launches()), people),
        "routes": surface.routes(),
        "migrations": surface.migrations(),
        "python": {module: surface.offered_names(module) for module in modules},
    }
    path.write_text(_one_a_line(parts, depth=3) + "\n")


def _one_a_line(value, depth, indent=""):
    """JSON in which each flag, route and name has a line of its own."""
    if not (depth and isinstance(value, dict) and set(map(type, value.values())) - {bool}):
        return json.dumps(value)
    lines = (
        f"{indent} {json.dumps(key)}: {_one_a_line(each, depth - 1, indent + ' ')}"
        for key, each in value.items()
    )
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
