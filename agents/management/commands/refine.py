from agents.kinds.refinement.form import RefinementForm
from agents.management.base import FormCommand


class Command(FormCommand):
    help = "Refine one generator's prompt for each claim and KPI, and print the run's id."
    form = RefinementForm
