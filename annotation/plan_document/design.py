"""What a plan says of the design, the sample and the rules for leaving people out."""

from collections.abc import Iterator
from math import ceil

from analysis.design.effort import LEFT_OUT_OF_PAY
from analysis.phrases import count, listed, some_of
from annotation.allocation.material import design_pairs
from annotation.allocation.scales.queues import expected_seconds, queue_length
from annotation.background import read_questions
from annotation.errors import InputError
from annotation.models import Study
from annotation.models.scales.words import words_of
from annotation.studies import forecasts

# Pay has a sentence of its own here.
USUAL_RATES = forecasts.Rates(seconds_per_pair=30, hourly_pay=0)
ENROLMENTS: dict[str, str] = {
    Study.Enrolment.INVITED: "by personal invitation",
    Study.Enrolment.OPEN: "open to anyone who has the study's link",
    Study.Enrolment.PROLIFIC: "through Prolific, whose ids are kept for payment",
}
REPLACING: dict[str, str] = {
    Study.Enrolment.INVITED: "Whoever drops out is replaced only if the researchers say so.",
    Study.Enrolment.OPEN: "The place of whoever drops out goes to a newcomer, so more may start.",
    Study.Enrolment.PROLIFIC: (
        "That number is set on Prolific, which replaces whoever drops out, so more may start."
    ),
}


def design(study: Study) -> Iterator[str]:
    words = words_of(study)
    if study.is_experiment:
        yield from _experiment(study)
    elif study.is_rating_study:
        yield (
            "Annotators rate one reply at a time, beside its claim, in random order. Each of "
            f"{count(study.stimuli.count(), 'text')} goes to "
            f"{count(study.ratings_per_text or 1, 'annotator')}."
        )
    else:
        yield from _pairs(study)
    yield (
        "Whoever finishes, withdraws or is cut short gets a debrief, with the corrections of the "
        "claims that they saw. Someone who shuts the page and never comes back does not see it."
    )
    yield f"The random seed is {study.seed}. The pages are in {study.language_name}."
    yield f"Enrolment is {ENROLMENTS[study.enrolment]}."
    if study.reward:
        yield f"Each {words.person} who finishes is paid {study.reward}."
    if study.screen_out_reward:
        yield f"Whoever is screened out is paid {study.screen_out_reward}."


def _experiment(study: Study) -> Iterator[str]:
    arms = [arm.name for arm in study.arms.all() if not arm.is_control]
    claims = study.claims.count()
    each = study.claims_each(claims)
    yield (
        f"This is a randomised experiment with a control and {count(len(arms), 'condition')}: "
        f"{listed(arms)}. Once they have consented and passed any screening, participants are "
        "assigned in random blocks that hold one place in each arm. They are not told their arm, "
        "and it cannot change. Whoever replaces a drop-out is assigned afresh."
    )
    first = "They rate each claim first. Then they" if study.asks_before else "They"
    some = f"{each:,} of the " * (each < claims)
    yield (
        f"Each participant gets {some}{count(claims, 'claim')}. {first} read each claim, "
        "alone in the control and otherwise with one reply of their condition, and rate it. "
        "Consent says that the claims are false or hateful before anyone rates them."
    )


def _pairs(study: Study) -> Iterator[str]:
    tie = "or say that they prefer neither" if study.ties else "and must choose"
    yield (
        f"Annotators compare two replies to a claim, {tie}. There are "
        f"{count(design_pairs(study).count(), 'pair')}, whose order and sides are random. "
        f"{study.allocation_in_words}."
    )
    if study.claims_per_annotator:
        yield f"Each annotator sees at most {count(study.claims_per_annotator, 'claim')}."
    extras = ((study.practice_pairs, "practice pair"), (study.repeat_pairs, "repeated pair"))
    if given := [count(n, noun) for n, noun in extras if n]:
        yield f"Each also gets {listed(given)}, which the analysis leaves out."


def sample(study: Study) -> Iterator[str]:
    yield f"The study is planned for {count(study.annotator_count, words_of(study).person)}."
    yield REPLACING[study.enrolment]
    if not study.uses_scales:
        yield from _precision(study)
        return
    minutes = count(ceil(expected_seconds(study) / 60), "minute")
    yield f"Each gets about {count(queue_length(study), 'page')}, or {minutes} of work."
    if study.is_experiment:
        from annotation.studies.scales.power import IF_REPLACED, power_of

        power = power_of(study)
        yield f"The power is for the first measure, “{study.scales.first()}”. {power.sentence}"
        yield " ".join(power.assumptions + [IF_REPLACED] * study.is_pool)
    else:
        yield "It estimates mean ratings, and tests no stated effect, so no power is given."


def _precision(study: Study) -> Iterator[str]:
    try:
        if study.draws_pairs:
            of_drawn = (
                forecasts.of_systems if study.kind == Study.Kind.SYSTEMS else forecasts.of_pilot
            )
            forecast = of_drawn(study, list(study.claims.all()), USUAL_RATES)
        else:
            forecast = forecasts.of_ready_pairs(study, USUAL_RATES)
    except InputError as error:
        yield f"Its precision cannot be given. {error}"
    else:
        said = " ".join([*forecast.sentences, *forecast.warnings])
        yield said.replace(f" {LEFT_OUT_OF_PAY}", "")


def exclusions(study: Study) -> Iterator[str]:
    words, is_experiment = words_of(study), study.is_experiment
    for question in read_questions(study.background_questions):
        if question.screens_out:
            answers = some_of([f"“{answer}”" for answer in question.screens_out], 50)
            yield (
                f"Whoever gives one of these answers to “{question.wording}” is screened out, "
                f"before any claim is shown: {answers}."
            )
    if study.check_pairs:
        limit = study.screen_out_after
        fate = "Failing them ends nobody's part."
        if limit:
            fate = f"Failing {limit:,} ends their part, and excludes them."
        checks = count(study.check_pairs, "attention check") + ", before any reply" * is_experiment
        yield f"Each {words.person} gets {checks}. {fate}"
    yield "Nobody is excluded automatically for their speed or for disagreeing with others."
    if is_experiment:
        yield (
            "Everyone who answers is analysed as assigned. If the researchers exclude anyone, the "
            "report gives the reason, and the result both with and without them. A skipped claim "
            "has no outcome. Drop-outs and withdrawals are counted by arm."
        )
    else:
        yield (
            f"The {words.answer}s of those who do not finish count. If the researchers exclude "
            "anyone, the report gives the reason and leaves them out."
        )
    yield f"Whoever withdraws has their {words.answer}s and background answers deleted."
