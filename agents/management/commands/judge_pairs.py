from agents.kinds.judge.form import JudgeForm
from agents.management.base import FormCommand


class Command(FormCommand):
    help = "Have a model judge a study's pairs, in both orders. Prints the run's id."
    form = JudgeForm
