from agents.management.base import ControlCommand
from agents.runs import control


class Command(ControlCommand):
    help = "Pause a run. Calls in flight still end, and are saved."
    action = staticmethod(control.pause)
