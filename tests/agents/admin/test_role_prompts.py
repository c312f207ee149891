import pytest
from django.urls import reverse

from agents.diffs import marked_changes
from agents.models import TemplateVersion
from agents.roles.prompts import EVALUATOR, GENERATOR, TEMPLATES
from agents.runs.snapshot.templates import installed_roles
from tests.agents.runs.driving import SMALL, refine, report
from tests.factories import command
from tests.forms import submit
from tests.tabs import Tab

PAGE = reverse("admin:role_prompt", args=["generator.system"])
SHIPPED = TEMPLATES["generator.system"]


def test_an_edit_reaches_new_runs_only_and_can_be_undone(admin_client, model, nudges):
    earlier = refine(*SMALL, "--iterations", 1, foreground=False)
    page = submit(admin_client, PAGE, text=f"{SHIPPED}\r\nCharge $$5.", note="A fee").text
    assert "<ins>Charge $$5.</ins>" in page
    command("resume", earlier.pk, "--foreground")
    later = refine(*SMALL, "--iterations", 1)
    systems = [run.calls.get(role="generator").system for run in (earlier, later)]
    assert systems[1] == f"{systems[0]}\nCharge $5."
    assert report(later)["template_versions"]["generator.system"] == 1
    assert "generator.system version 1" in command("run_report", later.pk, "--format", "html")

    submit(admin_client, f"{PAGE}?from=0")
    assert (TemplateVersion.objects.last().number, TemplateVersion.objects.last().text) == (
        2,
        SHIPPED,
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{SHIPPED} $tone", "Unknown: $tone"),
        (f"{SHIPPED} $guidance", "Unknown: $guidance"),
        (f"{SHIPPED} It costs $5.", "Write $$"),
        (SHIPPED.replace("$claim", "it"), "Missing: $claim"),
        (SHIPPED.replace("Be truthful.", ""), "must stay, word for word: Be truthful"),
        (SHIPPED.replace("or demean", ""), "must stay, word for word: Do not insult"),
    ],
)
def test_an_edit_that_would_break_a_run_or_a_rule_is_refused(text, cause):
    [problem] = GENERATOR.problems_with("generator.system", text)
    assert cause in problem


def test_every_shipped_prompt_passes_and_holds_its_safeguards():
    for role in installed_roles():
        assert not any(role.problems_with(name, text) for name, text in role.templates.items())
        wording = " ".join(" ".join(role.templates.values()).split())
        assert all(rule in wording for rule in role.safeguards)
    without_posts = TEMPLATES["evaluator.system"].replace("$own_posts", "")
    assert not EVALUATOR.problems_with("evaluator.system", without_posts)


def test_a_refused_or_overtaken_edit_keeps_its_text(admin_client, staff_with):
    page = submit(admin_client, PAGE, text=f"{SHIPPED} $tone").text
    assert page.count("$tone") == 2
    submit(admin_client, PAGE, text=f"{SHIPPED} One.")
    assert "meanwhile" in submit(admin_client, PAGE, text=f"{SHIPPED} Two.", based_on=0).text
    assert submit(staff_with("view_run"), PAGE, text=f"{SHIPPED} Three.").status_code == 403
    assert TemplateVersion.objects.count() == 1


def test_an_older_tab_is_shown_the_newer_version_and_can_then_save(admin_client):
    tab = Tab(admin_client, PAGE)
    tab.duplicate().save({"text": f"{SHIPPED} Theirs."})
    assert not tab.save({"text": f"{SHIPPED} Mine."}).saved
    assert "Theirs." in tab.text
    assert tab.save().saved
    assert TemplateVersion.objects.get(number=2).text == f"{SHIPPED} Mine."


def test_a_diff_marks_words_and_escapes_them():
    marked = marked_changes("Be <b>brief</b> and kind.", "Be warm and kind. <i>")
    assert (
        marked
        == "Be <del>&lt;b&gt;brief&lt;/b&gt; </del><ins>warm </ins>and kind. <ins>&lt;i&gt;</ins>"
    )
