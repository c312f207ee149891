"""A stored report must not outlive the code that made it."""

from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from sys import stdlib_module_names

import grimp
import pytest

from annotation.reports import version

OURS = ("agents", "analysis", "annotation", "cnstudy")


@pytest.fixture(scope="module")
def imports():
    """Every import in the source, also those inside functions."""
    return grimp.build_graph(*OURS, include_external_packages=True, cache_dir=None)


def test_it_hashes_every_module_that_a_report_s_builder_reaches(imports, monkeypatch):
    read, real = set(), Path.read_bytes
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", lambda file: read.add(file) or real(file) + b"#")
        edited = version.code_version.__wrapped__()
    assert edited != version.code_version()

    builder = "annotation.reports.building"
    reached = {builder, *imports.find_upstream_modules(builder)}
    assert {"analysis.report", "annotation.exports.rows", "annotation.models"} < reached
    files = {Path(find_spec(name).origin) for name in reached if name.startswith(OURS)}
    assert files - read == set()


def test_it_names_every_library_that_analysis_computes_with(imports):
    modules = imports.find_descendants("analysis")
    used = {name for each in modules for name in imports.find_modules_directly_imported_by(each)}
    # It only limits threads.
    libraries = {name for name in used if not name.startswith(OURS)} - {"threadpoolctl"}
    owners = metadata.packages_distributions()
    needed = {owners[name][0].replace("_", "-") for name in libraries - stdlib_module_names}
    assert needed == set(version._LIBRARIES)
