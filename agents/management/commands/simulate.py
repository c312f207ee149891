from agents.kinds.simulation.form import TopicSimulationForm
from agents.management.base import FormCommand


class Command(FormCommand):
    help = (
        "Have personas rate claims alone and beside texts: a topic's, by condition, or vanilla and "
        "refined ones. Prints the run's id."
    )
    form = TopicSimulationForm
