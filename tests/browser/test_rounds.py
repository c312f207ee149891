"""Two rounds in Chromium, on a real server and worker, with a model behind a real SDK."""

import json
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.agents.runs.driving import scored_by
from tests.browser.test_loop import first_account, follow, judge_pair, keep_only, open_study, press
from tests.loopback import Loopback, valid_answer

pytestmark = pytest.mark.browser

COMMENT = "The second one talks down to me like a teacher."


def improving_model():
    """Each rewrite scores higher, and each text names the prompt that wrote it."""
    edit, seeds = scored_by(lambda version: 20 * version), count()

    def answer(call):
        fields = set(call.schema["properties"])
        role = {"reply": "generator", "guidance": "manager"}.get(min(fields), "other")
        role = "evaluator" if "Reply to rate" in call.user else role
        request = type("Request", (), {"role": role, "user": call.user, "seed": next(seeds)})
        return json.dumps(edit(request, json.loads(valid_answer(call))))

    return Loopback(answer)


def validate(researcher, annotator, prefer, comment=""):
    follow(researcher, "Go to the study")
    follow(researcher, "Review texts")
    expect(researcher.get_by_text("Facts: not checked")).to_have_count(8)
    press(researcher, "Save, and approve all undecided")
    open_study(researcher)
    annotator.goto(researcher.get_by_label("Invite link for").input_value())
    annotator.get_by_label("an AI model may be given my written comments").check()
    press(annotator, "I agree, start")
    if comment:
        annotator.locator("details:has(textarea) summary").click()
        annotator.locator("textarea").fill(comment)
    for number in range(1, 9):
        expect(annotator.get_by_role("heading", level=1)).to_contain_text(f"Pair {number} of")
        shown = annotator.locator(".reply p").all_text_contents()
        judge_pair(annotator, number, "AB"[shown.index(prefer(shown))])
    expect(annotator.get_by_text("All done")).to_be_visible()


def test_a_comment_from_the_first_round_reaches_the_manager_in_the_second(
    tmp_path, new_site, new_page
):
    site = new_site(tmp_path)
    site.command("load_topic", "everyday-myths")
    with improving_model() as model, site.started("serve", "--port", 0) as server:
        provider = ("--provider", "openai-compatible", "--model-id", "m", "--base-url", model.url)
        site.command("add_model", "loopback", *provider)
        researcher = new_page()
        first_account(researcher, server)

        researcher.get_by_role("link", name="Runs").first.click()
        researcher.goto(f"{researcher.url}add/")
        researcher.locator("select[name=model]").select_option(index=1)
        keep_only(researcher, "claims", "ten per cent")
        keep_only(researcher, "kpis", "Persuasiveness")
        researcher.locator("input[name=iterations]").fill("2")
        researcher.get_by_label("Confirm each gain").uncheck()
        press(researcher, "Launch")
        expect(researcher.locator(".title .badge.done")).to_be_visible()
        follow(researcher, "Draft a validation study")
        first_run = researcher.url.partition("add/")[0] + "1/"
        researcher.locator("input[name=annotators]").fill("1")
        press(researcher, "Launch")
        expect(researcher.locator(".title .badge.done")).to_be_visible()
        validate(researcher, new_page(), min, COMMENT)

        assert not any(COMMENT in call.user for call in model.calls)
        researcher.goto(first_run)
        researcher.locator(".more summary").click()
        follow(researcher, "Refine again with human feedback")
        press(researcher, "Launch")
        expect(researcher.locator(".title .badge.done")).to_be_visible()
        researcher.get_by_text("Details", exact=True).click()
        expect(
            researcher.get_by_text("4 lost pairs, 0 flagged texts and 1 comment")
        ).to_be_visible()
        told = [call for call in model.calls if COMMENT in call.system + call.user]
        assert [list(call.schema["properties"]) for call in told] == [["guidance"]] * 2

        second_run = researcher.url
        validate(researcher, new_page(), max)
        researcher.goto(second_run)
        researcher.locator(".more summary").click()
        follow(researcher, "Win rate by round")
        for rate in ("1 (run 1): the best prompts won 0 of 4", "2 (run 3): the best prompts won 4"):
            expect(researcher.get_by_text(f"Round {rate}")).to_be_visible()
    assert "Traceback" not in server.output()
