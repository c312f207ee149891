from argparse import ArgumentParser
from typing import Any

from annotation.allocation.summary import balance, design_warnings
from annotation.errors import InputError
from annotation.management.creating import CreateCommand, Options
from annotation.management.study_settings import flag_of, number
from annotation.models import Claim, Study, Topic
from annotation.studies.life_cycle import default_claims, save_design

# Options that set the study's field of the same name.
DESIGN: dict[str, dict[str, Any]] = {
    "compares": {
        "choices": [one.value for one in Study.ON_PAIRS],
        "help": "the question, for the report's words",
    },
    "ties": {"action": "store_true", "help": "offer “no preference”"},
    "claims_per_annotator": number(
        "claims_per_annotator", "each annotator sees only this many claims"
    ),
    "allocation": {"choices": Study.Allocation.values, "help": "default: disjoint"},
    "judges_per_pair": number(
        "judges_per_pair",
        "with --allocation shared (default: 2), or --compare-conditions (default: 1)",
        low=1,
    ),
    "anchor_pairs": number("anchor_pairs", "per claim, with --allocation anchored; default: 5"),
    "adaptive_aim": {"choices": Study.Aim.values, "help": "default: ranking"},
    "best_few": number("best_few", "with --adaptive-aim best; default: 5"),
    "fixed_percent": number("fixed_percent", "of an adaptive study's pairs; default: 25"),
    "practice_pairs": number("practice_pairs"),
    "check_pairs": number("check_pairs", "attention checks for each annotator"),
    "repeat_pairs": number("repeat_pairs"),
}
NEEDS_ALLOCATION = {"judges_per_pair": "shared", "anchor_pairs": "anchored"} | dict.fromkeys(
    ["adaptive_aim", "best_few", "fixed_percent"], "adaptive"
)


class Command(CreateCommand):
    help = "Create a study, and print one invite link a line, or the one link of a pool."

    def add_design(self, parser: ArgumentParser) -> None:
        parser.add_argument("--annotators", required=True, **number("annotator_count"))
        parser.add_argument("--pairs-per-claim", **number("pairs_per_claim", "per annotator"))
        parser.add_argument(
            "--compare-conditions",
            action="store_true",
            help="every two conditions meet on every claim; needs no --pairs-per-claim",
        )
        parser.add_argument(
            "--condition", action="append", help="a system that takes part; default: all"
        )
        parser.add_argument("--seed", default=0, **number("seed"))
        for name, details in DESIGN.items():
            parser.add_argument(flag_of(name), **details)

    def unsaved(self, topic: Topic, options: Options) -> Study:
        if options["compares"] == Study.Compares.SYSTEMS and options["pairs_per_claim"] is None:
            options["compare_conditions"] = True
        judges = None
        if options["compare_conditions"] and options["allocation"] in (None, "shared"):
            judges, options["judges_per_pair"] = options["judges_per_pair"], None
        _check_flags(options)
        study = Study(
            topic=topic,
            annotator_count=options["annotators"],
            pairs_per_claim=options["pairs_per_claim"],
            seed=options["seed"],
            **{name: options[name] for name in DESIGN if options[name] is not None},
        )
        if options["compare_conditions"]:
            study.compare_systems(options["condition"] or (), judges)
        return study

    def save(self, study: Study, claims: list[Claim], options: Options) -> list[str]:
        save_design(study, claims or default_claims(study), list(study.topic.kpis.all()))
        return design_warnings(study, balance(study))


def _check_flags(options: dict[str, Any]) -> None:
    for name, allocation in NEEDS_ALLOCATION.items():
        if options[name] is not None and options["allocation"] != allocation:
            raise InputError(f"{flag_of(name)} needs --allocation {allocation}.")
    if options["compare_conditions"]:
        if options["pairs_per_claim"] is not None:
            raise InputError("--compare-conditions decides the pairs. Leave out --pairs-per-claim.")
    elif options["condition"]:
        raise InputError("--condition needs --compare-conditions.")
    elif options["pairs_per_claim"] is None:
        raise InputError("Give --pairs-per-claim, or --compare-conditions for a study of systems.")
