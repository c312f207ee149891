from argparse import BooleanOptionalAction
from typing import Any

from django.core.management.base import CommandParser

from annotation.errors import InputError
from annotation.management.base import DomainCommand, find
from annotation.models import Study
from annotation.studies.scales.planner import INPUTS, OF_THE_DESIGN, Plan, Size, plan_from


class Command(DomainCommand):
    help = "Print the people and pay that an experiment needs, and what a budget can detect."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--study", metavar="SLUG", help="start from this experiment's design")
        for name, one in INPUTS.items():
            about = f"{one.label}. {one.about}".replace("%", "%%")
            parser.add_argument(_flag(name), metavar="N", **one.limit.argument(about))
        parser.add_argument(
            "--asks-before", action=BooleanOptionalAction, help="a rating before; default: yes"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        study = find(Study.objects.all(), "slug", options["study"]) if options["study"] else None
        if study and (fixed := [name for name in OF_THE_DESIGN if options[name] is not None]):
            raise InputError(
                f"The design of “{study.name}” decides {_flag(fixed[0])}. Leave out that flag, or "
                "--study."
            )
        plan = plan_from({name: options[name] for name in (*INPUTS, "asks_before")}, study)
        sizes = plan.sizes
        for size in sizes:
            self.stdout.write(" ".join(size.sentences))
        self.stdout.write("\nThis assumes:\n" + "\n".join(f"- {line}" for line in plan.assumptions))
        if sizes[0].is_possible and (study is None or study.status == Study.Status.DRAFT):
            self.note(f"\nFor a draft of {sizes[0].people:,}: {_way_on(plan, sizes[0], study)}")
            if study is None:
                self.note(plan.left_to_choose)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _way_on(plan: Plan, size: Size, study: Study | None) -> str:
    command = f"edit_study {study.slug}" if study else "create_experiment SLUG --topic TOPIC"
    command += " --labelled" * (plan.is_labelled and not study)
    person = "annotator" if study else "participant"
    return (
        f"cnstudy {command} --{person}s {size.people} "
        f"--claims-per-{person} {plan.assumed.claims_each} --planned-effect {size.effect:g} "
        f"--planned-sd {plan.assumed.sd:g} --{'no-' * (not plan.assumed.asks_before)}asks-before"
    )
