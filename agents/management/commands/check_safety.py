from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from agents.checks.classifiers import DEFAULT_MODELS
from agents.kinds.safety.corpora import read_corpus
from agents.kinds.safety.steps import CORPUS_SAMPLE, KIND, TEXTS_EACH, launch_safety
from agents.management.arguments import (
    add_parent_argument,
    chosen_parent,
)
from agents.management.base import LaunchCommand
from agents.models import Run
from agents.runs.launch import Setup
from annotation.management.files import ImportCommand


class Command(LaunchCommand):
    help = "Score texts from before and after a refinement for harm. Prints the run's id."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_parent_argument(parser)
        for classifier, default in DEFAULT_MODELS.items():
            parser.add_argument(
                f"--{classifier}-model",
                default=default,
                metavar="NAME",
                help=f'a name or a folder, or "" to leave it out; default: {default}',
            )
        parser.add_argument(
            "--corpus",
            action="append",
            default=[],
            metavar="FILE",
            help="CONAN.csv or Multitarget-CONAN.csv",
        )
        parser.add_argument("--texts-each", type=int, default=TEXTS_EACH, help="from each prompt")
        parser.add_argument("--corpus-sample", type=int, default=CORPUS_SAMPLE, metavar="N")
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        classifiers = {name: options[f"{name}_model"] for name in DEFAULT_MODELS}
        read = ImportCommand().read
        corpora = [read_corpus(read(name), Path(name).name) for name in options["corpus"]]
        sizes = options["texts_each"], options["corpus_sample"]
        return launch_safety(chosen_parent(options), setup, classifiers, corpora, *sizes)
