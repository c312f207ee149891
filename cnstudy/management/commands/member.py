from argparse import ArgumentParser
from typing import Any

from annotation.access.members import remove_member, set_member
from annotation.management.base import DomainCommand, find
from annotation.models import Membership, Topic
from cnstudy.models import User

RIGHTS = {"spend": "may start runs", "sensitive": "sees personas and calls"}


class Command(DomainCommand):
    help = "Give an account a role in a topic, or remove it. A right that is not named is kept."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--topic", required=True)
        parser.add_argument("--role", required=True, choices=[*Membership.Role.values, "none"])
        for right, meaning in RIGHTS.items():
            either = parser.add_mutually_exclusive_group()
            either.add_argument(f"--{right}", action="store_true", help=meaning)
            either.add_argument(f"--no-{right}", action="store_true", help="takes that away")

    def handle(self, *args: Any, **options: Any) -> None:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        user = find(User.objects.all(), "username", options["username"])
        if options["role"] == "none":
            remove_member(topic, user)
        else:
            named = [False if options[f"no_{name}"] else options[name] or None for name in RIGHTS]
            member = set_member(topic, user, options["role"], *named)
            self.note(f"{member}: {member.rights}.")
