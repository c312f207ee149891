from unittest.mock import patch

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from annotation.exports.rows import judgment_rows
from annotation.models import Membership, Study
from annotation.studies.monitoring import progress_of
from tests.databases import delete_all_rows
from tests.factories import Annotator, command

pytestmark = pytest.mark.slow

FIRST_FORMAT = [(app, "0001_initial") for app in ("cnstudy", "agents", "annotation")]


def store_in_first_format(models):
    def create(model, **fields):
        return models.get_model("annotation", model).objects.create(**fields)

    models.get_model("cnstudy", "User").objects.create(username="rae", is_staff=True)
    topic = create("Topic", slug="moon", name="Moon")
    claim = create("Claim", topic=topic, key="1", text="It is cheese.")
    kpi = create("Kpi", topic=topic, slug="clarity", name="Clarity", question="Clearer?")
    a, b, c = (create("CounterNarrative", claim=claim, key=key, text=key) for key in "abc")
    now = timezone.now()
    create("Study", topic=topic, slug="draft", name="Draft")
    opened = {"status": "open", "opened_at": now, "consent_text": "Old terms."}
    study = create("Study", topic=topic, slug="old", name="Old", **opened)
    create("Question", study=study, kpi=kpi, wording="Clearer?")
    person = create("Participant", study=study, pseudonym="1", consented_at=now)
    for position, right in enumerate((c, b)):
        pair = create("Pair", study=study, claim=claim, first=a, second=right)
        shown = {"participant": person, "pair": pair, "left": a, "right": right}
        assignment = create("Assignment", position=2 - position, done=right == b, **shown)
    create("Judgment", assignment=assignment, kpi=kpi, chosen=b, seconds=2.5, submitted_at=now)


@pytest.fixture
def empty_on_sqlite(transactional_db, tmp_path):
    """Migrating all the way back is slow, so it is done on PostgreSQL alone."""
    if connection.vendor != "sqlite":
        yield
        return
    connection.close()
    with patch.dict(connection.settings_dict, NAME=str(tmp_path / "empty.sqlite3")):
        yield
        connection.close()


def test_a_study_backed_up_in_the_first_format_goes_on(empty_on_sqlite, client, tmp_path):
    """A restore loads the rows into the tables that they came from, and then migrates those."""
    executor = MigrationExecutor(connection)
    latest = executor.loader.graph.leaf_nodes()
    try:
        executor.migrate(FIRST_FORMAT)
        store_in_first_format(executor.loader.project_state(FIRST_FORMAT).apps)
        command("backup", tmp_path / "old.zip")
        delete_all_rows()
        command("restore", tmp_path / "old.zip")
        assert not MigrationExecutor(connection).migration_plan(latest)
    finally:
        MigrationExecutor(connection).migrate(latest)

    members = Membership.objects.values_list("user__username", "topic__slug", "role")
    assert list(members) == [("rae", "moon", "account")]
    study = Study.objects.get(slug="old")
    [progress] = progress_of(study)
    assert (progress.done, progress.right_pairs, progress.fast) == (1, 1, 1)
    assert progress.participant.consent.text == "Old terms."
    assert len(set(Study.objects.values_list("join_token"))) == 2
    Annotator(client, progress.participant).judge_all()
    assert [row["chosen"] for row in judgment_rows(study)] == ["b", "a"]
