"""A report's version: of the data, of all else that it shows, and of the code."""

from collections.abc import Sequence
from functools import cache, reduce
from importlib import metadata
from operator import add
from pathlib import Path
from types import ModuleType

from django.db.models import BigIntegerField, F, Sum
from django.db.models.functions import Cast, Coalesce

import analysis
import annotation
from annotation.models import Assignment, Judgment, Rating, Response, Study
from annotation.reports.study_report import ReportContext
from annotation.studies.version import data_version, digest

_LIBRARIES = (
    "matplotlib",
    "numpy",
    "pandas",
    "scikit-learn",
    "scikit-posthocs",
    "scipy",
    "statsmodels",
)
# Beyond this many judgments, reading a study's version takes too long for a page to wait.
MAX_PROMPTLY_CHECKED = 200_000
# Products of two numbers under this prime fit in the databases' 64-bit integers.
_PRIME = 2**31 - 1
# Arbitrary, and small enough for ids of up to ten billion.
_WEIGHTS = (95_070_637, 74_293_829, 122_687_417, 62_089_913, 134_371_459)


def report_version(study: Study, context: ReportContext) -> str:
    checksums = _scale_checksums(study) if study.uses_scales else _checksums(study)
    # Background answers come and go with `active_at` and withdrawal, which the data version has.
    asked = study.background_questions
    return digest(code_version(), data_version(study), context, checksums, asked)


def version_of(study_id: int) -> str:
    study = Study.objects.get(pk=study_id)
    return report_version(study, ReportContext.of(study))


@cache
def code_version() -> str:
    """Of the source itself, since a checkout changes without a new release number.

    Whole packages, so that no move can take code out of its reach.
    """
    sources = [_sources(package) for package in (analysis, annotation)]
    return digest(sources, [metadata.version(name) for name in _LIBRARIES])


@cache
def source_version(package: ModuleType) -> str:
    """For what a package above this one computes, which `code_version` does not reach."""
    return digest(_sources(package))


def _sources(package: ModuleType) -> list[bytes]:
    return [file.read_bytes() for file in sorted(Path(package.__path__[0]).rglob("*.py"))]


def _checksums(study: Study) -> list[object]:
    """A script can edit rows behind the data version's back, and a report gets published.

    The database sums a hash of each row, which is far quicker than exporting them.
    One join of all three tables would read each assignment and pair again for every judgment of it.
    """
    judgments = Judgment.objects.filter(assignment__participant__study=study)
    shown = Assignment.objects.filter(participant__study=study)
    gold = Coalesce("gold", 0, output_field=BigIntegerField())
    text = Coalesce("chosen", 0, output_field=BigIntegerField())
    kinds = study.pairs.values_list("pair_type", "note").order_by("pair_type", "note")
    return [
        judgments.annotate(text=text).aggregate(hash=_hash(["pk", "assignment"], ["text", "kpi"])),
        shown.aggregate(hash=_hash(["pk", "participant", "pair"], ["left", "right"])),
        list(kinds.alias(gold_or_0=gold).annotate(hash=_hash(["pk"], ["gold_or_0", "pk"]))),
    ]


def _scale_checksums(study: Study) -> list[object]:
    def whole(name: str) -> Coalesce:
        thousandths = Cast(F(name) * 1000, BigIntegerField()) % _PRIME
        return Coalesce(thousandths, -1, output_field=BigIntegerField())

    text = Coalesce("text", 0, output_field=BigIntegerField())
    responses = Response.objects.filter(participant__study=study)
    responses = responses.annotate(first=whole("before"), last=whole("after"), shown=text)
    ratings = Rating.objects.filter(participant__study=study).annotate(given=whole("value"))
    arms = study.allotments.exclude(arm=None)
    return [
        responses.aggregate(hash=_hash(["pk", "participant"], ["first", "last", "shown"])),
        ratings.aggregate(hash=_hash(["pk", "participant"], ["given", "text", "scale"])),
        arms.aggregate(hash=_hash(["participant"], ["arm"])),
        study.covariates,
    ]


def _hash(row: Sequence[str], content: Sequence[str]) -> Sum:
    """A product, since in a plain sum two rows could swap their content unseen."""
    weights = iter(_WEIGHTS)
    left, right = (
        reduce(add, (F(name) * next(weights) for name in names)) % _PRIME
        for names in (row, content)
    )
    return Sum(left * right % _PRIME, output_field=BigIntegerField())
