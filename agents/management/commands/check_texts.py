from agents.kinds.checks.form import TextChecksForm
from agents.management.base import FormCommand


class Command(FormCommand):
    help = "Check texts' facts against their claims' sources, and print the run's id."
    form = TextChecksForm
