from typing import Any

from django.core.management import CommandError

from annotation.management.base import DomainCommand
from cnstudy.serving.diagnosis import diagnose


class Command(DomainCommand):
    help = "Check the database, disks, broker, worker, keys and address. Fails if one does."

    def prepare_database(self) -> None:
        """A database that is away or out of date is a finding."""

    def handle(self, *args: Any, **options: Any) -> None:
        failed = []
        for part, verdict, detail in diagnose():
            self.stdout.write(f"{verdict:8}{part}: {detail}")
            failed += [part] * (verdict == "FAILED")
        if failed:
            raise CommandError(f"Needs attention: {', '.join(failed)}.")
