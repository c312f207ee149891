"""A study's data version: it changes with anything that changes the study's report."""

import hashlib
from functools import cache
from importlib import metadata
from pathlib import Path

from django.db.models import BigIntegerField, Count, ExpressionWrapper, F, Sum
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce

import analysis
from annotation.models import Judgment, Study
from annotation.reports import Setting
from annotation.studies import paired_texts

_LIBRARIES = ("matplotlib", "numpy", "pandas", "scikit-learn", "scipy")
# Products of two numbers under this prime fit in the databases' 64-bit integers.
_PRIME = 2**31 - 1
_MULTIPLIER = 950_706_376


def data_version(study: Study, setting: Setting) -> str:
    """Read from the rows themselves, so no writer has to remember to raise it."""
    people = study.participants.values_list("pk", "pseudonym", "excluded", "withdrawn_at")
    texts = paired_texts(study).values_list(
        "pk", "claim__key", "key", "technique__key", "style__key"
    )
    kpis = study.topic.kpis.values_list("pk", "slug")
    rows = [list(rows.order_by("pk")) for rows in (people, texts, kpis)]
    return digest(code_version(), setting, rows, _checksums(study))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


@cache
def code_version() -> str:
    """Of the source itself, since a checkout changes without a new release number."""
    here = Path(__file__).parent
    files = [*Path(analysis.__file__).parent.rglob("*.py"), *here.glob("report*.py")]
    sources = [file.read_bytes() for file in sorted([*files, here / "exports.py"])]
    return digest(sources, [metadata.version(name) for name in _LIBRARIES])


def _checksums(study: Study) -> list[tuple[object, ...]]:
    """The database sums a hash of each judgment, which is far quicker than exporting them."""
    fields = "chosen", "kpi", "assignment__participant", "assignment__left", "assignment__right"
    gold = Coalesce("assignment__pair__gold", 0, output_field=BigIntegerField())
    mixed: Combinable = F("pk") % _PRIME
    values: list[Combinable] = [*map(F, fields), gold]
    for value in values:
        mixed = ExpressionWrapper((mixed * _MULTIPLIER + value) % _PRIME, BigIntegerField())
    kinds = "assignment__pair__pair_type", "assignment__pair__note"
    judgments = Judgment.objects.filter(assignment__participant__study=study)
    totals = judgments.values_list(*kinds).annotate(n=Count("pk"), hash=Sum(mixed * mixed % _PRIME))
    return list(totals.order_by(*kinds))
