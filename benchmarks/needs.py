"""What some benchmarks need beside cnstudy. Each function returns the arguments that name it."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from benchmarks.scratch import KEPT, ROOT

POTATO = "potato-annotation==2.12.1"
EVALICA = "evalica==0.4.2"
GEPA = "gepa==0.1.4"
GGUF = "gguf==0.19.0"


class Unavailable(Exception):
    """Says what is missing, and how to supply it."""


def potato() -> list[str]:
    """In an environment of its own, since its requirements are not ours."""
    folder = KEPT / POTATO.replace("==", "-")
    if not (installed := folder / "installed").exists():
        _install(POTATO, sys.executable, "-m", "venv", folder)
        _install(POTATO, folder / "bin/pip", "install", "-q", "--disable-pip-version-check", POTATO)
        installed.touch()
    return ["--potato", str(folder / "bin/potato")]


def models() -> list[str]:
    if not find_spec("sentence_transformers"):
        _install("the models extra", "make", "install-models")
    return []


def pilot_file() -> list[str]:
    if not (path := Path(os.environ.get("CNSTUDY_PILOT_FILE", ""))).is_file():
        raise Unavailable(
            "It needs the paper's pilot judgments, which cnstudy does not ship. "
            "Name the file in CNSTUDY_PILOT_FILE: see docs/evidence.md."
        )
    return [str(path.resolve())]


def evalica() -> list[str]:
    if not (path := Path(os.environ.get("CNSTUDY_LLMFAO_FILE", ""))).is_file():
        raise Unavailable(
            "It needs LLMFAO's votes, which cnstudy does not ship. "
            "Name the file in CNSTUDY_LLMFAO_FILE: see docs/evidence.md."
        )
    if not find_spec("evalica"):
        _install(EVALICA, sys.executable, "-m", "pip", "install", "-q", EVALICA)
    return ["--llmfao", str(path.resolve())]


def gepa() -> list[str]:
    if not find_spec("gepa"):
        _install(GEPA, sys.executable, "-m", "pip", "install", "-q", GEPA)
    return []


def cluster() -> list[str]:
    postgres = shutil.which("pg_ctl") or any(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    if not (postgres and shutil.which("redis-server")):
        raise Unavailable("It needs PostgreSQL and redis-server. Install both.")
    return ["--cluster"]


def llama_server() -> list[str]:
    if not (program := shutil.which(os.environ.get("CNSTUDY_LLAMA_SERVER") or "llama-server")):
        raise Unavailable(
            "It needs llama.cpp, which conda-forge has. "
            "Put llama-server on the PATH, or name it in CNSTUDY_LLAMA_SERVER."
        )
    models()
    if not find_spec("gguf"):
        _install(GGUF, sys.executable, "-m", "pip", "install", "-q", GGUF)
    return [program]


def _install(what: str, *command: object) -> None:
    print(f"Installing {what}: {' '.join(map(str, command))}", flush=True)
    if subprocess.run(list(map(str, command)), cwd=ROOT).returncode:
        raise Unavailable(f"Could not install {what}. The reason is above.")
