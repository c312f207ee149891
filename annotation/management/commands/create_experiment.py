from argparse import ArgumentParser

from annotation.management.creating import Options, ScaleCommand
from annotation.management.study_settings import SCALE_FLAGS, flag_of, number
from annotation.models import Study, Topic
from annotation.models.studies.scale_faults import OF_EXPERIMENTS
from annotation.studies.scales.drafting import USUAL_CLAIMS_EACH, new_experiment


class Command(ScaleCommand):
    help = "Create a randomised experiment with a control arm, and print its links."
    new = staticmethod(new_experiment)
    fields = ("claims_per_annotator", *OF_EXPERIMENTS)

    def add_design(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--participants",
            dest="annotator_count",
            required=True,
            **number("annotator_count", "in all arms together"),
        )
        parser.add_argument(
            "--claims-per-participant",
            dest="claims_per_annotator",
            **number("claims_per_annotator", f"0 is all; default: {USUAL_CLAIMS_EACH}", low=0),
        )
        parser.add_argument(
            "--measure",
            dest="measures",
            metavar="NAME",
            action="append",
            help="belief, or a KPI's short name; repeatable; default: belief",
        )
        parser.add_argument(
            "--labelled", action="store_true", help="five labelled points, in place of 0 to 100"
        )
        for name in OF_EXPERIMENTS:
            parser.add_argument(flag_of(name), **SCALE_FLAGS[name])
        super().add_design(parser)

    def unsaved(self, topic: Topic, options: Options) -> Study:
        study = super().unsaved(topic, options)
        study.claims_per_annotator = study.claims_per_annotator or None
        return study
