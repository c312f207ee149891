"""Makes the lab. Its material is invented, its judgments simulated and its model the rehearsal."""

from contextlib import suppress
from itertools import product
from pathlib import Path
from urllib.parse import urlsplit

from django.core.management import CommandError

from agents.models import Run
from annotation.models import Study
from cnstudy.models import User
from tests.release.using import change_last_answer, command, judge, researcher

MATERIAL = Path(__file__).parent / "material"
USERNAME, PASSWORD = "researcher", "only for the release tests"
MODEL = "--model dry"
COMMENT = "Simulated comment: the shorter one is clearer."


def make_lab(scratch):
    """Returns what its people would have kept: a login, a token and annotators' links."""
    command("migrate")
    User.objects.create_superuser(USERNAME, password=PASSWORD)
    _add_material(scratch)
    links = _open_studies()
    _finish_runs()
    _leave_runs_unfinished()
    # Last, since a study with this label cannot be opened.
    Study.objects.exclude(opened_at=None).update(simulated=True)
    token = command("create_token", USERNAME).strip()
    return {"username": USERNAME, "password": PASSWORD, "token": token, "links": links}


def do(line, *more):
    return command(*line.split(), *more).split()


def _add_material(scratch):
    claims = (
        "Bats are blind and cannot see a thing",
        "Bats get tangled in your hair at night",
        "Vampire bats drink the blood of cattle",
    )
    endings = (
        "my aunt says",
        "as we all know",
        "believe me",
        "so I have read",
        "no doubt",
        "sadly",
    )
    posts = [
        f'"{claim}, {ending}",invented_{number % 2}'
        for number, (ending, claim) in enumerate(product(endings, claims))
    ]
    (scratch / "posts.csv").write_text("\n".join(["text,author", *posts]))
    do("load_topic", MATERIAL / "topic.yaml")
    do("import_sources --topic bats", MATERIAL / "sources.csv")
    do("import_posts --topic bats", scratch / "posts.csv")
    # One call at a time, so that a budget stops a run at a known call.
    for name in ("dry", "spare"):
        do(f"add_model {name} --provider rehearsal --model-id {name} --concurrency 1")
    wording = 'Fold the ratings into the summary. Answer in JSON: $max_words words under "summary".'
    edit = {"text": wording, "note": "Shorter.", "based_on": 0}
    saved = researcher(USERNAME).post("/admin/agents/run/prompts/summariser.system/", edit)
    assert saved.status_code == 302


def _paths(words):
    return [urlsplit(word).path for word in words if word.startswith("http")]


def _open_studies():
    study = "--topic bats --open --pairs-per-claim"
    checks = "--practice-pairs 1 --check-pairs 1 --repeat-pairs 1 --completion-code BATS42"
    shared = "--annotators 5 --allocation shared"
    done, excluded, other, midway, fresh = _paths(
        do(f"create_study half {study} 4 {shared} {checks}")
    )
    judge(done, 2, comment=COMMENT, flag_a="on")
    judge(done, 1, skip="yes")
    for link in (done, excluded, other):
        judge(link)
    judge(midway, 5)
    change_last_answer(midway)
    second = Study.objects.get(slug="half").participants.all()[1].pseudonym
    do("annotator half", second, "exclude", "--reason", "Simulated: too fast.")

    first, adaptive = _paths(
        do(f"create_study adaptive {study} 4 --annotators 2 --allocation adaptive")
    )
    judge(first)
    judge(adaptive, 3)

    [pool] = _paths(do(f"create_study crowd {study} 2 --annotators 2 --enrolment open"))
    judge(pool)
    return {"half": [midway, fresh], "adaptive": [adaptive], "crowd": [pool]}


def _launches(parent, name):
    """A command for every kind of run, and calls that would leave it midway."""
    follow = f"--from-run {parent}"
    study = f"{follow} --annotators 2 --approve"
    sizes = "--personas 2 --held-out 2 --own 2 --contrasting 2"
    no_classifiers = "--toxicity-model= --offensiveness-model="
    corpus = f"--corpus {MATERIAL / 'corpus.csv'} --corpus-sample 2"
    return [
        (f"extract_claims --topic bats --min-size 4 {MODEL}", 1),
        (f"build_personas {name}-panel --topic bats {sizes} {MODEL}", 1),
        (f"check_fidelity --topic bats --posts-each 2 {MODEL}", 3),
        (f"generate_pilot --topic bats {MODEL}", 2),
        (f"check_texts --topic bats --status pending --status approved {MODEL}", 2),
        (f"calibrate --study half --max-pairs 6 {MODEL}", 5),
        (f"build_validation {name}-source {study} --texts-each 2 {MODEL}", 3),
        (f"build_gap_validation {name}-gap {study} --pairs-each 1", None),
        (f"analyse_themes {follow} --top 2 --window 2", None),
        (f"check_safety {follow} {no_classifiers} {corpus} --texts-each 1 {MODEL}", 3),
        (f"simulate {follow} --texts-each 1 --question shareability=Share? {MODEL}", 7),
    ]


def _finish_runs():
    starts = "--technique shareability=1 --example shareability=Look! --role-model manager=spare"
    [parent] = do(f"refine --topic bats --iterations 5 --seed 3 {starts} {MODEL} --foreground")
    for line, _ in _launches(parent, "first"):
        for link in _paths(do(f"{line} --foreground")):
            judge(link, 2, comment=COMMENT, flag_b="on")
            judge(link)
    again = f"--from-run {parent} --annotators 2 --iterations 2 --no-confirm {MODEL}"
    do(f"refine_again second-round {again} --foreground")
    claims = Run.objects.get(kind="claims").pk
    do(f"review_claims {claims} --merge 2=1 --reject 3 --accept 1 --edit", "1=Bats drink blood.")


def _leave_runs_unfinished():
    parent = Run.objects.filter(kind="refinement").last().pk
    refine = f"refine --topic bats --claim 1 --kpi shareability --iterations 3 --seed 5 {MODEL}"
    again = f"--from-run {parent} --annotators 2 --iterations 2 --no-confirm {MODEL}"
    lines = [
        (refine, 8),
        (f"refine_again later-round {again}", 9),
        *_launches(parent, "later"),
    ]
    for line, calls in lines:
        if calls is None:
            do(line)  # It calls no model, so it waits in the queue.
            continue
        with suppress(CommandError):
            do(f"{line} --budget-calls {calls} --foreground")
        run = Run.objects.first()
        assert (run.status, run.calls.count()) == ("paused", calls), (line, run, run.message)
    with suppress(CommandError):
        do(f"resume {run.pk} --model spare --budget-calls {calls + 3} --foreground")
    assert Run.objects.get(pk=run.pk).model_changes
    [cancelled] = do(f"check_safety --from-run {parent} {MODEL}")
    do("cancel", cancelled)
