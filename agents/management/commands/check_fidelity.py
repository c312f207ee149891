from agents.kinds.fidelity.form import FidelityForm
from agents.management.base import FormCommand


class Command(FormCommand):
    help = "Test whether personas know their authors' held-out posts. Prints the run's id."
    form = FidelityForm
