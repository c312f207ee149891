from agents.kinds.themes.form import AnalysisForm
from agents.management.base import FormCommand


class Command(FormCommand):
    help = "Compare a refinement's curves, peaks and deltas by theme. Prints the run's id."
    form = AnalysisForm
