from itertools import count

import pytest
from django.apps import apps
from django.db import connection
from django.db.models.signals import post_delete, post_init

from agents.models import Run
from annotation.batches import discarding
from annotation.batches.staging import new_staging_topic
from annotation.models import Assignment, Judgment, Pair, Study, Task, Topic
from annotation.reports.store import Store
from annotation.worker import tasks
from tests.cnstudy.lab import add_scale_studies, everything_stored, make_lab
from tests.factories import make_study, make_topic, record_answers

pytestmark = pytest.mark.usefixtures("db", "small_batches")


class Crash(BaseException):
    pass


def discard(topic):
    tasks.do_here(Task.DISCARD, topic.pk, discarding.discard)


def hide(topic):
    Topic.objects.filter(pk=topic.pk).update(staging=True)
    return topic


def judged_study(topic, slug):
    study = make_study(topic, slug, check_pairs=0)
    first, second = study.participants.all()
    record_answers(first)
    study.participants.filter(pk=first.pk).update(share_of=second)
    return study


def test_a_topic_goes_with_its_studies_runs_and_all_else(transactional_db):
    lab = add_scale_studies(make_lab())
    judged_study(lab.other, "kept")
    discard(hide(lab.topic))
    connection.check_constraints()
    left = {table for table, rows in everything_stored().items() if rows and "agents_" in table}
    assert left == {"agents_modelprofile", "agents_templateversion"} & left
    assert list(Topic._base_manager.all()) == [lab.other]
    assert [study.slug for study in Study._base_manager.all()] == ["kept"]
    assert Judgment.objects.count() == 18


def test_a_crash_after_any_batch_loses_no_real_row_and_the_next_try_finishes(topic, monkeypatch):
    judged_study(topic, "kept")
    before = everything_stored()
    staging = new_staging_topic()
    Study.objects.filter(pk=judged_study(topic, "going").pk).update(topic=staging)
    delete = discarding._delete

    for crashes in count():
        batches = count()

        def second_batch_crashes(model, ids, batches=batches):
            delete(model, ids)
            if next(batches):
                raise Crash

        monkeypatch.setattr(discarding, "_delete", second_batch_crashes)
        try:
            discard(staging)
        except Crash:
            connection.check_constraints()
            assert crashes < 50
        else:
            break
    assert crashes > 10
    assert everything_stored() == before


def test_progress_runs_through_all_tables_and_rows_load_only_for_signals(topic, monkeypatch):
    judged_study(topic, "going")
    noted, loaded = [], []
    monkeypatch.setattr(tasks.TaskLease, "note", lambda _, *progress: noted.append(progress[:2]))

    def load(sender, **_):
        loaded.append(sender)

    post_init.connect(load)
    discard(hide(topic))
    post_init.disconnect(load)
    done, totals = zip(*noted, strict=True)
    assert list(done) == sorted(set(done))
    assert set(totals) == {done[-1]}
    assert set(loaded) <= {Task, *filter(post_delete.has_listeners, (Study, Topic))}


def test_a_real_run_and_a_stored_report_lose_their_study(transactional_db):
    lab = make_lab()
    Run.objects.update(study=lab.study)
    folder = Store(lab.study.pk)._folder
    folder.mkdir(parents=True, exist_ok=True)
    staging = new_staging_topic()
    Study.objects.update(topic=staging)
    discard(staging)
    assert Run.objects.get().study_id is None
    assert not folder.exists()


def test_an_ordinary_topic_is_left_alone(topic):
    judged_study(topic, "kept")
    before = everything_stored()
    discard(topic)
    assert everything_stored() == before


@pytest.mark.parametrize("used", ["claims", "pairs"])
def test_nothing_goes_while_a_real_study_uses_any_of_it(topic, used):
    study, staging = judged_study(topic, "kept"), make_topic("going")
    hidden = make_study(staging, "going")
    if used == "claims":
        study.pairs.update(claim=staging.claims.first())
    else:
        first = Assignment.objects.filter(participant__study=study).first()
        Assignment.objects.filter(pk=first.pk).update(
            pair=Pair._base_manager.filter(study=hidden)[0]
        )
    hide(staging)
    before = everything_stored()
    tasks.request(Task.DISCARD, staging.pk)
    tasks.do_on_worker(Task.DISCARD, staging.pk, discarding.discard)
    assert Task.objects.get().error == discarding.IN_USE
    assert everything_stored() == before


def test_every_foreign_key_has_an_index():
    """Without one, the database reads the whole table for each row that is deleted."""
    missing = []
    with connection.cursor() as cursor:
        for model in apps.get_models(include_auto_created=True):
            found = connection.introspection.get_constraints(cursor, model._meta.db_table).values()
            first = {each["columns"][0] for each in found if each["index"] or each["unique"]}
            keys = (key for key in model._meta.fields if key.is_relation and not key.primary_key)
            missing += [str(key) for key in keys if key.column not in first]
    assert not missing


def test_a_staged_queue_loses_the_pairs_of_a_study_that_goes(topic):
    study, holder = make_study(topic, "going"), make_study(topic, "half-added")
    newcomer = holder.participants.first()
    newcomer.assignments.filter(pk=newcomer.assignments.first().pk).update(pair=study.pairs.first())
    queued = newcomer.assignments.count()
    going, arriving = new_staging_topic(), new_staging_topic()
    Study.objects.filter(pk=study.pk).update(topic=going)
    Study.objects.filter(pk=holder.pk).update(topic=arriving)
    discard(going)
    connection.check_constraints()
    assert newcomer.assignments.count() == queued - 1
