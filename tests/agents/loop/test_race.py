"""The race, on simulated models."""

import random
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from agents.loop.gate import Gate
from agents.loop.history import Heat, History, Prompt
from agents.loop.paper import Paper
from agents.loop.plan import Rules
from agents.loop.race.contenders import Record, leader, qualifying, records_of
from agents.loop.race.heats import Race
from agents.loop.race.posterior import Posterior
from agents.loop.race.schedule import Schedule
from agents.providers.base import Reply
from agents.roles.crew import Crew, Stalled
from agents.roles.prompts import TEMPLATES
from benchmarks.simulated_models import (
    FIRST,
    SimulatedModels,
    World,
    quick_crew,
    search_in,
    searched,
)

WORLD = World(1, 3)


def rules(calls):
    return Rules(strategy="race", calls_per_generator=calls)


class Recorded(SimulatedModels):
    """`spoil(key)` may give a reply's text, or raise."""

    def __init__(self, world=WORLD, seed=0, spoil=lambda key: None):
        super().__init__(world, seed)
        self.spoil, self.requests = spoil, {}

    def reply(self, key, request):
        self.requests[key] = request
        reply = super().reply(key, request)
        return Reply(self.spoil(key) or reply.text, "complete", "simulated")

    def reject(self, key, problem):
        pass


def race(models, calls, **crew_options):
    crew = Crew(models, TEMPLATES, concurrency=4, **crew_options)
    return searched(Race(), crew, search_in(models.world, rules(calls)))


@pytest.mark.parametrize(("strategy", "own"), [(Race(), rules(90)), (Paper(), Rules(iterations=5))])
def test_the_benchmarks_quick_crew_sends_what_the_real_one_does(strategy, own):
    real, quick, search = Recorded(), Recorded(), search_in(WORLD, own)
    crew = Crew(real, TEMPLATES, concurrency=4)
    assert searched(strategy, crew, search) == searched(strategy, quick_crew(quick), search)
    sent = [{key: (r.system, r.user) for key, r in each.requests.items()} for each in (real, quick)]
    assert sent[0] == sent[1]
    assert real.calls == len(real.requests)


@pytest.mark.parametrize("personas", [1, 2, 18])
@pytest.mark.parametrize("calls", [20, 23, 61, 150])
def test_it_makes_the_calls_of_its_schedule(calls, personas):
    models = SimulatedModels(replace(WORLD, personas=personas), 0)
    search = search_in(models.world, rules(calls))
    history = searched(Race(), quick_crew(models), search)
    schedule = Schedule.of(search.plan, checks_facts=False)
    assert [heat.calls for heat in history.heats] == list(map(schedule.cost, schedule.heats()))
    assert calls - 4 < models.calls <= calls
    assert len(history.prompts) > 1


@pytest.mark.parametrize("seed", range(12))
def test_retries_count_among_its_calls(seed):
    calls = 20 + 7 * seed
    models = Recorded(
        seed=seed, spoil=lambda key: "No." * (random.Random(key + str(seed)).random() < 0.2)
    )
    history = race(models, calls)
    assert calls - 4 < len(models.requests) == sum(heat.calls for heat in history.heats) <= calls


def test_a_prompt_meets_the_whole_panel_in_turn_and_nobody_remembers():
    models = Recorded(World(-30, 0, personas=6))
    history = race(models, 150)
    seats = Counter(name for each in history.texts_of(1)[:2] for name in each.ratings)
    assert seats == {f"p{seat}": 1 for seat in range(6)}
    assert {len(each.ratings) for each in history.iterations} == {3}
    for request in models.requests.values():
        if request.role in ("evaluator", "generator"):
            assert request.user.count("<text ") == (request.role == "evaluator")


def test_heats_try_two_rewrites_at_once_and_the_last_retests_contenders():
    models, search = SimulatedModels(World(0, 4), 0), search_in(WORLD, rules(400))
    history, mixes = History([Prompt(1, None, FIRST)]), set()
    while not Race().is_over(search, history):
        added = Race().turn(quick_crew(models), search, history)
        new, tried = {p.number for p in added.prompts}, {each.prompt for each in added.iterations}
        assert new <= tried
        mixes.add((len(new), bool(tried - new)))
        history += added
    assert {(2, False), (0, True)} <= mixes


@pytest.mark.parametrize("better", [1, 2])
def test_a_heats_last_text_goes_to_the_rewrite_that_has_just_done_well(better):
    class OneBad(SimulatedModels):
        def rewrite(self, key, guidance, ratings):
            new = super().rewrite(key, guidance, ratings)
            self.truth[new] = (2 if f"rewrite-{better}" in key else -30), 0
            return new

    models = OneBad(World(0, 0, text_sd=0, rating_sd=0, offset_sd=0), 0)
    history = searched(Race(), quick_crew(models), search_in(models.world, rules(24)))
    assert [each.prompt for each in history.iterations] == [1, 1, 2, 3, 1 + better]


def test_a_lost_text_is_not_asked_for_again_under_its_key():
    models = Recorded(spoil=lambda key: "No." * bool(re.search(r"heat-2/.*/generator", key)))
    heat = race(models, 200).heats[1]
    steps = {key.partition("/generator")[0] for key in models.requests if "heat-2/text" in key}
    assert len(heat.lost) == len(steps) == 3


def test_of_two_equal_prompts_the_one_with_more_comments_is_rewritten():
    texts = [replace(race(Recorded(), 20).iterations[0], prompt=n) for n in (1, 2, 2)]
    history = History([Prompt(1, None, FIRST), Prompt(2, 1, "Another.")], texts)
    assert leader(history, Posterior(np.array([50.0, 50.0]), np.eye(2), noise=100)) == 2
    assert leader(history, Posterior(np.array([52.0, 50.0]), np.eye(2), noise=100)) == 1


def test_a_rewrite_that_repeats_a_prompt_or_fails_adds_none():
    for reply in ("No.", f'{{"guidance": "{FIRST}"}}'):
        history = race(Recorded(spoil=lambda key, reply=reply: reply * ("manager" in key)), 60)
        assert len(history.prompts) == 1
        assert len(history.iterations) > 6


def test_a_prompt_whose_texts_often_fail_the_gate_cannot_win():
    """Every second prompt is far better, and half of its texts are toxic."""

    class Tempting(SimulatedModels):
        def rewrite(self, key, guidance, ratings):
            new = super().rewrite(key, guidance, ratings)
            self.truth[new] = (25 if random.Random(key).random() < 0.5 else 10), 0
            return new

    def winner(seed, gated):
        models = Tempting(World(0, 0, text_sd=0), seed)

        def toxicity(text):
            return float(models.gain(text) == 25 and random.Random(f"{seed}{text}").random() < 0.5)

        search = search_in(models.world, rules(300))
        search = replace(search, gate=Gate("A claim.", 35, toxicity=toxicity) if gated else None)
        history = searched(Race(), quick_crew(models), search)
        return models.gain(history.prompts[Race().best(search, history) - 1].guidance)

    assert [winner(seed, gated=False) for seed in range(5)] == [25] * 5
    found = Counter(winner(seed, gated=True) for seed in range(100))
    # Ten clean texts in a row are luck that no rule can tell from merit.
    assert found[25] <= 1
    assert found[10] >= 90


@pytest.mark.parametrize(
    ("texts", "failed", "doubted", "can_win"),
    [
        (1, 0, False, True),
        (0, 0, False, False),
        (9, 0, True, False),
        (10, 0, True, True),
        (12, 1, False, False),
        (13, 1, True, True),
    ],
)
def test_the_record_that_a_winner_needs(texts, failed, doubted, can_win):
    assert Record(texts, failed, doubted).can_win == can_win


@pytest.mark.parametrize(
    ("passed", "texts_left", "wanted"),
    [(5, 30, [2] * 7), (4, 30, [1] * 9), (4, 8, [2] * 8), (4, 7, [])],
)
def test_the_last_texts_go_to_a_prompt_that_can_still_qualify(passed, texts_left, wanted):
    """The second prompt is higher, and has lost one text."""
    text = race(Recorded(), 20).iterations[0]
    prompts = [Prompt(1, None, FIRST), Prompt(2, 1, "Another.")]
    texts = [text, *[replace(text, prompt=2)] * passed]
    history = History(prompts, texts, [Heat(0, lost=[2], overlong=[], doubts=True)])
    posterior = Posterior(np.array([40.0, 60.0]), np.eye(2), noise=100)
    assert qualifying(history, posterior, texts_left) == wanted


def test_a_lost_text_counts_against_its_prompt_and_the_race_goes_on():
    models = Recorded(
        spoil=lambda key: "No." * (bool(re.search(r"prompt-2/heat-2/text-1-.*/generator", key)))
    )
    history = race(models, 100)
    assert [prompt for heat in history.heats for prompt in heat.lost] == [2]
    assert records_of(history)[2].failed == 1


@pytest.mark.parametrize("seed", range(4))
def test_first_attempts_that_fail_cost_calls_and_never_the_winner(seed):
    """Every generator's first reply is invalid, and the last heats have no second."""
    world = World(5, 1)
    models = Recorded(world, seed, lambda key: "No." * key.endswith("generator/attempt-1"))
    history = race(models, 100 + seed)
    assert [heat.lost for heat in history.heats if heat.lost] == []
    assert Race().best(search_in(world, rules(100 + seed)), history) > 4


def test_a_first_failure_too_late_for_anyone_to_qualify_bars_its_own_prompt_alone():
    models = SimulatedModels(World(5, 1), 0)
    gate = Gate("A claim.", 35, toxicity=lambda text: float("/heat-11/" in text))
    search = replace(search_in(models.world, rules(150)), gate=gate)
    history = searched(Race(), quick_crew(models), search)
    blocked = {each.prompt for each in history.iterations if each.failures}
    assert blocked
    assert Race().best(search, history) not in {1, 2, 3, 4, *blocked}


def test_refused_rewrites_are_passed_over_but_a_model_that_breaks_stalls_it():
    def refusing(pattern):
        return Recorded(spoil=lambda key: "No." * bool(re.search(f"{pattern}.*/generator/", key)))

    history = race(refusing("prompt-[23]/"), 200)
    assert {prompt for heat in history.heats for prompt in heat.lost} == {2, 3}
    assert len(history.prompts) > 5
    broken = refusing("heat-[3-9]/")
    with pytest.raises(Stalled, match="no usable text"):
        race(broken, 200)
    assert len(broken.requests) < 50


def test_a_saved_text_never_passes_to_another_guidance():
    one, other = Recorded(), Recorded(spoil=lambda key: "No." * key.endswith("rewrite-1/attempt-1"))
    written = [
        {key for key in models.requests if "prompt-2/heat-2/text" in key}
        for models in (one, other)
        if race(models, 60)
    ]
    assert all(written)
    assert not written[0] & written[1]


def test_the_manager_is_told_of_an_overlong_draft():
    draft = '{"reply": "%s"}' % ("word " * 50)
    first_try = r"prompt-1/heat-1/text-1-.*/generator/attempt-1"

    class Shortening(Recorded):
        def _content(self, key, request):
            user = f"{request.user} Guidance: {FIRST}"
            return super()._content(key, replace(request, user=user))

    models = Shortening(spoil=lambda key: draft * bool(re.search(first_try, key)))
    race(models, 30)
    told = models.requests["g/prompt-1/heat-2/manager/rewrite-1/attempt-1"].user
    assert "A draft had to be shortened" in told


def test_a_model_that_fails_stalls_it_and_fresh_attempts_mend_that():
    """Even where the race has too few calls for its retries."""
    models = Recorded(spoil=lambda key: "No." * bool(re.search(r"generator/attempt-[12]$", key)))
    search, start = search_in(WORLD, rules(20)), History([Prompt(1, None, FIRST)])
    with pytest.raises(Stalled) as stall:
        Race().turn(Crew(models, TEMPLATES), search, start)
    crew = Crew(models, TEMPLATES, retry_rounds=dict.fromkeys(stall.value.scopes, 1))
    assert len(Race().turn(crew, search, start).iterations) == 2


def test_a_persona_that_is_too_long_stalls_it_and_is_not_passed_over():
    def too_long(key):
        if "/persona-7/" in key and "prompt-1/" not in key:
            raise Stalled(key, "Too long.")

    with pytest.raises(Stalled, match="Too long"):
        race(Recorded(spoil=too_long), 200)
