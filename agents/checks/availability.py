"""A classifier that cannot be loaded, as a stalled item that its run can finish without."""

from agents.models import Run
from agents.roles.crew import Stalled
from agents.runs import stalls
from agents.runs.lease import Lease


def ask_to_go_without(run: Run, lease: Lease, classifier: str, fault: str) -> None:
    """Pauses the run at once, so that nothing is paid for before a researcher decides."""
    item = stalls.Item(_key(classifier), f"The {classifier} model")
    if item.key not in stalls.aside(run):
        stall = Stalled(item.key, fault)
        # No call has failed, so trying again costs nothing.
        stall.scopes = []
        stalls.set_aside(run, lease, [(item, stall)])
    stalls.require_decision(run)


def is_left_out(run: Run, classifier: str) -> bool:
    return stalls.left_out(run).filter(item=_key(classifier)).exists()


def _key(classifier: str) -> str:
    return f"{classifier}-model"
