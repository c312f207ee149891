"""A claim's source passages, as runs copy them."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from agents.models import Source
from agents.roles.passages import WRITER_ROOM, Passage, most_relevant
from agents.roles.replies import one_line
from annotation.models import Claim


def passages_by_claim(claim_ids: Iterable[int]) -> dict[int, list[Passage]]:
    passages: dict[int, list[Passage]] = defaultdict(list)
    rows = Source.objects.filter(claim__in=set(claim_ids))
    for claim_id, title, passage in rows.values_list("claim", "title", "passage"):
        passages[claim_id].append(Passage(title, one_line(passage)))
    return passages


def writer_sources(claims: Sequence[Claim]) -> dict[int, list[str]]:
    """What each claim's generators are given, by the claim's primary key."""
    passages = passages_by_claim(claim.pk for claim in claims)
    chosen = {each.pk: most_relevant(each.text, passages[each.pk], WRITER_ROOM) for each in claims}
    return {pk: [passage.text for passage in own] for pk, own in chosen.items()}


def digest(passages: Sequence[Passage]) -> str:
    return hashlib.sha256(json.dumps(sorted(each.text for each in passages)).encode()).hexdigest()
