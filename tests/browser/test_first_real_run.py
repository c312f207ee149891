"""From an empty lab to a validation study, with no shell, on a model that refuses one claim."""

import json
import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.browser.test_loop import first_account, follow, import_file, keep_only, press
from tests.loopback import Fault, Loopback, valid_answer

pytestmark = pytest.mark.browser

KEY = "sk-made-up-Hr4nQx82KpLm"
CLAIMS = ["Herons empty whole rivers.", "Otters attack swimmers.", "Beavers cause every flood."]


def answer(call):
    """Moderation blocks the otters. Rewritten guidance writes the better text."""
    if call.headers.get("authorization") != f"Bearer {KEY}":
        return Fault(401, "Incorrect API key provided.", "invalid_api_key")
    if "Otters" in call.user:
        return Fault(400, "Your prompt was flagged.", "invalid_prompt")
    content = json.loads(valid_answer(call))
    if "reply" in content:
        kind = "Better" if "Guidance: Some words." in call.user else "Plain"
        content["reply"] = f"{kind} answer {call.body['seed']}."
    for verdict in content.values():
        if isinstance(verdict, dict) and "score" in verdict:
            verdict["score"] = 80 if "Reply to rate: Better" in call.user else 40
    return json.dumps(content)


def import_claims(page):
    follow(page, "Import claims")
    page.get_by_label("Topic's name").fill("River myths")
    rows = "\n".join(["Text", *CLAIMS]).encode()
    file = {"name": "claims.csv", "mimeType": "text/csv", "buffer": rows}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator("#preview")).to_contain_text("Beavers")
    import_file(page, re.compile("claims added:? 3", re.I))


def add_model(page, server):
    page.get_by_label("Provider").select_option("openai")
    expect(page.get_by_label("Base URL")).to_have_value(re.compile("openai"))
    page.get_by_label("Base URL").fill(server.url)
    page.get_by_label("API key").fill("sk-the-wrong-one-0123456789")
    press(page, "List models")
    page.locator("[data-from-server]").select_option("gpt-5-mini")
    press(page, "Test connection")
    expect(page.locator("#tested")).to_contain_text("refused")
    page.get_by_label("API key").fill(KEY)
    press(page, "Test connection")
    expect(page.locator("#tested")).to_contain_text("gpt-5-mini answered")
    press(page, "Save")


def test_a_first_real_run(tmp_path, new_site, new_page):
    site = new_site(tmp_path)
    with Loopback(answer) as model, site.started("serve", "--port", 0) as server:
        model.models = ["gpt-5-mini"]
        page = new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        first_account(page, server)
        import_claims(page)
        follow(page, "Add a starter panel")
        press(page, "Continue")
        follow(page, "New refinement")
        follow(page, "add a model")
        add_model(page, model)

        keep_only(page, "kpis", "Persuasiveness")
        page.get_by_label("Confirm each gain").uncheck()
        page.locator("input[name=iterations]").fill("2")
        press(page, "Update the estimate")
        expect(page.locator(".estimate")).to_contain_text(re.compile(r"calls, about \$0\.\d*[1-9]"))
        press(page, "Run a small trial first")
        expect(page.get_by_text("Scaled up to the full run")).to_be_visible()
        follow(page, "Set up the full run")
        model.calls.clear()
        press(page, "Launch")
        expect(page.locator("#stalled")).to_contain_text("Otters attack swimmers.")
        expect(page.locator("#stalled")).to_contain_text("refused")
        press(page, "Finish without these")
        expect(page.locator(".title .badge.done")).to_be_visible()
        expect(page.get_by_text("Left out of these results")).to_contain_text("Otters")

        follow(page, "Draft a validation study")
        press(page, "Launch")
        follow(page, "Go to the study")
        expect(page.get_by_text("await your review: 16")).to_be_visible()

    paired = "SELECT DISTINCT text FROM annotation_claim c, annotation_pair p WHERE claim_id = c.id"
    assert {text for (text,) in site.execute(paired)} == {CLAIMS[0], CLAIMS[2]}
    sent = Counter(json.dumps(call.body) for call in model.calls)
    assert set(sent.values()) == {1}
    assert site.execute("SELECT count(*) FROM agents_call WHERE run_id > 1") == [(len(sent),)]
    assert sum("Otters" in call.user for call in model.calls) == 3
    assert "Traceback" not in server.output()
    assert KEY not in server.output()
    assert [path for path in tmp_path.rglob("*.*") if KEY.encode() in path.read_bytes()] == []
