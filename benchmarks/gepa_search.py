"""GEPA (Agrawal et al., 2025), from its own package, on the simulated models."""

from itertools import count
from statistics import fmean
from types import SimpleNamespace

import gepa

from benchmarks.simulated_models import FIRST, SimulatedModels

# An example is one fresh text, which so many personas rate. These did best of twelve settings in
# the worlds on which the race was tuned.
PERSONAS, MINIBATCH, VALIDATION = 3, 1, 3


class Adapter:
    def __init__(self, models: SimulatedModels) -> None:
        self.models, self.keys = models, map(str, count())

    def evaluate(self, batch, candidate, capture_traces=False):
        models, scores = self.models, []
        for seats in batch:
            text = models.write(next(self.keys), candidate["guidance"])
            scores.append(fmean(models.rate(next(self.keys), text, seat) for seat in seats) / 100)
        return gepa.EvaluationBatch(scores, scores, batch if capture_traces else None)

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        return {"guidance": [{"seat": seat} for seats in eval_batch.trajectories for seat in seats]}

    def propose_new_texts(self, candidate, reflective_dataset, components_to_update):
        """One call, since GEPA has no mediator."""
        ratings = len(reflective_dataset["guidance"])
        return {"guidance": self.models.rewrite(next(self.keys), candidate["guidance"], ratings)}


def best_guidance(models: SimulatedModels, calls: int) -> str:
    """It ends the round that is under way, and so may make more calls than it is given."""
    panel = models.world.personas
    examples = [[(n * PERSONAS + seat) % panel for seat in range(PERSONAS)] for n in range(panel)]
    found = gepa.optimize(
        {"guidance": FIRST},
        trainset=examples,
        valset=examples[:VALIDATION],
        adapter=Adapter(models),
        reflection_minibatch_size=MINIBATCH,
        stop_callbacks=lambda state: models.calls >= calls,
        logger=SimpleNamespace(log=lambda message: None),
        seed=models.seed,
    )
    return found.best_candidate["guidance"]
