import io
import math
import shlex
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command

from analysis.experiments.planning import Assumptions, people_needed, power
from annotation.allocation.scales.queues import expected_seconds
from annotation.errors import InputError
from annotation.models import Study
from annotation.studies.scales.planner import plan_from
from annotation.studies.scales.power import power_of
from tests.scale_studies import bare_experiment, bare_rating_study, topic_with_conditions

PAID = {"minutes": 5, "hourly_pay": 10, "fee": 25}


@pytest.fixture
def draft(db):
    return bare_experiment(topic_with_conditions(), opened=False, check_pairs=2)


def planned(*arguments):
    out, notes = io.StringIO(), io.StringIO()
    call_command("plan_experiment", *arguments, stdout=out, stderr=notes)
    return out.getvalue(), notes.getvalue()


def test_the_cost_is_the_reward_rounded_up_and_the_fee():
    plain = {"effect": 15, "claims_each": 1, "asks_before": False, "dropout": 0}
    plan = plan_from(plain | PAID)
    (size,) = plan.sizes
    assert (size.people, plan.reward) == (128, Decimal("0.84"))
    assert size.sentences[1] == "At 0.84 each, they cost 134.40, of which 26.88 is fees."


@pytest.mark.parametrize(("budget", "people"), [(315, 300), (314.99, 297), (10**9, 9999)])
def test_a_budget_buys_whole_equal_arms_and_is_never_passed(budget, people):
    plan = plan_from(PAID | {"budget": budget, "arms": 2})
    size = plan.sizes[0]
    assert size.people == people
    assert 0.8 <= power(size.effect, people, plan.assumed) < 0.81


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (PAID | {"budget": 3}, "pays for 2 participants, who are too few"),
        ({"effect": 0.5}, "A study can have up to 10,000"),
        ({"effect": 0.01}, "over 10,000,000 people"),
    ],
)
def test_a_size_that_cannot_be_run_is_not_offered(given, said):
    size = plan_from(given).sizes[0]
    assert said in " ".join(size.sentences)
    assert not size.is_possible


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"budget": 100}, "Give the pay an hour too"),
        ({"lowest": 1, "highest": 5, "effect": 5}, "more than the whole scale"),
        ({"lowest": 5, "highest": 5}, "must lie above"),
        ({"claims": 2, "claims_each": 3}, "from 1 to 2 claims"),
    ],
)
def test_inputs_that_clash_are_refused(given, said):
    with pytest.raises(InputError, match=said):
        plan_from(given)


def test_a_draft_gives_its_design_and_its_warning_the_same_size(draft):
    plan, found = plan_from({}, draft), power_of(draft)
    assert plan.assumed == found.assumed == Assumptions(arms=2, claims=2, claims_each=1)
    assert plan.minutes == math.ceil(expected_seconds(draft) / 60)
    needed = people_needed(5, plan.assumed)
    assert plan.sizes[0].people == needed
    assert f"takes {needed:,} participants" in found.warning
    assert "5 points is assumed" in found.assumptions[0]
    draft.annotator_count = needed
    assert power_of(draft).warning == ""
    draft.reward, draft.check_pairs = Decimal("1.37"), 50
    assert plan_from({}, draft).reward == draft.reward


@pytest.mark.parametrize(
    "flags",
    [
        "--study trial --effect 25 --no-asks-before",
        "--arms 2 --lowest 1 --highest 5 --effect 1 --claims 2",
    ],
)
def test_the_command_prints_one_that_makes_a_draft_with_that_power(draft, flags):
    out, notes = planned(*flags.split())
    assert out.startswith("To detect an effect of")
    line = notes.partition("cnstudy ")[2].splitlines()[0]
    line = line.replace("SLUG", "new").replace("TOPIC", draft.topic.slug)
    call_command(*shlex.split(line), stdout=io.StringIO(), stderr=io.StringIO())
    made = Study.objects.first()
    assert f"you need {made.participants.count()} participants" in out
    assert 0.8 <= power_of(made).power < 0.85


def test_the_command_refuses_what_it_cannot_plan(draft):
    bare_rating_study(draft.topic)
    with pytest.raises(CommandError, match="not an experiment"):
        planned("--study", "rated")
    with pytest.raises(CommandError, match="decides --arms"):
        planned("--study", "trial", "--arms", "3")
    with pytest.raises(CommandError, match="from 0 to 90"):
        planned("--dropout", "100")
