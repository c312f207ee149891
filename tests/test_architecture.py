"""The layout that docs/architecture.md describes, and its examples."""

import ast
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from agents.runs.inputs import Inputs
from agents.runs.jobs import JOBS
from tests.databases import TEMPLATES

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
PACKAGES = ("agents", "analysis", "annotation", "cnstudy")


def folders_in(folder):
    return {file.parent.name for file in folder.glob("*/__init__.py")}


def test_no_folder_has_more_than_twelve_modules():
    folders = (file.parent for name in PACKAGES for file in (ROOT / name).rglob("__init__.py"))
    # Django finds commands and migrations in one flat folder each.
    ours = [folder for folder in folders if folder.name not in ("commands", "migrations")]
    assert len(ours) > len(PACKAGES)
    assert [folder for folder in ours if len(list(folder.glob("*.py"))) > 12] == []
    assert len(folders_in(ROOT / "agents")) <= 13


@pytest.mark.parametrize("package", PACKAGES)
def test_the_map_has_every_folder_and_no_other(package):
    section = PAGE.split(f"### {package}:")[1].split("\n#")[0]
    assert set(re.findall(r"`(\w+)/`", section)) == folders_in(ROOT / package)


def test_every_kind_is_a_folder_of_the_same_shape_with_its_own_inputs():
    folders = {kind: kind.replace("-", "_") for kind in JOBS}
    assert set(folders.values()) == folders_in(ROOT / "agents/kinds")
    for kind, folder in folders.items():
        package, job = f"agents.kinds.{folder}", JOBS[kind]
        for module in ("launch", "steps", "report"):
            import_module(f"{package}.{module}")
        assert job is import_module(f"{package}.job").JOB
        assert (job.form.__module__, job.form.kind) == (f"{package}.form", kind)
        assert job.inputs.__module__ == f"{package}.inputs"
        assert issubclass(job.inputs, Inputs)


def untyped_reads(source):
    """The lines that reach a run's inputs or results past their models, and so past mypy."""

    def is_one(node):
        if isinstance(node, ast.Attribute):
            is_a_job = ast.unparse(node.value) == "job"
            owner_is_a_run = re.search(r"run|parent|refinement", ast.unparse(node.value))
            return (node.attr == "inputs" and not is_a_job) or (
                node.attr == "results" and owner_is_a_run
            )
        lookup = getattr(node, "arg", None) or getattr(node, "value", None)
        return isinstance(lookup, str) and re.match(r"(\w+__)?(inputs|results)__", lookup)

    if not re.search(r"(inputs|results)__|\.(inputs|results)\b(?! import)", source):
        return []
    return [node.lineno for node in ast.walk(ast.parse(source)) if is_one(node)]


def test_inputs_and_results_are_read_through_their_models_alone():
    faults = "run.inputs['a']\nrun.parent.results\nfilter(inputs__a=1)\nF('run__inputs__a')"
    assert sorted(untyped_reads(faults)) == [1, 2, 3, 4]
    files = [file for name in PACKAGES for file in (ROOT / name).rglob("*.py")]
    readers = [file for file in files if untyped_reads(file.read_text(encoding="utf-8"))]
    assert readers == [ROOT / "agents/runs/inputs.py"]
    for template in (ROOT / "templates").rglob("*.html"):
        assert not re.search(r"run\.(inputs|results)\b", template.read_text(encoding="utf-8"))


@pytest.mark.slow
def test_the_examples_work_when_they_are_added_as_the_page_says(tmp_path):
    for name in (*PACKAGES, "tests"):
        # With the bytecode and its files' times, so that nothing is compiled again.
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("docs", "fixtures", "static", "templates"):
        (tmp_path / name).symlink_to(ROOT / name)
    examples = re.findall(r"```(?:python|text)\n(.*?)\n(.*?)```", PAGE, re.DOTALL)
    for heading, code in examples:
        name, listing = re.fullmatch(r"# (\S+\.py)(?:, in (\w+))?", heading).groups()
        file = tmp_path / name
        if listing:
            opening = rf"^{listing}\b.* = [({{]\n"
            code, found = re.subn(opening, rf"\g<0>{code}", file.read_text(), flags=re.MULTILINE)
            assert found == 1
        file.parent.mkdir(exist_ok=True)
        file.write_text(code)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    # It need not migrate a database again.
    if TEMPLATES.exists():
        shutil.copytree(TEMPLATES, tmp_path / TEMPLATES.relative_to(ROOT))

    environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    environment |= {"PYTHONPATH": str(tmp_path), "DATABASE_URL": ""}
    plugins = ["--disable-plugin-autoload", "-p", "pytest_django.plugin"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", *plugins, "tests/architecture_examples.py"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert "3 passed" in result.stdout, result.stdout + result.stderr
