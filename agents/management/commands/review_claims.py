import re
from argparse import ArgumentParser
from collections import defaultdict
from typing import Any

from agents.kinds.claims.report import cluster_rows
from agents.kinds.claims.review import Decision, Status, decide
from agents.models import Run
from analysis.phrases import count
from annotation.errors import InputError
from annotation.limits import ID
from annotation.management.base import DomainCommand, find


class Command(DomainCommand):
    help = "Accept, edit, merge or reject a claim extraction's drafts, and list them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", **ID.argument())
        numbers: dict[str, Any] = ID.argument() | {"nargs": "+", "action": "extend", "metavar": "N"}
        parser.add_argument("--accept", default=[], **numbers)
        parser.add_argument("--reject", default=[], **numbers)
        parser.add_argument("--merge", default=[], action="append", metavar="N=INTO")
        parser.add_argument("--edit", default=[], action="append", metavar="N=WORDING")
        parser.add_argument("--accept-rest", action="store_true", help="every undecided draft")

    def handle(self, *args: Any, **options: Any) -> None:
        run = find(Run.objects.all(), "pk", options["id"])
        chosen: dict[int, dict[str, Any]] = defaultdict(dict)

        def choose(number: int, status: str, **more: int) -> None:
            if "status" in chosen[number]:
                raise InputError(f"Cluster {number} is given more than one decision.")
            chosen[number] |= {"status": status, **more}

        for number in options["accept"]:
            choose(number, Status.ACCEPTED)
        for number in options["reject"]:
            choose(number, Status.REJECTED)
        for number, into in map(_split, options["merge"]):
            choose(number, Status.MERGED, into=_number(into))
        for number, wording in map(_split, options["edit"]):
            chosen[number]["wording"] = wording
        for row in cluster_rows(run) if options["accept_rest"] else []:
            own = chosen[row["cluster"]]
            if row["status"] == Status.UNDECIDED and own.get("wording", row["wording"]):
                own.setdefault("status", Status.ACCEPTED)

        added = decide(run, {number: Decision(**own) for number, own in chosen.items()})
        for row in cluster_rows(run):
            cells = (row[name] for name in ("cluster", "size", "status", "wording"))
            self.stdout.write("\t".join(map(str, cells)))
        self.note(f"{count(len(added), 'claim')} added to {run.topic.slug}.")


def _split(choice: str) -> tuple[int, str]:
    number, equals, value = choice.partition("=")
    if not equals:
        raise InputError(f"{choice!r} needs a cluster's number, then = and a value.")
    return _number(number), value


def _number(text: str) -> int:
    if not re.fullmatch(r"\d{1,18}", text.strip()):
        raise InputError(f"{text!r} is not a cluster's number.")
    return int(text)
