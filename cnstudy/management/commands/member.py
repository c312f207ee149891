from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from annotation.access.members import remove_member, set_member
from annotation.management.base import DomainCommand, find
from annotation.models import Membership, Topic
from cnstudy.models import User


class Command(DomainCommand):
    help = "Give an account a role in a topic, or remove it. What is not named stays as it is."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--topic", required=True)
        parser.add_argument("--role", choices=[*Membership.Role.values, "none"])
        parser.add_argument("--spend", action=BooleanOptionalAction, help="may start runs")
        parser.add_argument(
            "--sensitive", action=BooleanOptionalAction, help="sees personas and calls"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        user = find(User.objects.all(), "username", options["username"])
        if options["role"] == "none":
            remove_member(topic, user)
        else:
            rights = options["role"], options["spend"], options["sensitive"]
            member = set_member(topic, user, *rights)
            self.note(f"{member}: {member.rights}.")
