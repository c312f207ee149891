from argparse import ArgumentParser

from annotation.management.creating import ScaleCommand
from annotation.management.study_settings import number
from annotation.studies.scales.drafting import new_rating_study


class Command(ScaleCommand):
    help = "Create a study in which single replies are rated on scales, and print its links."
    new = staticmethod(new_rating_study)
    fields = ("ratings_per_text",)

    def add_design(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--annotators", dest="annotator_count", required=True, **number("annotator_count")
        )
        parser.add_argument("--ratings-per-text", required=True, **number("ratings_per_text"))
        parser.add_argument(
            "--kpi",
            dest="measures",
            metavar="NAME",
            action="append",
            help="its short name; repeatable; default: all, unless a --scale is given",
        )
        super().add_design(parser)
