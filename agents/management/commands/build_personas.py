from agents.kinds.personas.form import BuildingForm
from agents.management.base import FormCommand


class Command(FormCommand):
    help = "Build a panel of personas from imported posts. Prints the run's id."
    form = BuildingForm
