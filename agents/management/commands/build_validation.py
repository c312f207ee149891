from agents.kinds.validation.form import SourceForm
from agents.management.base import FormCommand


class Command(FormCommand):
    help = "Draft the by-source validation study of a finished refinement."
    form = SourceForm
