"""A launch form's options, as commands take them."""

import pytest
from django.core.management import CommandError, load_command_class

from agents.kinds.refinement.form import RefinementForm
from agents.kinds.refinement.inputs import RefinementInputs
from agents.models import Run
from agents.runs.jobs import JOBS
from tests.factories import command

REFINE = ("--topic", "moon", "--model", "dry", "--claim", "2", "--kpi", "shareability")


def queued(*arguments):
    return Run.objects.get(pk=command(*arguments))


def test_left_out_options_have_the_defaults_of_the_form(moon, nudges):
    run = queued("refine", "--topic", "moon", "--model", "dry")
    inputs = RefinementInputs.of(run)
    assert (inputs.rules.iterations, inputs.rules.confirmation_texts) == (25, 10)
    assert (inputs.panel, inputs.checks.facts, run.generators.count()) == ("Doubters", True, 6)


def test_launch_takes_what_the_named_command_does(moon, nudges):
    moon.techniques.create(key="2", name="Facts")
    options = [*REFINE, "--iterations", 3, "--no-confirm", "--no-facts", "--max-toxicity", 0]
    options += ["--technique", "shareability=2", "--example", "shareability=One\nline."]
    options += ["--example", "shareability=A = B"]
    named, general = queued("refine", *options), queued("launch", "refinement", *options)
    assert named.inputs == general.inputs
    assert named.inputs["checks"] == {"facts": False, "toxicity_model": "", "max_toxicity": 0}
    rules = RefinementInputs.of(named).rules
    assert (rules.iterations, rules.confirmation_texts) == (3, 0)
    for run in (named, general):
        generator = run.generators.get()
        assert (generator.claim.key, generator.technique.key) == ("2", "2")
        assert generator.brief["examples"] == ["One line.", "A = B"]


def test_launch_offers_every_kind(capsys):
    parser = load_command_class("agents", "launch").create_parser("cnstudy", "launch")
    for kind, job in JOBS.items():
        with pytest.raises(SystemExit, match="0"):
            parser.parse_args([kind, "--help"])
        usage = capsys.readouterr().out
        assert ("--from-run" in usage) == (job.form.needs_parent or job.roles_alone is not None)
        assert ("--model" in usage) == bool(job.roles)


def test_a_command_is_not_bound_by_what_the_page_offers_or_last_used(moon, nudges, tmp_path):
    """A script gives the same run whatever ran before it."""
    first = queued("refine", *REFINE, "--seed", 2**40, "--toxicity", tmp_path)
    assert (first.seed, first.inputs["checks"]["toxicity_model"]) == (2**40, str(tmp_path))
    Run.objects.update(status="done")
    assert RefinementForm(topic=moon).initial["toxicity"] == str(tmp_path)
    assert queued("refine", *REFINE).inputs["checks"]["toxicity_model"] == ""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--claim", "9"], "There is no claim '9'. Choose from: 1, 2."),
        (["--style", "charm=1"], "There is no KPI 'charm'.*Choose from: persuasiveness"),
        (["--style", "shareability=9"], "There is no style '9'"),
        (["--style", "1"], "--style takes KPI=KEY"),
        (["--iterations", 0], "--iterations: give a whole number from 1 to 10,000"),
    ],
)
def test_a_wrong_option_names_the_cause_and_starts_nothing(moon, options, message):
    with pytest.raises(CommandError, match=message):
        command("launch", "refinement", *REFINE, *options)
    assert not Run.objects.exists()
