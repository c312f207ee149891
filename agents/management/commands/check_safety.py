from agents.kinds.safety.form import TopicSafetyForm
from agents.management.base import FormCommand


class Command(FormCommand):
    help = (
        "Score texts for harm: a topic's, by condition, or those from before and after a "
        "refinement, which needs --model. Prints the run's id."
    )
    form = TopicSafetyForm
