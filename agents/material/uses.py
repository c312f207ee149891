"""The runs whose reports name a topic's claim, text, KPI, technique or style."""

from functools import reduce
from operator import or_

from django.db.models import Model, Q

from agents.models import Generation, Generator, Run, SimulationText
from annotation.models import Claim, CounterNarrative, Kpi, Style, Technique

# For each kind of row: the tables of runs that lead to it, and how.
USES: dict[type[Model], list[tuple[type[Model], str]]] = {
    CounterNarrative: [(Generation, "text")],
    Claim: [(Generator, "claim"), (Generation, "text__claim"), (SimulationText, "claim")],
    Kpi: [(Generator, "kpi")],
    Technique: [(Generator, "technique"), (Generation, "text__technique")],
    Style: [(Generator, "style"), (Generation, "text__style")],
}


def runs_using(row: Model) -> list[Run]:
    uses = (
        Q(pk__in=table._default_manager.filter(**{path: row}).values("run"))
        for table, path in USES.get(type(row), ())
    )
    return list(Run.objects.filter(reduce(or_, uses, Q(pk=None))).defer("inputs", "results"))
