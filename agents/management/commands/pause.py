from agents.runs import control
from agents.runs.commands import ControlCommand


class Command(ControlCommand):
    help = "Pause a run. Calls in flight still end, and are saved."
    action = staticmethod(control.pause)
