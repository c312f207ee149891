from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction

from agents.material.posts.importing import import_posts
from annotation.defaults import add_default_kpis
from annotation.imports.slugs import check_slug, name_from_slug
from annotation.management.files import ImportCommand
from annotation.models import Topic


class Command(ImportCommand):
    help = "Import posts for claim extraction and personas. Handles become pseudonyms."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--topic", required=True, metavar="SLUG", help="created if it is new")
        parser.add_argument("--name", default="", help="default: Posts 1, Posts 2, ...")

    def handle(self, *args: Any, **options: Any) -> None:
        slug, content = options["topic"], self.read(options["file"])
        check_slug(slug, "topic")
        with transaction.atomic():
            topic, is_new = Topic.objects.get_or_create(
                slug=slug, defaults={"name": name_from_slug(slug)}
            )
            if is_new:
                add_default_kpis(topic)
            result = import_posts(content, options["file"], topic, options["name"])
        for warning in result.warnings:
            self.note(f"Warning: {warning}")
        self.stdout.write(result.summary())
