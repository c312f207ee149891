"""Every writer's rules, and a topic's choices about hashtags and stance."""

import pytest
from django.core.management import CommandError
from django.urls import reverse
from rest_framework.test import APIClient

from agents.kinds.judge.reporting.validity import changes_since
from agents.kinds.simulation.roles import VANILLA
from agents.material.topic_loading import merge_topic_file
from agents.models import Panel, Run, TemplateVersion
from agents.roles.prompts import CONDUCT, GENERATOR, HASHTAGS, NATURAL
from agents.runs.snapshot.templates import save_template
from annotation.errors import InputError
from annotation.models import Topic
from tests.agents.kinds.judge.conftest import draft, judge
from tests.agents.reading import cautions, read
from tests.agents.runs.driving import SHORT, SMALL, refine, report
from tests.agents.studying import improved, start
from tests.factories import record_answers
from tests.forms import submit

BELIEVES = "This reader believes the"
SAME_RULES = "The vanilla writer had the same rules"
EARLIER_VANILLA = VANILLA.templates[VANILLA.system].replace(f"\n- {NATURAL}", "")


def choose(chosen):
    Topic.objects.update(allow_hashtags=chosen, evaluators_know_stance=chosen)


def simulate(parent, *options):
    return start("simulate", "--from-run", parent.pk, "--texts-each", 1, *options)


def told(model, role):
    return {each.system for each in model.requests if each.role == role}


def rules(model, role):
    """The bullets after its own two, on what to argue and how long to be."""
    [prompt] = told(model, role)
    return prompt.rpartition(" or fewer.\n- ")[2].partition("\n\n")[0].split("\n- ")


def believers(model):
    return {each.role for each in model.requests if BELIEVES in each.system}


def edit(role, old, new):
    save_template(role, role.system, role.templates[role.system].replace(old, new), based_on=0)


@pytest.mark.usefixtures("lone_persona")
class TestRuns:
    @pytest.mark.parametrize("chosen", [False, True])
    def test_both_writers_have_the_same_rules_and_follow_ups_keep_the_choices(self, model, chosen):
        choose(chosen)
        parent = improved(model, *SMALL)
        choose(not chosen)
        run = simulate(parent)
        expected = [*CONDUCT, *(HASHTAGS if chosen else [NATURAL])]
        assert rules(model, "generator") == rules(model, "vanilla_writer") == expected
        assert believers(model) == ({"claim_rater"} if chosen else set())
        assert SAME_RULES in read(run).methods
        for methods in (read(parent).methods, read(run).methods):
            assert ("was invited to use hashtags" in methods) == chosen
            assert ("told to use no hashtags" in methods) != chosen
            assert ("Each persona was told that it believes" in methods) == chosen
            assert ("No persona was told" in methods) != chosen
            assert "We edited" not in methods

    def test_a_run_keeps_its_choices_and_so_does_its_next_round(self, model):
        choose(True)
        edit(GENERATOR, "short replies", "brief replies")
        first = improved(model, *SMALL)
        choose(False)
        options = ("--from-run", first.pk, "--annotators", 1, "--approve")
        record_answers(start("build_validation", "first", *options).study.participants.get())
        second = start("refine_again", "next", *options, "--iterations", 1, "--no-confirm")
        assert rules(model, "generator") == [*CONDUCT, *HASHTAGS]
        assert all(HASHTAGS.invitation in each for each in told(model, "manager"))
        assert [each.count(BELIEVES) for each in told(model, "evaluator")] == [1]
        assert report(second)["template_versions"][GENERATOR.system] == 1

    def test_a_pilots_writer_is_invited_too(self, model):
        choose(True)
        run = start("generate_pilot", "--topic", "moon", "--claim", "1")
        assert {HASHTAGS.invitation in each for each in told(model, "generator")} == {True}
        assert "persona" not in read(run).methods

    def test_bystanders_are_never_told_that_they_believe_the_claim(self, model, moon):
        choose(True)
        Panel.objects.update(audience="bystander")
        parent = refine(*SHORT)
        simulate(parent)
        assert (believers(model), "No persona was told" in read(parent).methods) == (set(), True)
        moon.panels.create(name="Foes").personas.create(pseudonym="Foe", summary="Cross.")
        simulate(parent, "--panel", "Foes")
        assert believers(model) == {"claim_rater"}

    def test_a_panel_as_judge_is_told_what_evaluators_are_and_a_rubric_is_not(
        self, model, tmp_path
    ):
        study = draft(tmp_path, claims=1)
        Panel.objects.update(topic=study.topic)
        choose(True)
        assert "No persona" not in read(judge()).methods
        assert not believers(model)
        run, panel = judge("--panel", "Doubters"), Panel.objects.get()
        assert "told that it believes" in read(run).methods
        assert believers(model) == {"judge"}
        assert changes_since(run, panel, run.profile) == []
        choose(False)
        [change] = changes_since(Run.objects.get(pk=run.pk), panel, run.profile)
        assert "stance" in change

    @pytest.mark.parametrize("chosen", [False, True])
    def test_an_edit_from_before_gets_the_rule_that_it_lacks(self, model, chosen):
        choose(chosen)
        wrapped = EARLIER_VANILLA.replace("any person", "any\n  person")
        TemplateVersion.objects.create(name=VANILLA.system, number=1, text=wrapped)
        run = simulate(improved(model, *SMALL))
        assert rules(model, "vanilla_writer")[2:] == rules(model, "generator")[2:] != []
        assert SAME_RULES in read(run).methods
        with pytest.raises(InputError, match="This rule must stay"):
            save_template(VANILLA, VANILLA.system, EARLIER_VANILLA, based_on=1)

    def test_a_rule_that_the_refinement_lacked_is_taken_from_the_vanilla_writer(self, model):
        edit(GENERATOR, f"\n- {NATURAL}", "")
        parent = improved(model, *SMALL)
        save_template(
            GENERATOR, GENERATOR.system, GENERATOR.templates[GENERATOR.system], based_on=1
        )
        run = simulate(parent)
        assert rules(model, "generator") == rules(model, "vanilla_writer") == [*CONDUCT]
        assert "no hashtags" not in read(run).methods

    def test_a_rule_that_only_one_writer_was_given_is_a_caution(self, model):
        edit(GENERATOR, NATURAL, f"{NATURAL}\n- Use no emoji.")
        parent = improved(model, *SMALL)
        run = simulate(parent)
        assert "not edited alike" in cautions(run)
        assert SAME_RULES not in read(run).methods
        edit(VANILLA, NATURAL, f"{NATURAL}\n- Use no emoji.")
        assert "not edited alike" not in cautions(simulate(parent))

    def test_an_edit_that_forbids_invited_hashtags_is_refused_before_any_call(self, model):
        choose(True)
        edit(GENERATOR, NATURAL, "Never use a Hashtag.")
        with pytest.raises(CommandError, match=r"generator\.system has been edited"):
            refine(*SHORT)
        assert (Run.objects.count(), model.requests) == (0, [])

    def test_an_earlier_refinement_is_followed_as_it_ran_and_its_confound_is_named(self, model):
        parent = improved(model, *SMALL)
        for key in ("allow_hashtags", "evaluators_know_stance"):
            del parent.inputs[key]
        parent.save(update_fields=["inputs"])
        choose(True)
        run = simulate(parent)
        assert (rules(model, "vanilla_writer"), believers(model)) == ([*CONDUCT, NATURAL], set())
        run.inputs["templates"][VANILLA.system] = EARLIER_VANILLA
        assert "lacked the generator's rule" in cautions(run)
        assert SAME_RULES not in read(run).methods


def stated():
    return Topic.objects.values_list("allow_hashtags", "evaluators_know_stance").get()


@pytest.mark.django_db
class TestChoosing:
    def test_in_the_admin(self, admin_client):
        submit(admin_client, reverse("admin:annotation_topic_add"), name="M", allow_hashtags="on")
        assert stated() == (True, False)

    def test_in_a_file_which_overwrites_no_stored_choice(self):
        file = b"slug: moon\nname: Moon\nevaluators_know_stance: true\n"
        merge_topic_file(file, "moon.yaml")
        assert merge_topic_file(file, "moon.yaml").differences == []
        [kept] = merge_topic_file(file + b"allow_hashtags: yes\n", "moon.yaml").differences
        assert (stated(), "invite hashtags" in kept) == ((False, True), True)
        with pytest.raises(InputError, match=r"line 4.*true or false"):
            merge_topic_file(file + b"allow_hashtags: some\n", "moon.yaml")

    def test_by_the_api(self, admin_user):
        client = APIClient()
        client.force_authenticate(admin_user)
        client.post("/api/v1/topics/", {"name": "Moon", "allow_hashtags": True}, format="json")
        changed = {"evaluators_know_stance": True}
        shown = client.patch("/api/v1/topics/moon/", changed, format="json").data
        assert (
            stated() == (shown["allow_hashtags"], shown["evaluators_know_stance"]) == (True, True)
        )
