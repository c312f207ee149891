"""A large draft is allocated in batches, and is whole or unreadable whatever happens meanwhile."""

import signal
from itertools import combinations, count

import pytest
from django.contrib import admin
from django.core.management import CommandError
from django.db import connection
from django.db.models import QuerySet
from django.urls import reverse
from rest_framework.test import APIClient

from annotation.allocation import places
from annotation.batches import deleting, writing
from annotation.errors import InputError
from annotation.exports.rows import assignment_rows
from annotation.models import Assignment, CounterNarrative, Pair, Study, Task
from annotation.studies import life_cycle, redrafting
from annotation.studies.allocating import marks, work
from annotation.studies.allocating.marks import leave_to_worker
from annotation.studies.allocating.work import allocate_marked
from annotation.studies.changes import withdraw_text
from annotation.studies.invites import preview_path
from annotation.studies.life_cycle import open_study
from annotation.tasks import do_task
from annotation.worker import tasks
from annotation.worker.lease import LeaseLost
from annotation.worker.tasks import TaskLease
from tests.factories import command, make_study, record_answers
from tests.running import wait_for
from tests.tabs import Tab

DESIGN = {"annotator_count": 3, "check_pairs": 1, "repeat_pairs": 1, "practice_pairs": 1}


class Crash(BaseException):
    pass


def large(monkeypatch):
    """From here on, any write is a large one."""
    for name, value in {"MANY_ROWS": 1, "FIRST_BATCH": 10, "LARGEST_BATCH": 10}.items():
        monkeypatch.setattr(writing, name, value)


def queues(study):
    rows = Assignment.objects.filter(participant__study=study).order_by("pk")
    texts = "left__text", "right__text", "pair__pair_type"
    pairs = study.pairs.order_by("pk").values_list("first__text", "second__text", "pair_type")
    return list(rows.values_list("participant__pseudonym", "position", *texts)), list(pairs)


def saved_again(study, **changes):
    study = Study.objects.get(pk=study.pk)
    redrafting.redesign(study, finish=leave_to_worker, **changes or {"ties": False})
    return study


def ready_made(topic, slug="ready"):
    study = make_study(topic, slug, opened=False, kind="pairs", pairs_per_claim=None, **DESIGN)
    for claim in topic.claims.all():
        for first, second in list(combinations(claim.texts.exclude(origin="check"), 2))[:9]:
            study.pairs.create(claim=claim, first=first, second=second)
    return study


def work_until(study, batches):
    """Crash in that batch's transaction. False if there were fewer."""
    numbers, note = count(1), TaskLease.note

    def noting(lease, *progress):
        if next(numbers) == batches:
            raise Crash
        note(lease, *progress)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TaskLease, "note", noting)
        try:
            allocate_marked(lease := tasks.claim(Task.ALLOCATE, study.pk))
        except Crash:
            lease.release()
            return True
    lease.finish()
    return False


def half_written(topic, monkeypatch, **design):
    study = make_study(topic, opened=False, **DESIGN | design)
    whole = queues(study)
    large(monkeypatch)
    study = saved_again(study)
    for batches in count(1):
        assert work_until(study, batches)
        if Task.objects.get().step == "Saving assignments":
            break
    assert 0 < len(queues(study)[0]) < len(whole[0])
    return study, whole


def finished(study):
    do_task(Task.ALLOCATE, study.pk)
    study = Study.objects.get(pk=study.pk)
    assert (study.allocating, Task.objects.count()) == ({}, 0)
    return study


def begin_saving(topic, slug):
    draft = make_study(topic, slug, opened=False, claims_per_annotator=1, **DESIGN)
    yield
    yield saved_again(draft, annotator_count=2)


def begin_opening(topic, slug):
    draft = ready_made(topic, slug)
    yield
    open_study(draft, leave_to_worker)
    yield draft


def begin_opening_with_a_check_of_its_own(topic, slug):
    draft = ready_made(topic, slug)
    draft.pairs.filter(pk=draft.pairs.first().pk).update(pair_type="check")
    yield
    open_study(draft, leave_to_worker)
    yield draft


def begin_rewording(topic, slug):
    draft = make_study(topic, slug, opened=False, **DESIGN)
    draft.language = "de"
    life_cycle.save_settings(draft)
    yield
    open_study(draft, leave_to_worker)
    yield draft


def begin_copying(topic, slug):
    original = ready_made(topic, slug)
    yield
    yield redrafting.copy_study(original, f"{slug} again", finish=leave_to_worker)


def begin_going_back(topic, slug):
    study = make_study(topic, slug, enrolment="open", **DESIGN)
    record_answers(study.participants.first(), 0)
    yield
    redrafting.return_to_draft(study, leave_to_worker)
    yield study


@pytest.mark.parametrize(
    "begin",
    [
        begin_saving,
        begin_opening,
        begin_opening_with_a_check_of_its_own,
        begin_rewording,
        begin_copying,
        begin_going_back,
    ],
)
def test_a_crash_in_any_batch_ends_as_one_transaction_would(topic, monkeypatch, begin):
    monkeypatch.setattr(life_cycle, "unused_seed", lambda: 7)

    def outcome(study):
        study = Study.objects.get(pk=study.pk)
        places = study.participants.values_list("pseudonym", "given_claims", "consented_at")
        return study.status, queues(study), list(places), study.retired_links.count()

    small, crashing = begin(topic, "small"), begin(topic, "crashing")
    next(small), next(crashing)
    expected = outcome(next(small))
    large(monkeypatch)
    study = next(crashing)
    for batches in count(1):
        if not work_until(study, batches):
            break
        study.refresh_from_db()
        assert (study.status, bool(study.allocating)) == ("draft", True)

    assert batches > 2
    assert outcome(finished(study)) == expected


def test_no_page_shows_a_half_written_draft(topic, monkeypatch, admin_client, client):
    study, whole = half_written(topic, monkeypatch)
    home, person = reverse("admin:study", args=[study.pk]), study.participants.first()
    assert "No worker is running" in admin_client.get(home).text
    worker = tasks.claim(Task.ALLOCATE, study.pk)
    page = admin_client.get(home).text
    worker.release(attempts=0)
    assert "Saving assignments: 10 of 24" in page
    assert person.token not in page

    own = ("study", "study_design", "study_delete", "study_cancel_allocation")
    for each in admin.site.get_model_admin(Study).pages:
        if "<int:pk>" in each.route and each.name not in own:
            rest = [person.pk] + ["x"] * 2 if "<int:number>" in each.route else ["x"] * 2
            arguments = [study.pk, *rest][: each.route.count("<")]
            reply = admin_client.post(reverse(f"admin:{each.name}", args=arguments))
            assert (each.name, reply.status_code, reply.url) == (each.name, 302, home)
    for address in (reverse("judge", args=[person.token]), preview_path(study)):
        assert "not open" in client.get(address).text

    assert queues(finished(study)) == whole
    poll = reverse("admin:study_allocating", args=[study.pk])
    assert admin_client.get(poll, headers={"HX-Request": "true"})["HX-Redirect"] == home
    assert "The draft is ready" in admin_client.get(home).text


def test_the_api_refuses_a_half_written_draft_and_answers_with_a_whole_one(
    topic, monkeypatch, admin_user
):
    study, whole = half_written(topic, monkeypatch)
    api, own = APIClient(), "/api/v1/studies/trial/"
    api.force_authenticate(admin_user)
    assert api.get(own).json()["allocating"] is True
    assert api.get("/api/v1/participants/").json()["results"] == []
    for reply in (
        *(api.get(f"{own}{name}/") for name in ("links", "report", "pay")),
        api.get("/api/v1/participants/?study=trial"),
        api.post(f"{own}open/"),
        api.post(f"{own}copy/", {"name": "Twin"}, format="json"),
        api.patch(own, {"debrief": "Bye."}, format="json"),
    ):
        assert (reply.status_code, "is being allocated" in reply.text) == (400, True)

    assert api.post(f"{own}design/", {"ties": True}, format="json").json()["allocating"] is False
    assert queues(study) == whole


def test_a_command_finishes_what_a_crash_left_before_it_reads(topic, monkeypatch):
    _, whole = half_written(topic, monkeypatch)
    assert len(command("export_assignments", "trial").splitlines()) == 1 + len(whole[0])


def test_an_export_that_was_asked_for_earlier_gives_no_half(topic, monkeypatch):
    study, _ = half_written(topic, monkeypatch)
    study.allocating = {}
    with pytest.raises(InputError, match="is being allocated"):
        next(assignment_rows(study))


def test_a_marked_draft_that_has_lost_its_task_gets_one(topic, monkeypatch):
    study, whole = half_written(topic, monkeypatch)
    Task.objects.update(error="MemoryError")
    marks.request_lost_allocations()
    assert Task.objects.get().error == "MemoryError"
    Task.objects.all().delete()
    marks.request_lost_allocations()
    assert queues(finished(study)) == whole


def test_a_failed_task_says_so_and_can_be_tried_again(topic, monkeypatch, admin_client):
    study, whole = half_written(topic, monkeypatch)
    Task.objects.update(error="MemoryError")
    page = admin_client.get(reverse("admin:study", args=[study.pk])).text
    assert "has stopped: MemoryError" in page
    admin_client.post(reverse("admin:study_allocate_again", args=[study.pk]))
    assert queues(finished(study)) == whole


def test_cancelling_leaves_a_clean_draft_that_can_open(topic, monkeypatch, admin_client):
    study, whole = half_written(topic, monkeypatch)
    worker = tasks.claim(Task.ALLOCATE, study.pk)
    cancel = reverse("admin:study_cancel_allocation", args=[study.pk])
    admin_client.post(cancel)
    with pytest.raises(LeaseLost):
        allocate_marked(worker)
    assert queues(finished(study)) == ([], [])

    second_tab = admin_client.post(cancel, follow=True).text
    assert "no allocation left to cancel" in second_tab
    assert "It was cancelled. The draft has no pairs now" in second_tab
    open_study(study)
    assert (study.status, study.allocation_failure, queues(study)) == ("open", "", whole)


def test_a_second_tab_s_design_takes_the_place_of_the_first(topic, monkeypatch, admin_client):
    study = make_study(topic, opened=False, **DESIGN)
    expected = queues(make_study(topic, "twin", opened=False, **DESIGN | {"annotator_count": 2}))
    first = Tab(admin_client, reverse("admin:study_design", args=[study.pk]))
    second = first.duplicate()
    large(monkeypatch)
    assert 'id="task-progress"' in first.save({"instructions": "Read both."}).text
    assert work_until(study, 9)
    assert second.save({"annotator_count": "2"}).saved

    study = finished(study)
    assert (study.instructions, queues(study)) == ("Read both.", expected)


def test_a_half_written_draft_can_be_deleted_from_a_page_that_has_aged(
    topic, monkeypatch, admin_client
):
    study, _ = half_written(topic, monkeypatch)
    tab = Tab(admin_client, reverse("admin:study_delete", args=[study.pk]))
    assert work_until(study, 2)
    worker = tasks.claim(Task.ALLOCATE, study.pk)
    tab.save()
    assert not Study.objects.exists()
    with pytest.raises(LeaseLost):
        worker.check()


@pytest.mark.parametrize(
    "change",
    [
        lambda text: withdraw_text(text, "Rude."),
        lambda text: CounterNarrative.objects.filter(pk=text.pk).update(text="Unseen."),
    ],
)
def test_it_does_not_open_with_texts_that_changed_meanwhile(topic, monkeypatch, change):
    draft = ready_made(topic)
    large(monkeypatch)
    open_study(draft, leave_to_worker)
    assert work_until(draft, 5)
    change(draft.pairs.first().first)

    draft = finished(draft)
    assert (draft.status, queues(draft)[0], draft.pairs.count()) == ("draft", [], 18)
    assert "changed meanwhile" in draft.allocation_failure


def test_a_design_that_the_texts_no_longer_allow_leaves_the_reason(topic, monkeypatch):
    half_written(topic, monkeypatch)
    topic.claims.first().texts.filter(key__in=["1", "2"]).update(status="rejected")
    with pytest.raises(InputError, match=r"saved as a draft.* claim 1 has 6"):
        marks.allocate_here(study := Study.objects.get())
    assert (study.allocating, queues(study)) == ({}, ([], []))


@pytest.mark.parametrize("remove", [QuerySet.delete, deleting.delete])
def test_a_text_that_is_deleted_between_drawing_and_saving_leaves_the_reason(
    transactional_db, topic, monkeypatch, remove
):
    def allocate(*arguments):
        remove(topic.claims.first().texts.filter(key__in=["1", "2"]))
        really(*arguments)

    really = work.allocate
    monkeypatch.setattr(work, "allocate", allocate)
    large(monkeypatch)
    with pytest.raises(CommandError, match="changed meanwhile"):
        command("create_study", "x", "--topic", "moon", "--annotators", 2, "--pairs-per-claim", 5)
    assert (Study.objects.get().allocating, Pair.objects.count()) == ({}, 0)


def test_a_copy_says_so_if_its_original_goes_first(topic, monkeypatch):
    original = ready_made(topic)
    large(monkeypatch)
    copy = redrafting.copy_study(original, "Again", finish=leave_to_worker)
    assert work_until(copy, 2)
    with pytest.raises(InputError, match="is being allocated"):
        saved_again(copy)
    original.delete()
    assert "was deleted" in finished(copy).allocation_failure
    assert not copy.pairs.exists()


def test_an_answer_on_its_way_finds_no_pair_once_the_study_has_gone_back(topic, monkeypatch):
    study = make_study(topic)
    record_answers(person := study.participants.first(), 0)
    on_screen = person.assignments.order_by("position").first()
    large(monkeypatch)
    redrafting.return_to_draft(study, leave_to_worker)
    assert person.assignments.exists()
    assert not Assignment.objects.filter(pk=on_screen.pk).exists()


@pytest.mark.parametrize("many", [False, True])
def test_nothing_is_drawn_under_the_lock(transactional_db, topic, monkeypatch, many):

    def ordered(*arguments):
        locked.append(connection.in_atomic_block)
        return really(*arguments)

    locked, really = [], places.ordered
    monkeypatch.setattr(places, "ordered", ordered)
    if many:
        large(monkeypatch)
    study = make_study(topic)
    redrafting.copy_study(study, "Again")
    redrafting.return_to_draft(study)
    open_study(ready_made(topic))
    assert locked == [False] * 4


def test_a_killed_command_is_finished_by_a_worker_with_the_same_pairs(tmp_path, new_site):
    site, file = new_site(tmp_path), tmp_path / "texts.csv"
    rows = (f"1,The Moon is cheese.,{n},Answer {n}." for n in range(20))
    file.write_text("\n".join(["claim,claim_text,id,text", *rows]))
    site.run("import_texts", file, "--topic", "moon")
    design = "--topic", "moon", "--annotators", 80, "--pairs-per-claim", 100, "--allocation=overlap"
    stored = "SELECT position, left_id, right_id FROM annotation_assignment ORDER BY id"
    with site.started("create_study", "killed", *design) as running:
        wait_for(lambda: site.execute(f"{stored} LIMIT 1"))
        running.process.kill()
        assert running.process.wait() == -signal.SIGKILL
    written = site.execute(stored)
    assert 0 < len(written) < 8000

    site.execute("UPDATE annotation_task SET lease_expires_at = '2000-01-01'")
    with site.started("worker"):
        wait_for(lambda: site.execute("SELECT id FROM annotation_study WHERE allocating = '{}'"))
    whole = site.execute(stored)
    assert (len(whole), whole[: len(written)]) == (8000, written)
