from agents.kinds.safety.form import SafetyForm
from agents.management.base import FormCommand


class Command(FormCommand):
    help = "Score texts from before and after a refinement for harm. Prints the run's id."
    form = SafetyForm
