"""What an experiment or a rating study asked and showed, for its replication archive."""

from collections import defaultdict
from typing import Any

from annotation.models import Study

_OF_A_SCALE = ("slug", "name", "wording", "lowest", "highest", "labels", "aim")


def scales_and_arms(study: Study) -> dict[str, Any]:
    design: dict[str, Any] = {"scales": list(study.scales.values(*_OF_A_SCALE))}
    if not study.is_experiment:
        return design
    texts = defaultdict(list)
    for arm, claim, text in study.stimuli.values_list("arm", "text__claim__key", "text__key"):
        texts[arm].append({"claim": claim, "text": text})
    conditions = {arm.name: texts[arm.pk] for arm in study.arms.all()}
    return design | {"conditions": conditions, "covariates": study.covariates}
