from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from agents.models import ModelProfile
from agents.providers.base import ProviderError
from agents.roles.probe import probe
from annotation.management.base import DomainCommand, find


class Command(DomainCommand):
    help = "Have a model rate one reply, as in a run, to see that its profile works."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, **options: Any) -> None:
        profile = find(ModelProfile.objects.all(), "name", options["name"])
        try:
            self.stdout.write(probe(profile.settings()))
        except ProviderError as error:
            raise CommandError(str(error)) from None
