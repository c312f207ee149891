from argparse import ArgumentParser
from typing import Any

from annotation.management.base import DomainCommand, find
from cnstudy.api.tokens import issue_token
from cnstudy.models import User


class Command(DomainCommand):
    help = "Print a new API token for an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="Made at the command line")

    def handle(self, *args: Any, **options: Any) -> None:
        user = find(User.objects.filter(is_staff=True), "username", options["username"])
        self.stdout.write(issue_token(user, options["name"]))
