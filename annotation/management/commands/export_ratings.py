from annotation.management.answers import AnswerExportCommand


class Command(AnswerExportCommand):
    help = "Export a rating study's ratings, one row an annotator, text and KPI."
    table = "ratings"
