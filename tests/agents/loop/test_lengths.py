"""Overlong drafts and small contexts, on a scripted model."""

import json
import re
from collections import Counter

import pytest

from agents.loop.gate import Gate
from agents.loop.iteration import iterate
from agents.loop.plan import Plan, Rules
from agents.providers.base import Reply
from agents.roles.crew import Crew, Stalled
from agents.roles.lengths.context import most_tokens, prompt_room
from agents.roles.materials import KpiRating, Memory, Points, Quality, Reader, Rewrite, Score
from agents.roles.passages import Passage
from agents.roles.prompts import TEMPLATES
from agents.roles.refining.evaluator import rating_question
from agents.roles.refining.human_feedback import Comment, HumanFeedback
from agents.roles.refining.manager import rewrite_question
from agents.roles.refining.mediator import mediation_question
from tests.agents.loop.test_iteration import BRIEF, PLAN, run
from tests.agents.scripted import Script

EARLIER_TEMPLATES = {name: text for name, text in TEMPLATES.items() if name != "shorten"}
KPIS = [Quality(slug, slug, "") for slug in ("force", "charm", "reach")]
FILLER = " with some more words" * 5
STEP = "g/iteration-1"


def words(number):
    return " ".join(f"w{n}" for n in range(number))


def said(**content):
    return json.dumps(content)


def saved(**content):
    return Reply(said(**content), "complete", "script", replayed=True)


def test_a_draft_goes_back_whole_with_its_length_and_a_lower_aim_each_time():
    script = Script(
        overrides={
            "*/generator/attempt-1": said(reply=f"$5 {words(8)}"),
            "*/generator/attempt-2": said(reply=words(7)),
        }
    )
    [result] = run(script)
    requests = [script.requests[key] for key in script.asked("*/generator/*")]
    assert len({request.system for request in requests}) == 1
    _, second, third = (request.user for request in requests)
    for told in (f"<draft>$5 {words(8)}</draft>", "9 words, and the limit is 6", "4 words"):
        assert told in second
    assert re.findall("<draft>(.*)</draft>", third) == [words(7)]
    assert "3 words" in third
    assert result.text == "<reply 1>"


@pytest.mark.parametrize(
    ("draft", "aim"), [("月" * 13, "8 characters"), ("ก" * 31, "21 characters")]
)
def test_a_draft_without_spaces_gets_its_aim_in_characters(draft, aim):
    script = Script(overrides={"*/generator/attempt-1": said(reply=draft)})
    run(script)
    told = script.requests[f"{STEP}/generator/attempt-2"].user
    assert draft in told
    assert aim in told


@pytest.mark.parametrize(("templates", "calls"), [(TEMPLATES, 8), (EARLIER_TEMPLATES, 3)])
def test_a_draft_that_stays_too_long_stalls_and_is_never_cut_or_rated(templates, calls):
    script = Script(overrides={f"*/generator/attempt-[1-{calls}]": said(reply=words(7))})
    with pytest.raises(Stalled) as stall:
        iterate(Crew(script, templates), PLAN, "g", BRIEF, "<first>", [])
    assert list(script.requests) == [f"{STEP}/generator/attempt-{n + 1}" for n in range(calls)]
    resumed = Crew(script, templates, retry_rounds={stall.value.scope: 1})
    assert iterate(resumed, PLAN, "g", BRIEF, "<first>", []).text == "<reply 1>"


def test_a_model_that_only_copies_its_draft_starts_again():
    script = Script(overrides={"*/generator/attempt-[123]": said(reply=words(7))})
    run(script)
    asked = [script.requests[key].user for key in script.asked("*/generator/*")]
    assert ["<draft>" in each for each in asked] == [False, True, False, True]
    assert asked[2].startswith(asked[0])
    assert asked[2].endswith(f"at most 3 words. {TEMPLATES['one_sentence']}")


def test_one_sentence_is_asked_for_only_of_a_short_text_whose_shortening_failed():
    script = Script(
        overrides={
            "*/generator/attempt-[12]": said(reply=words(7)),
            "*/manager/attempt-[12]": said(guidance=words(151)),
        }
    )
    run(script)
    asked = {
        role: ["one very short sentence" in script.requests[key].user for key in script.asked(keys)]
        for role, keys in {"generator": "*/generator/*", "manager": "*/manager/*"}.items()
    }
    assert asked == {"generator": [False, False, True], "manager": [False, False, False]}


@pytest.mark.parametrize("templates", [TEMPLATES, EARLIER_TEMPLATES])
def test_guidance_and_summaries_are_shortened_except_in_a_run_that_took_any_length(templates):
    guidance, summary = words(151), words(251)
    script = Script(
        overrides={
            "*/manager/attempt-1": said(guidance=guidance),
            "*/summariser/*/attempt-1": said(summary=summary),
        }
    )
    plan = Plan(PLAN.qualities, PLAN.readers[:1], Rules(summary_every=1))
    result = iterate(Crew(script, templates), plan, "g", BRIEF, "<first>", [])
    again = [script.requests[key].user for key in script.asked("*/attempt-2")]
    if templates is EARLIER_TEMPLATES:
        assert (result.rewrite, result.summaries, again) == (guidance, {"a": summary}, [])
    else:
        assert (result.rewrite, result.summaries) == ("<guidance 1>", {"a": "<summary 1>"})
        assert [re.search("<draft>(.*)</draft>", each)[1] for each in again] == [guidance, summary]


def ratings_of(personas, filler=FILLER):
    def points(seat, slug, side):
        return [f"<{seat} {slug} {side} {rank}>{filler}" for rank in range(3)]

    return [
        {
            kpi.slug: KpiRating(points(seat, kpi.slug, "good"), points(seat, kpi.slug, "bad"), 50)
            for kpi in KPIS
        }
        for seat in range(personas)
    ]


def asked(question, context, reply=None, language=""):
    """The answer, and the one request that was made."""
    script = Script(overrides={"*": reply} if reply else None)
    limits = {question.role: context} if context else {}
    crew = Crew(script, TEMPLATES, language=language, context_tokens=limits)
    answer = crew.ask(question, STEP, "persona-1")
    [request] = script.requests.values()
    if context:
        assert most_tokens(request.system + request.user, language) <= prompt_room(context)
    return answer, request


def shown_points(request):
    return re.findall(r"^(\d+)\. <(\d+) (\w+) (\w+) (\d)>", request.user, re.MULTILINE)


def spread(counts, among):
    return max(counts.values()) - (min(counts.values()) if len(counts) == among else 0)


@pytest.mark.parametrize("context", [1024, 2048, 4096, 8192])
@pytest.mark.parametrize(("filler", "language"), [(FILLER, "en"), (" 月は岩です" * 3, "ja")])
def test_the_mediator_hears_every_persona_and_list_alike(context, filler, language):
    question = mediation_question(KPIS, "claim", "text", ratings_of(18, filler))
    _, request = asked(question, context, language=language)
    shown = shown_points(request)
    assert 0 < request.omitted == 18 * 18 - len(shown)
    assert spread(Counter(seat for _, seat, *_ in shown), 18) <= 1
    assert spread(Counter((slug, side) for _, _, slug, side, _ in shown), 6) <= 1
    offered = request.schema["properties"]["charm"]["properties"]["bad"]["items"]["enum"]
    assert offered == [int(n) for n, _, *heading, _ in shown if heading == ["charm", "bad"]]
    # No room is wasted.
    fuller = question.without(request.omitted - 1).fields["points"]
    more = request.user.replace(question.without(request.omitted).fields["points"], fuller)
    assert most_tokens(request.system + more, language) > prompt_room(context)


def test_no_seat_is_always_the_one_left_out_and_a_shared_point_never_is():
    ratings, heard = ratings_of(18), set()
    for seat in (16, 17):
        ratings[seat]["reach"].bad[2] = "Both said so."
    for text in range(12):
        _, request = asked(mediation_question(KPIS, "claim", str(text), ratings), 1024)
        assert "Both said so. (2 readers)" in request.user
        heard |= {seat for _, seat, *_ in shown_points(request)}
    assert len(shown_points(request)) < 18 == len(heard)


def test_with_room_or_no_limit_the_mediator_is_shown_every_point_in_the_panels_order():
    question = mediation_question(KPIS, "claim", "text", ratings_of(18))
    (_, free), (_, roomy) = asked(question, None), asked(question, 100_000)
    assert free == roomy
    assert [(int(n), int(seat), int(rank)) for n, seat, _, _, rank in shown_points(free)] == 6 * [
        (3 * seat + rank + 1, seat, rank) for seat in range(18) for rank in range(3)
    ]


@pytest.mark.parametrize("saved_under", [None, 2048, 4096])
def test_a_saved_reply_means_the_same_points_whatever_the_context_is_now(saved_under):
    question = mediation_question(KPIS, "claim", "text", ratings_of(18))
    _, request = asked(question, saved_under)
    picks, meant = {kpi.slug: {} for kpi in KPIS}, {kpi.slug: {} for kpi in KPIS}
    for number, seat, slug, side, rank in shown_points(request):
        picks[slug][side] = [int(number)]
        meant[slug][side] = [f"<{seat} {slug} {side} {rank}>{FILLER}"]
    for now in (None, 1024, 2048, 4096):
        answer, _ = asked(question, now, saved(**picks))
        assert answer == {slug: Points(**sides) for slug, sides in meant.items()}


def test_a_mediator_that_picks_a_point_it_was_not_shown_is_asked_again():
    question = mediation_question(KPIS, "claim", "text", ratings_of(18))
    # As a server that enforces no schema allows, it counts the points that it sees.
    first_five = {kpi.slug: dict.fromkeys(("good", "bad"), (1, 2, 3, 4, 5)) for kpi in KPIS}
    script = Script(overrides={"*": said(**first_five)})
    assert Crew(script, TEMPLATES, context_tokens={"mediator": 2048}).ask(question, STEP) is None
    assert ["is not one of" in problem for problem in script.problems.values()] == [True] * 3


def test_an_evaluator_forgets_the_points_of_its_oldest_ratings_before_any_score():
    memory = Memory("<summary>", tuple((f"<text {n}>", r) for n, r in enumerate(ratings_of(6))))
    question = rating_question(Reader("a", "<reader>", [], []), KPIS, "claim", "new", memory)
    _, request = asked(question, 2400)
    assert set(re.findall(r"<(\d) force", request.user)) == {"4", "5"}
    assert re.findall(r"<text (\d)>", request.user) == list("012345")
    assert (request.user.count(": 50."), request.omitted) == (18, 4)
    _, request = asked(question, 500)
    assert "<summary>" in request.user
    assert ("<text 0>" in request.user, "<text 5>" in request.user) == (False, True)


def test_a_generator_is_shown_its_latest_texts():
    script = Script()
    run(script, 9, context_tokens={"generator": 440})
    last = script.requests["g/iteration-9/generator/attempt-1"]
    assert 0 < last.omitted < 8
    assert list(map(int, re.findall(r"<reply (\d)>", last.user))) == [*range(last.omitted + 1, 9)]


def test_a_manager_loses_old_rewrites_then_lesser_picks_and_peoples_words_last():
    picks = [f"<pick {n}>{FILLER * 2}" for n in range(5)]
    question = rewrite_question(
        target=KPIS[0],
        fixed_part="<fixed>",
        guidance="<current>",
        text="text",
        scores={"force": Score(50, 1, 3)},
        feedback={"force": Points(picks, picks)},
        rewrites=[Rewrite(f"<rewrite {n}>{FILLER * 5}", 50) for n in range(3)],
        human_feedback=HumanFeedback(comments=[Comment(n, FILLER * 5, "a", "b") for n in (1, 2)]),
    )

    def shown(context):
        user = asked(question, context)[1].user
        assert "<current>" in user
        return tuple(
            "".join(dict.fromkeys(re.findall(rf"<{tag}(\d)", user)))
            for tag in ("rewrite ", "pick ", 'comment number="')
        )

    stages = dict.fromkeys(map(shown, range(2400, 900, -25)))
    assert list(stages) == [
        *((rewrites, "01234", "12") for rewrites in ("012", "12", "2", "")),
        *(("", picks, "12") for picks in ("0123", "012", "01", "0")),
        ("", "0", "1"),
    ]


TIDES = [Passage(str(n), f"<passage {n}> On tides{FILLER * 8}") for n in range(20)]
BASALT = Passage("rock", "<passage 20> The Moon is made of basalt.")


def checked(context, reply):
    script = Script(overrides={"*": reply})
    crew = Crew(script, TEMPLATES, context_tokens={"checker": context} if context else {})
    found = Gate("claim", 9, [*TIDES, BASALT]).inspect(crew, STEP, "The Moon is basalt.")
    [request] = script.requests.values()
    return found, request


@pytest.mark.parametrize(("context", "read"), [(None, [21]), (1500, range(2, 21)), (10, [1])])
def test_a_checker_reads_the_most_relevant_passages_that_fit(context, read):
    found, request = checked(context, said(statements=[]))
    shown = re.findall(r"<passage (\d+)>", request.system + request.user)
    assert (len(shown) in read, shown[-1]) == (True, "20")
    assert (found.passages_read, request.omitted) == (len(shown), 21 - len(shown))


def test_a_saved_contradiction_stands_when_its_passage_no_longer_fits():
    statement = {"statement": "No tides.", "quotation": TIDES[3].text, "verdict": "contradicted"}
    found, _ = checked(10, saved(statements=[statement]))
    assert [each.source for each in found.statements] == ["3"]
