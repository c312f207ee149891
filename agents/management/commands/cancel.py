from agents.runs import control
from agents.runs.commands import ControlCommand


class Command(ControlCommand):
    help = "End a run for good. What it has finished is kept."
    action = staticmethod(control.cancel)
