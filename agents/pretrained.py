"""What the embedding model and the classifiers share. They need the `models` extra."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from os.path import exists, isdir
from pathlib import Path

from annotation.errors import InputError

# Tokenizers are not thread-safe, and one model already takes every core.
one_at_a_time = threading.RLock()


class ModelUnavailable(InputError):
    """A run that meets this pauses with its message. Nothing stands in for the model."""


def best_device() -> str:
    import torch

    if torch.accelerator.is_available():
        return str(torch.accelerator.current_accelerator())
    return "cpu"


def names_folder(name: str) -> bool:
    """Whether a model's name points into this machine's files, and not at a hub."""
    return name.startswith(("/", ".", "~")) or name.count("/") > 1 or exists(name)


def resolved(name: str) -> str:
    """A folder by its full path, since a worker has another working folder. A hub name as it is."""
    name = name.strip()
    return str(Path(name).expanduser().resolve()) if name and names_folder(name) else name


@contextmanager
def loading(purpose: str, name: str) -> Iterator[None]:
    """Says which model could not be loaded, and why."""
    start = f"The {purpose} model {name} could not be loaded"
    if names_folder(name) and not isdir(name):
        raise ModelUnavailable(f"{start}: there is no such folder.")
    try:
        from transformers.utils import logging

        logging.disable_progress_bar()
        yield
    except ImportError as error:
        raise ModelUnavailable(
            f"{start}: {_cause(error)}. Run `make install-models`, then restart cnstudy and "
            "its workers."
        ) from error
    except Exception as error:  # The hub, the loaders and torch share no narrower class.
        advice = "" if names_folder(name) else " Its first use by name needs the network."
        raise ModelUnavailable(f"{start}: {_cause(error)}.{advice}") from error


def _cause(error: Exception) -> str:
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return lines[0][:300].rstrip(".")
