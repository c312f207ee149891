"""For pages.py: a lab with one very large study. Its annotators and judgments are simulated.

The study is drafted and opened by the product's own rules. Only the answers are written in bulk.
"""

import io
import math
import random
from contextlib import redirect_stderr
from itertools import product

from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from agents.models import Run
from annotation.models import Assignment, CounterNarrative, Study, Topic
from annotation.studies.life_cycle import open_study, save_design
from cnstudy.models import User

TOPIC, LARGE, DRAFT, RESEARCHER = "war-narratives", "large", "draft", "researcher"
# Of the pairs in the queues. The rest are still to judge, since the study is open.
JUDGED_SHARE = 0.98
SIDE_HABIT = 0.2


def command(*arguments: object) -> None:
    with redirect_stderr(io.StringIO()):
        call_command(*map(str, arguments), stdout=io.StringIO())


def build_lab(annotators: int, judgments: int, claims: int, generators: int) -> None:
    command("load_topic", TOPIC)
    command("add_model", "dry", "--provider", "rehearsal")
    topic = Topic.objects.get(slug=TOPIC)
    user = User.objects.create(username=RESEARCHER, is_staff=True)
    topic.memberships.create(user=user, role="owner", can_spend=True, can_see_sensitive=True)
    _write_texts(topic, claims)
    _answer(_open_large_study(topic, annotators, judgments, claims))
    _run_agents(topic, generators)


def _write_texts(topic: Topic, claims: int) -> None:
    """A full grid for each claim of the study, and for one more that waits for review."""
    grid = list(product(topic.techniques.all(), topic.styles.all()))
    CounterNarrative.objects.bulk_create(
        CounterNarrative(
            claim=claim,
            key=f"simulated-{number}",
            text=f"Simulated reply {number} to claim {claim.key}. " + "Filler words here. " * 9,
            technique=technique,
            style=style,
            status="approved" if place < claims else "pending",
        )
        for place, claim in enumerate(topic.claims.all()[: claims + 1])
        for number, (technique, style) in enumerate(grid)
    )


def _open_large_study(topic: Topic, annotators: int, judgments: int, claims: int) -> Study:
    kpis, chosen = list(topic.kpis.all()), list(topic.claims.all()[:claims])
    each = math.ceil(judgments / JUDGED_SHARE / (annotators * claims * len(kpis)))
    possible = math.comb(topic.techniques.count() * topic.styles.count(), 2)
    # The fewest annotators a pair that leave enough different pairs, and divide the showings.
    judges = next(
        judges
        for judges in range(2, annotators + 1)
        if annotators * each % judges == 0 and annotators * each <= judges * possible
    )
    study = Study(
        topic=topic,
        slug=LARGE,
        name="Simulated crowd",
        annotator_count=annotators,
        pairs_per_claim=each,
        allocation=Study.Allocation.SHARED,
        judges_per_pair=judges,
        check_pairs=5,
        repeat_pairs=5,
    )
    save_design(study, chosen, kpis)
    open_study(study)
    draft = Study(topic=topic, slug=DRAFT, name="Simulated draft", pairs_per_claim=70)
    save_design(draft, chosen, kpis)
    return study


@transaction.atomic
def _answer(study: Study) -> None:
    rng, now = random.Random(0), timezone.now()
    stamp = connection.ops.adapt_datetimefield_value(now)
    kpis = list(study.questions.values_list("kpi", flat=True))
    pull = {name: [rng.gauss(0, 0.45) for _ in range(100)] for name in ("technique", "style")}
    strength = {
        pk: pull["technique"][technique % 100] + pull["style"][style % 100] + rng.gauss(0, 0.6)
        for pk, technique, style in CounterNarrative.objects.exclude(technique=None).values_list(
            "pk", "technique", "style"
        )
    }
    queues = Assignment.objects.filter(participant__study=study)
    last = queues.count() / study.annotator_count * JUDGED_SHARE
    # Everyone's first pair comes before anyone's second, as in a crowd that works at once.
    judged = queues.filter(position__lte=last).order_by("position", "participant")
    answers, choices = [], []
    for pk, left, right in judged.values_list("pk", "left", "right"):
        odds = math.exp(strength.get(left, -4) - strength.get(right, -4) + SIDE_HABIT)
        skipped, seconds = rng.random() < 0.002, round(rng.uniform(2, 40), 1)
        lefts = {} if skipped else {kpi: rng.random() < odds / (1 + odds) for kpi in kpis}
        comment, flagged = "A simulated comment." * (rng.random() < 0.02), rng.random() < 0.01
        lean = 2 * sum(lefts.values()) - len(lefts)
        answers.append((skipped, comment, flagged, lean, seconds, stamp, pk))
        choices += [(pk, kpi, left if won else right, seconds, stamp) for kpi, won in lefts.items()]
    with connection.cursor() as cursor:
        cursor.executemany(
            """UPDATE annotation_assignment SET done = TRUE, skipped = %s, comment = %s,
            left_flagged = %s, lean = %s, seconds = %s, answered_at = %s WHERE id = %s""",
            sorted(answers, key=lambda row: row[-1]),
        )
        cursor.executemany(
            """INSERT INTO annotation_judgment (assignment_id, kpi_id, chosen_id, seconds,
            submitted_at) VALUES (%s, %s, %s, %s, %s)""",
            choices,
        )
    consent = study.consent_versions.get()
    study.participants.update(consented_at=now, consent=consent, briefed=True, active_at=now)


def _run_agents(topic: Topic, generators: int) -> None:
    """A rehearsal refinement, and the runs that follow from one."""
    wanted = topic.claims.filter(claim_set="main")[: math.ceil(generators / topic.kpis.count())]
    claims = [f"--claim={claim.key}" for claim in wanted]
    common = "--model=dry", "--foreground"
    command("refine", f"--topic={TOPIC}", *claims, "--iterations=6", "--no-confirm", *common)
    source = f"--from-run={Run.objects.get().pk}"
    command("analyse_themes", source, "--foreground")
    command("build_validation", "validation", source, "--annotators=2", *common)
    command("check_safety", source, "--toxicity-model=", "--offensiveness-model=", *common)
    command("simulate", source, *common)
