"""Which allocations go with which kinds of study of pairs."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from annotation.models.studies.study import Study


def allocation_faults(study: "Study") -> dict[str, str]:
    faults, modes = {}, study.Allocation
    # What would work for drawn pairs depends on the texts, so drawing them says that.
    shared = study.allocation == modes.SHARED and not study.draws_pairs
    if shared and (study.judges_per_pair or 0) > (study.annotator_count or 0) > 0:
        faults["allocation"] = (
            f"Each pair is to go to {study.judges_per_pair:,} people, and the study has only "
            f"{study.annotator_count:,}. This would work: full overlap."
        )
    if study.kind == study.Kind.SYSTEMS:
        if study.allocation in (modes.ANCHORED, modes.ADAPTIVE):
            faults["allocation"] = (
                f"A comparison of systems cannot be {study.allocation}, since all its pairs "
                "are judged equally often. This would work: disjoint, shared or full overlap."
            )
        if study.pairs_per_claim:
            faults["pairs_per_claim"] = (
                "In a comparison of systems, the systems decide the pairs. Leave this out."
            )
        if study.compares not in ("", study.Compares.SYSTEMS):
            faults["compares"] = "A comparison of systems compares systems. Leave this out."
    elif study.conditions:
        faults["conditions"] = "Only a comparison of systems chooses among them."
    elif study.allocation == modes.ADAPTIVE and study.kind != study.Kind.PILOT:
        faults["allocation"] = (
            "Only a pilot can be adaptive, since this study's pairs are made already. "
            "This would work: full overlap."
        )
    for_all = study.allocation in (modes.OVERLAP, modes.ANCHORED)
    if study.claims_per_annotator and for_all and study.kind != study.Kind.PILOT:
        faults["claims_per_annotator"] = (
            "This allocation gives everyone pairs of every claim. "
            "This would work: a disjoint or shared allocation; or no limit on claims."
        )
    return faults
