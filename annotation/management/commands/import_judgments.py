from typing import Any

from annotation.imports.judgments import plan_judgments
from annotation.management.answers import AnswerImportCommand


class Command(AnswerImportCommand):
    help = "Make a closed study of a file with annotator, claim, left, right, kpi, left_chosen."

    def handle(self, *args: Any, **options: Any) -> None:
        file, how = (self.read(options["file"]), options["file"]), self.read_options(options)
        where = options["study"], options["topic"]
        result = self.store(lambda: plan_judgments(*file, *where, options=how), options)
        ties = f" Ties: {result.ties}." if result.ties else ""
        self.report(
            result,
            f"Study {result.study.slug} in topic {result.study.topic.slug}: "
            f"judgments added {result.added}, unchanged {result.unchanged}.{ties}",
        )
