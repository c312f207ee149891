from agents.management.base import ControlCommand
from agents.runs import control


class Command(ControlCommand):
    help = "End a run for good. What it has finished is kept."
    action = staticmethod(control.cancel)
