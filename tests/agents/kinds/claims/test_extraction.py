import importlib.util
from collections import Counter

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.kinds.claims import steps
from agents.material.posts.importing import import_posts
from agents.models import EmbeddedBatch, PostSet, Run
from annotation.errors import InputError
from benchmarks.planted_posts import STRAY, TOPICS, planted_posts
from tests.agents.runs.driving import report
from tests.agents.studying import csv_bytes, start, table
from tests.factories import command
from tests.forms import submit
from tests.requirements import require

EXTRACT = ("extract_claims", "--topic", "moon")


def decisions(run):
    return [(r["status"], r["claim"], r["size_with_merged"]) for r in report(run)["clusters"]]


@pytest.mark.local_model
def test_the_real_minilm_recovers_planted_topics(moon, tmp_path):
    require(importlib.util.find_spec("sentence_transformers"), "needs: make install-models")
    truth = planted_posts(200)
    import_posts(csv_bytes(["text"], *([post] for post in truth)), "posts.csv", moon)
    found = {}
    for row in table(start(*EXTRACT, model="dry"), "posts"):
        found.setdefault(row["cluster"], Counter())[truth[row["text"]]] += 1
    found.pop(None, None)
    leading = [topics.most_common(1)[0] for topics in found.values()]
    assert {topic for topic, _ in leading} >= set(TOPICS)
    assert len(found) <= len(TOPICS) + 3
    assert sum(size for topic, size in leading if topic != STRAY) >= 0.95 * 180

    with pytest.raises(CommandError, match=f"embedding model {tmp_path} could not be loaded"):
        start(*EXTRACT, "--embedding-model", tmp_path, model="dry")


def test_each_cluster_gets_a_draft_from_its_own_posts(embedded, drafter):
    run = start(*EXTRACT)
    found = report(run)
    assert (found["posts"], found["different"], found["unclustered"]) == (38, 36, 0)
    assert [(row["size"], row["draft"]) for row in found["clusters"]] == [
        (16, "A myth about goldfish."),
        (12, "A myth about lightning."),
        (8, "A myth about sugar."),
    ]
    assert {(row["cluster"], row["text"].split()[1]) for row in table(run, "posts")} == {
        (1, "goldfish"),
        (2, "lightning"),
        (3, "sugar"),
    }
    assert "Secret" not in str(found)
    assert (run.topic.claims.count(), EmbeddedBatch.objects.count()) == (2, 0)


def test_words_from_the_posts_are_on_the_review_page_alone(embedded, drafter, admin_client):
    drafter.edit = lambda request, content: content
    run = start(*EXTRACT)
    page = command("run_report", run.pk, "--format", "html")
    assert "goldfish" not in f"{report(run)} {table(run, 'clusters')} {page}"
    assert "posts: goldfish" in admin_client.get(reverse("admin:run_claims", args=[run.pk])).text


def test_a_resumed_run_embeds_no_post_twice(embedded, drafter, monkeypatch):
    embed = steps.embed

    def failing(name, texts):
        if len(embedded) == 20:
            raise InputError("Out of memory.")
        return embed(name, texts)

    monkeypatch.setattr(steps, "embed", failing)
    with pytest.raises(CommandError, match="Out of memory"):
        start(*EXTRACT)
    assert report(Run.objects.get())["progress"] == {"done": 2, "total": 6}
    monkeypatch.setattr(steps, "embed", embed)
    run = start("resume", Run.objects.get().pk, model=None)
    assert (len(embedded), len(set(embedded)), run.clusters.count()) == (36, 36, 3)


def test_drafts_are_accepted_edited_and_merged_once(embedded, drafter, admin_client):
    run = start(*EXTRACT)
    theme = run.topic.themes.create(key="1", name="Animals")
    url = reverse("admin:run_claims", args=[run.pk])
    assert "Secret goldfish post" in admin_client.get(url).text
    changes = {
        "cluster-1-decision": "accepted",
        "cluster-1-wording": "Goldfish  forget.",
        "cluster-1-theme": theme.pk,
        "cluster-3-decision": "merge-1",
    }
    for _ in range(2):
        submit(admin_client, url, **changes)
    assert decisions(run) == [
        ("accepted", "3", 24),
        ("undecided", None, 12),
        ("merged", None, None),
    ]
    submit(admin_client, url, accept_rest="")
    assert list(run.topic.claims.values_list("key", "text", "theme"))[2:] == [
        ("3", "Goldfish forget.", theme.pk),
        ("4", "A myth about lightning.", None),
    ]
    run.topic.claims.get(key="4").delete()
    assert decisions(run)[1] == ("undecided", None, 12)


def test_merges_follow_their_chain_and_bad_decisions_change_nothing(embedded, drafter):
    run = start(*EXTRACT)
    before = decisions(run)
    for options, message in [
        (["--accept=3", "--merge=1=2", "--merge=2=1"], "in a circle"),
        (["--merge=1=2", "--reject=2"], "which is rejected"),
        (["--accept=1", "--edit=1= "], "no wording to accept"),
        (["--accept=1", "--reject=1"], "more than one decision"),
        (["--merge=1=9"], "no cluster 9"),
    ]:
        with pytest.raises(CommandError, match=message):
            command("review_claims", run.pk, *options)
    assert (decisions(run), run.topic.claims.count()) == (before, 2)
    command("review_claims", run.pk, "--merge=1=2", "--merge=2=3", "--edit=3=the moon is cheese 1")
    command("review_claims", run.pk, "--accept-rest")
    assert decisions(run) == [("merged", None, None)] * 2 + [("accepted", "1", 36)]


def test_a_refused_draft_is_left_empty_and_reported(embedded, drafter):
    draft = drafter.edit
    drafter.edit = lambda request, content: (
        "No." if "goldfish" in request.user else draft(request, content)
    )
    found = report(start(*EXTRACT, "--most-claims", 2))
    assert [row["draft"] for row in found["clusters"]] == ["", "A myth about lightning.", ""]
    for warning in ("Cluster 1 (16 posts)", "the 2 largest clusters"):
        assert warning in " ".join(found["warnings"])


def test_too_few_posts_or_no_clusters_get_an_explanation(embedded, drafter, admin_client):
    with pytest.raises(CommandError, match="need 40 different ones, and there are 36"):
        start(*EXTRACT, "--min-size", 20)
    run = start(*EXTRACT, "--min-size", 18)
    assert "No 18 posts stand apart" in admin_client.get(reverse("admin:run", args=[run.pk])).text
    assert drafter.requests == []


def test_deleting_the_posts_removes_them_from_the_review(embedded, drafter, admin_client):
    run = start(*EXTRACT)
    submit(admin_client, reverse("admin:agents_postset_delete", args=[PostSet.objects.get().pk]))
    page = admin_client.get(reverse("admin:run_claims", args=[run.pk])).text
    assert ("Secret" in page, "posts have been deleted" in page) == (False, True)
    assert table(run, "posts") == []
