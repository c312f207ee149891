from annotation.management.answers import AnswerExportCommand


class Command(AnswerExportCommand):
    help = "Export a study's judgments, one row a choice."
    table = "judgments"
