from annotation.management.answers import AnswerExportCommand


class Command(AnswerExportCommand):
    help = "Export an experiment's responses, one row a participant, claim and measure."
    table = "responses"
