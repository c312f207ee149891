import json

from agents.models import ModelProfile, Run
from tests.factories import command

SMALL = ("--claim", "1", "--kpi", "persuasiveness")
# Twelve calls.
SHORT = (*SMALL, "--iterations", 2, "--no-confirm")


def refine(*options, model="fake", foreground=True):
    arguments = ["--topic", "moon", "--model", model, *options]
    output = command("refine", *arguments, *["--foreground"] * foreground)
    return Run.objects.get(pk=output.splitlines()[0])


def report(run):
    return json.loads(command("run_report", run.pk, "--format", "json"))


def at_call(model, number, action):
    """Run `action` once, during the call that follows `number` answered ones."""
    model.requests.clear()
    waiting = [action]

    def edit(request, content):
        if len(model.requests) == number and waiting:
            waiting.pop()()
        return content

    model.edit = edit


def raising(error):
    def action():
        raise error

    return action


def set_profile(name="fake", **fields):
    ModelProfile.objects.filter(name=name).update(**fields)


def second_model(name="other", **fields):
    profile = ModelProfile.objects.get(name="fake")
    profile.pk, profile.name, profile.model_id = None, name, f"{name}-1"
    profile.save()
    set_profile(name, **fields)
    return profile


def scored_by(score):
    """Replies in which each text names its guidance, and gets `score(that guidance's number)`.

    The first guidance is number 1, and each rewrite adds one.
    """

    def number_in(prompt, marker):
        tail = prompt.rpartition(marker)[2]
        return int(tail.split()[1]) if tail.startswith("Version") else 1

    def edit(request, content):
        if request.role == "manager":
            return {"guidance": f"Version {number_in(request.user, 'current guidance: ') + 1}"}
        if request.role == "generator":
            return {"reply": f"Version {number_in(request.user, 'Guidance: ')} no. {request.seed}"}
        if request.role == "evaluator":
            noise = int(request.user.split()[-1]) % 5
            for verdict in content.values():
                verdict["score"] = score(number_in(request.user, "Reply to rate: ")) + noise
        return content

    return edit
