"""The scales that a study can ask: belief, the topic's KPIs, and the researcher's own."""

from collections.abc import Sequence
from functools import cached_property

from analysis.phrases import some_of
from annotation.defaults import BELIEF, belief_scale, claim_scale, reply_scale
from annotation.errors import InputError
from annotation.models import Kpi, Scale, Topic
from annotation.naming import first_unused, short_form
from annotation.studies.scales.typed import as_line, points_of, read_scale


class Measures:
    """Those of an experiment are asked of the claim, and those of a rating study of the reply."""

    def __init__(self, topic: Topic, of_claim: bool, labelled: bool = False) -> None:
        self.topic, self.of_claim, self.labelled = topic, of_claim, labelled

    @cached_property
    def offered(self) -> dict[str, Scale]:
        kpis = self.topic.kpis.all()
        belief = {BELIEF: self._on_its_points(belief_scale())} if self.of_claim else {}
        return belief | {kpi.slug: self._of(kpi) for kpi in kpis if kpi.slug not in belief}

    @property
    def usual(self) -> list[str]:
        return [BELIEF] if self.of_claim else list(self.offered)

    def chosen(self, slugs: Sequence[str], typed: str, stored: Sequence[Scale] = ()) -> list[Scale]:
        """A typed scale takes the place of one of the same name. `stored` keep their order."""
        if unknown := [slug for slug in slugs if slug not in self.offered]:
            raise InputError(
                f"There is no “{unknown[0]}” to ask. Choose among: "
                f"{some_of(list(self.offered), 10) or 'nothing, since the topic has no KPIs'}."
            )
        scales = {slug: self.offered[slug] for slug in slugs}
        known = {one.slug.casefold(): one.slug for one in self.offered.values()}
        known |= {one.name.casefold(): one.slug for one in (*self.offered.values(), *stored)}
        own: set[str] = set()
        for line in filter(str.strip, typed.splitlines()):
            scale = read_scale(line, self._of(Kpi()))
            wanted = short_form(scale.name).replace("-", "_") or "scale"
            unused = first_unused(wanted, {*known.values()})
            scale.slug = known.setdefault(scale.name.casefold(), unused)
            if scale.slug in own:
                raise InputError(f"“{scale.name}” is typed twice. Give each a name of its own.")
            own.add(scale.slug)
            scales[scale.slug] = scale
        order = {one.slug: place for place, one in enumerate(stored)}
        return sorted(scales.values(), key=lambda one: order.get(one.slug, len(order)))

    def as_chosen(self, stored: Sequence[Scale]) -> tuple[list[str], str]:
        """The slugs and the typed lines that give these scales."""
        slugs = [one.slug for one in stored if _same(one, self.offered.get(one.slug))]
        lines = [as_line(one, self._of(Kpi())) for one in stored if one.slug not in slugs]
        return slugs, "\n".join(lines)

    def _of(self, kpi: Kpi) -> Scale:
        return self._on_its_points(claim_scale(kpi)) if self.of_claim else reply_scale(kpi)

    def _on_its_points(self, scale: Scale) -> Scale:
        if self.labelled:
            scale.lowest, scale.highest, labels = points_of(reply_scale(Kpi()))
            scale.labels = [*labels[:-1], scale.labels[-1]]
        return scale


def _same(one: Scale, other: Scale | None) -> bool:
    fields = ("name", "wording", "lowest", "highest", "labels", "aim")
    return other is not None and all(getattr(one, f) == getattr(other, f) for f in fields)
