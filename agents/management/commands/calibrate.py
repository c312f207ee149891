from agents.kinds.calibration.form import CalibrationForm
from agents.management.base import FormCommand


class Command(FormCommand):
    help = "Have a panel judge the pairs of a human study, in both orders. Prints the run's id."
    form = CalibrationForm
