"""The pages with scales in Chromium: the slider, layout, accessibility and unsaved work."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_judging_pages import PHONE, at, audit, press

pytestmark = pytest.mark.browser

BELIEF = "How much do you agree with this claim?"
SET_UP = """
from annotation.defaults import belief_scale, reply_scale
from annotation.models import CounterNarrative, Scale
from annotation.studies.scales import drafting
from tests.factories import make_topic

topic = make_topic(claims=1, texts=2)
claims, texts = topic.claims.all(), list(CounterNarrative.objects.all())
for slug, language in (("plain", ""), ("arabic", "ar")):
    settings = {"slug": slug, "language": language, "enrolment": "invited", "annotator_count": 4}
    ends = {"slug": "sure", "name": "Sure", "wording": "Sure?", "labels": ["No", "Yes"]}
    scales = [belief_scale(), Scale(lowest=-5, highest=5, **ends), reply_scale(topic.kpis.first())]
    study = drafting.new_experiment(topic, **settings)
    drafting.save_experiment(study, claims, {"facts": texts}, scales[: 3 if language else 1])
"""


@pytest.fixture(scope="module")
def links(tmp_path_factory, new_site):
    site = new_site(tmp_path_factory.mktemp("scale-pages"))
    site.command("shell", "--no-imports", "-c", SET_UP)
    with site.started("serve", "--no-worker", "--port", 0) as server:
        server.find(r"running at (\S+)")
        printed = {slug: site.command("open_study", slug).split() for slug in ("plain", "arabic")}
        yield {
            slug: (word for word in words if "/judge/" in word) for slug, words in printed.items()
        }
    assert "Traceback" not in server.output()


@pytest.fixture
def begin(links, new_page):
    def past_consent(slug="plain", **options):
        page = new_page(**options)
        page.goto(next(links[slug]))
        page.get_by_role("button").click()
        expect(page.locator("#item")).to_be_visible()
        page.wait_for_load_state()
        return page

    return past_consent


def test_the_slider_suggests_nothing_and_an_unsaved_number_is_kept(begin):
    page = begin()
    field, slider = page.get_by_label(BELIEF), page.locator("[type=range]")
    expect(slider).to_have_class("untouched")
    press(page, "Save and continue")
    expect(field).to_be_focused()
    expect(field).to_have_value("")
    audit(page)
    slider.click()
    expect(field).to_have_value("50")
    field.fill("٤٢")
    expect(slider).to_have_value("42")
    page.reload()
    expect(field).to_have_value("٤٢")
    page.context.set_offline(True)
    press(page, "Save and continue")
    expect(page.locator("#notice")).to_contain_text("that this page was saved")
    page.context.set_offline(False)
    page.get_by_role("button", name="Save and continue").dblclick()
    at(page, "Page 2 of 3")
    press(page, "Continue")
    at(page, "Page 3 of 3")
    # In the control, the second click of a double click on Continue lands here.
    slider.hover(position={"x": 100, "y": 20})
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(field).to_have_value("")
    # Nothing is carried over from their rating before.
    page.reload()
    expect(field).to_have_value("")
    expect(slider).to_have_class("untouched")


def test_an_experiment_works_without_javascript(begin):
    page = begin(java_script_enabled=False)
    expect(page.locator("[type=range]")).to_be_hidden()
    page.get_by_label(BELIEF).fill("70")
    page.keyboard.press("Enter")
    press(page, "Continue")
    page.get_by_label(BELIEF).fill("60")
    press(page, "Save and continue")
    at(page, "All done")


def test_every_kind_of_scale_fits_a_phone_from_right_to_left(begin):
    page = begin("arabic", **PHONE)
    page.locator(".saving button").tap()
    expect(page.locator(".error")).to_have_count(3)
    audit(page)
    slider, low = page.locator("[type=range]"), page.locator(".ends > span").first
    box = slider.bounding_box()
    assert low.bounding_box()["x"] > box["x"] + box["width"] / 2
    slider.tap(position={"x": box["width"] - 2, "y": box["height"] / 2})
    expect(page.get_by_role("textbox")).to_have_value("0")
    for group in page.get_by_role("radiogroup").all():
        group.get_by_role("radio").first.tap()
    page.locator(".saving button").tap()
    at(page, "2")
    audit(page)
    page.locator(".aside a").tap()
    expect(page.get_by_role("button")).to_have_count(2)
    audit(page)
