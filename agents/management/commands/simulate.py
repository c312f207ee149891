from agents.kinds.simulation.form import SimulationForm
from agents.management.base import FormCommand


class Command(FormCommand):
    help = "Rate claims alone, beside vanilla texts and beside refined ones. Prints the run's id."
    form = SimulationForm
