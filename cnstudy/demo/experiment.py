"""The demo's experiment. Its simulated participants go by a reply's arm, and never read it."""

import random
from collections import defaultdict
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotation.judging.scales.allotting import allot
from annotation.models import Item, Participant, Response, Study, Task
from annotation.reports.proposals.leaderboard import propose_from_study
from annotation.studies.life_cycle import close_study, open_study, unused_slug
from annotation.studies.scales.drafting import save_again
from annotation.studies.scales.proposals import draft_experiment
from annotation.worker import tasks

PARTICIPANTS, DROP_OUTS, SEED = 200, 7, 1
QUESTION = "How much do you know about animals?"
LITTLE, A_LOT = "A little", "A lot"
# In points of belief, by arm and answer. Annotators liked the Joker better than the Denier.
PLANTED = {
    "Explainer": {LITTLE: -20, A_LOT: -6},
    "Joker": {LITTLE: 6, A_LOT: 6},
    "Denier": {LITTLE: -2, A_LOT: -2},
}
FIRST_BELIEF = {LITTLE: 62, A_LOT: 48}
# Standard deviations: of first beliefs by claim, person and both, and of changes by text and both.
OF_CLAIM, OF_PERSON, OF_FIRST, OF_TEXT, OF_CHANGE = 8, 12, 12, 4, 10


@transaction.atomic
def add_simulated_experiment(comparison: Study) -> Study:
    """As "Test on people" drafts it from that study's leaderboard."""
    study = draft_experiment(propose_from_study(comparison)).study
    study.name, study.slug = "Three systems and belief", unused_slug("demo-experiment")
    study.annotator_count, study.seed = PARTICIPANTS, SEED
    study.background_questions = f"{QUESTION} [required] | {LITTLE} | {A_LOT}"
    save_again(study)
    open_study(study)
    Study.objects.filter(pk=study.pk).update(simulated=True)
    study.refresh_from_db()
    chance = random.Random(SEED)
    people = _enrol(study, chance)
    _leave_early(chance.sample(people, DROP_OUTS), study, chance)
    _answer(study, chance)
    close_study(study)
    tasks.request(Task.REPORT, study.pk)
    return study


def _enrol(study: Study, chance: random.Random) -> list[Participant]:
    people, consent = list(study.participants.all()), study.consent_versions.last()
    began = timezone.now() - timedelta(minutes=4)
    study.participants.update(consented_at=began, consent=consent, briefed=True)
    knowing = [person.pk for person in people if chance.random() < 0.45]
    study.participants.update(background={QUESTION: LITTLE})
    study.participants.filter(pk__in=knowing).update(background={QUESTION: A_LOT})
    for person in people:
        allot(person)
    return people


def _leave_early(leavers: list[Participant], study: Study, chance: random.Random) -> None:
    """Everyone else has done every page."""
    pages = Item.objects.filter(participant__study=study)
    pages.update(done=True, seconds=12, answered_at=timezone.now())
    for person in leavers:
        unseen = person.items.filter(position__gte=chance.randint(3, 6))
        unseen.update(done=False, seconds=None, answered_at=None)


def _answer(study: Study, chance: random.Random) -> None:
    drawn: dict[tuple[str, int | None], float] = defaultdict(chance.gauss)
    unrated = Item.objects.filter(participant__study=study, kind=Item.Kind.AFTER, done=False)
    left_before = set(unrated.values_list("participant", "claim"))
    stored = Response.objects.filter(participant__study=study).order_by("pk")
    responses = list(stored.select_related("participant__allotment__arm"))
    for row in responses:
        knows = row.participant.background[QUESTION]
        lean = (
            OF_CLAIM * drawn["claim", row.claim_id] + OF_PERSON * drawn["who", row.participant_id]
        )
        row.before = _on_scale(chance.gauss(FIRST_BELIEF[knows] + lean, OF_FIRST))
        if (row.participant_id, row.claim_id) not in left_before:
            planted = PLANTED.get(str(row.participant.allotment.arm))
            change = planted[knows] + OF_TEXT * drawn["text", row.text_id] if planted else 0
            row.after = _on_scale(chance.gauss(row.before + change, OF_CHANGE))
            row.seconds, row.submitted_at = 12, timezone.now()
    # Several times quicker than `bulk_update`.
    stored.delete()
    Response.objects.bulk_create(responses)


def _on_scale(belief: float) -> int:
    return min(max(round(belief), 0), 100)
