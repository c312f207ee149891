"""What the embedding model and the classifiers share. They need the `models` extra."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from annotation.errors import InputError

# Tokenizers are not thread-safe, and one model already takes every core.
one_at_a_time = threading.RLock()


class ModelUnavailable(InputError):
    """A run that meets this pauses with its message. Nothing stands in for the model."""


def models_installed() -> bool:
    """Without importing them, which takes seconds."""
    return all(map(find_spec, ("torch", "transformers", "detoxify")))


def best_device() -> str:
    import torch

    if torch.accelerator.is_available():
        return str(torch.accelerator.current_accelerator())
    return "cpu"


def names_folder(name: str) -> bool:
    """Whether a model's name points into this machine's files, and not at a hub."""
    return name.startswith(("/", ".", "~")) or name.count("/") > 1 or _is_folder(name)


def resolved(name: str) -> str:
    """A folder by its full path, since a worker has another working folder. A hub name as it is."""
    name = name.strip()
    if not name or not names_folder(name):
        return name
    return str(Path.home() / name[2:] if name.startswith("~/") else Path(name).absolute())


@contextmanager
def loading(purpose: str, name: str, elsewhere: str = "") -> Iterator[None]:
    """Says which model could not be loaded, and why. `elsewhere` follows a failed download."""
    start = f"The {purpose} model {name} could not be loaded"
    if names_folder(name) and not _is_folder(name):
        raise ModelUnavailable(f"{start}: there is no such folder.")
    # Read when torch is first imported. By default its threads spin while they wait for each
    # other, which wastes much of their time when the server or another worker is busy too.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        from transformers.utils import logging

        logging.disable_progress_bar()
        yield
    except ImportError as error:
        raise ModelUnavailable(
            f"{start}: {_cause(error)}. Run “make install-models”, then restart cnstudy and "
            "its workers."
        ) from error
    except Exception as error:  # The hub, the loaders and torch share no narrower class.
        advice = (
            "" if names_folder(name) else f" Its first use by name needs the network.{elsewhere}"
        )
        raise ModelUnavailable(f"{start}: {_cause(error)}.{advice}") from error


def _is_folder(name: str) -> bool:
    try:
        return Path(name).is_dir()
    except OSError:  # Too long a name, or one that may not be read.
        return False


def _cause(error: Exception) -> str:
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return lines[0][:300].rstrip(".")
