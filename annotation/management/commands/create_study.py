from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from annotation.invites import invite_url
from annotation.management.base import DomainCommand, find
from annotation.models import Study, Topic
from annotation.studies import claims_with_texts, open_study, save_design


class Command(DomainCommand):
    help = "Create a pilot study with disjoint allocation, and print one invite link a line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--topic", required=True)
        parser.add_argument("--annotators", type=int, required=True)
        parser.add_argument("--pairs-per-claim", type=int, required=True, help="per annotator")
        parser.add_argument("--claim", action="append", help="default: all with approved texts")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--open", action="store_true", help="let annotators in at once")

    def handle(self, *args: Any, **options: Any) -> None:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        claims = [find(topic.claims.all(), "key", key) for key in options["claim"] or []]
        study = Study(
            topic=topic,
            slug=options["slug"],
            name=options["slug"],
            annotator_count=options["annotators"],
            pairs_per_claim=options["pairs_per_claim"],
            seed=options["seed"],
        )
        with transaction.atomic():
            save_design(study, claims or list(claims_with_texts(topic)), list(topic.kpis.all()))
            if options["open"]:
                open_study(study)
        for participant in study.participants.all():
            self.stdout.write(invite_url(participant))
        if not options["open"]:
            self.note(f"The links work once the study is open: cnstudy open_study {study.slug}")
