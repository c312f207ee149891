"""What the commands that create a study share."""

from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from annotation.errors import InputError
from annotation.imports.slugs import check_slug
from annotation.management.base import DomainCommand, find
from annotation.management.study_settings import add_settings, apply_settings, number
from annotation.models import Claim, Study, Topic
from annotation.studies.invites import links_to_send
from annotation.studies.opening import open_and_warn
from annotation.studies.redrafting import settings_warnings
from annotation.studies.scales.scripted import Named, save_named
from annotation.studies.scales.typed import EXAMPLE
from annotation.studies.scales.warnings import draft_warnings

Options = dict[str, Any]


class CreateCommand(DomainCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--name", help="default: the short name")
        parser.add_argument("--topic", required=True)
        self.add_design(parser)
        parser.add_argument("--claim", action="append", help="default: all with approved texts")
        parser.add_argument("--enrolment", choices=Study.Enrolment.values, help="default: invited")
        parser.add_argument("--open", action="store_true", help="let people in at once")
        add_settings(parser)

    def add_design(self, parser: ArgumentParser) -> None:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        check_slug(options["slug"], "study")
        topic = find(Topic.objects.all(), "slug", options["topic"])
        claims = [find(topic.claims.all(), "key", key) for key in options["claim"] or []]
        study = self.unsaved(topic, options)
        study.slug, study.name = options["slug"], options["name"] or options["slug"]
        study.enrolment = options["enrolment"] or Study.Enrolment.INVITED
        apply_settings(study, options, self.note)
        of_design = self.save(study, claims, options)
        warnings = self.open(study) if options["open"] else settings_warnings(study)
        self.print_links(links_to_send(study))
        for warning in dict.fromkeys(warnings + of_design):
            self.note(warning)
        if not options["open"]:
            self.note(f"The links work once the study is open: cnstudy open_study {study.slug}")

    def unsaved(self, topic: Topic, options: Options) -> Study:
        raise NotImplementedError

    def save(self, study: Study, claims: list[Claim], options: Options) -> list[str]:
        """Returns what its researcher should be told."""
        raise NotImplementedError

    def open(self, study: Study) -> list[str]:
        return open_and_warn(study)


class ScaleCommand(CreateCommand):
    new: Callable[..., Study]
    # The options that set the study's field of the same name.
    fields: tuple[str, ...]

    def add_design(self, parser: ArgumentParser) -> None:
        parser.add_argument("--condition", action="append", help="repeatable; default: all")
        parser.add_argument(
            "--scale", action="append", help=f"one of your own, such as “{EXAMPLE}”; repeatable"
        )
        parser.add_argument(
            "--checks", dest="check_pairs", **number("check_pairs", "attention checks for each")
        )
        parser.add_argument("--seed", **number("seed", "default: one that no study has"))

    def unsaved(self, topic: Topic, options: Options) -> Study:
        names = ("annotator_count", "check_pairs", "seed", *self.fields)
        return self.new(topic, **{n: options[n] for n in names if options[n] is not None})

    def save(self, study: Study, claims: list[Claim], options: Options) -> list[str]:
        given = Named(
            claims,
            options["condition"] or (),
            measures=options["measures"] or (),
            own_scales=options["scale"] or (),
            labelled=options.get("labelled", False),
        )
        return save_named(study, given) + draft_warnings(study)

    def open(self, study: Study) -> list[str]:
        """A draft that cannot open is kept, since what it lacks is mended elsewhere."""
        try:
            return super().open(study)
        except InputError as error:
            raise InputError(
                f"{error}\nThe study is saved as a draft. Then: cnstudy open_study {study.slug}"
            ) from error
