import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.test import Client
from django.urls import reverse

from agents.models import ModelProfile
from annotation.models import Claim, CounterNarrative, Study, Topic
from cnstudy.models import User
from tests.cnstudy.lab import member
from tests.factories import command, make_study, make_topic
from tests.forms import submit


@pytest.fixture
def sun(topic):
    return make_topic("sun")


def upload(text):
    return SimpleUploadedFile("file.csv", text.encode())


def test_each_role_and_right_opens_its_own_doors(topic):
    study = make_study(topic)
    ModelProfile.objects.create(name="dry", provider="rehearsal", concurrency=1)
    doors = [
        reverse("admin:study_dashboard", args=[study.pk]),
        reverse("admin:study_settings", args=[study.pk]),
        reverse("admin:topic_members", args=[topic.pk]),
        reverse("admin:run_launch", args=["pilot"]),
        reverse("admin:agents_panel_changelist"),
    ]
    expected = {
        ("viewer",): "10000",
        ("researcher",): "11000",
        ("owner",): "11100",
        ("researcher", "can_spend"): "11010",
        ("viewer", "can_see_sensitive"): "10001",
    }
    for rights, opened in expected.items():
        client = member("-".join(rights), (topic, *rights))
        assert "".join(str(int(client.get(door).status_code == 200)) for door in doors) == opened


def test_an_owner_manages_members_but_cannot_hand_out_money(topic):
    owner, page = member("olive", (topic, "owner")), reverse("admin:topic_members", args=[topic.pk])
    member("nadia")
    assert "no account" in submit(owner, page, username="nobody").text
    assert (
        "Only someone who may spend" in submit(owner, page, username="nadia", can_spend="on").text
    )
    own_rights = f"{page}?edit={topic.memberships.get().pk}"
    assert "only owner" in submit(owner, own_rights, role="viewer").text
    assert list(topic.memberships.values_list("role")) == [("owner",)]

    submit(owner, page, username="nadia", role="viewer")
    command("member", "nadia", "--topic", "moon", "--role", "researcher", "--spend")
    assert topic.memberships.values_list("role", "can_spend").last() == ("researcher", True)
    with pytest.raises(CommandError, match="only owner"):
        command("member", "olive", "--topic", "moon", "--role", "none")
    owner.post(reverse("admin:topic_member_remove", args=[topic.pk, topic.memberships.last().pk]))
    assert topic.memberships.count() == 1


def test_whoever_makes_a_topic_owns_it_and_may_not_spend(topic):
    client = member("rae", (topic, "researcher"))
    texts, judgments = (
        "claim,text\nA false claim,A reply\n",
        "annotator,claim,left,right,kpi,choice\n",
    )
    submit(client, reverse("admin:import_texts"), topic="a", file=upload(texts))
    submit(
        client, reverse("admin:import_judgments"), study="b", file=upload(judgments + "x,1,1,2,1,A")
    )
    submit(client, reverse("admin:annotation_topic_add"), name="C", slug="c")
    submit(client, reverse("admin:load_topic"), shipped="everyday-myths")
    owned = User.objects.get().memberships.filter(role="owner", can_spend=False)
    assert set(owned.values_list("topic__slug", flat=True)) == {"a", "b", "c", "everyday-myths"}


@pytest.mark.parametrize("places", [(), ("viewer",)])
def test_no_form_writes_into_a_topic_that_is_not_theirs_to_change(topic, sun, places):
    client = member("rae", (sun, "owner", "can_see_sensitive"), *[(topic, role) for role in places])
    command("load_topic", "everyday-myths")
    Topic.objects.get(slug="everyday-myths").claims.last().delete()
    study, claim = make_study(topic), topic.claims.first()
    before = [model.objects.count() for model in (Claim, CounterNarrative, Study)]
    pairs = "claim,left_text,right_text\nA new claim,One reply,Another\n"
    judgments = "annotator,claim,left,right,kpi,choice\nx,1,1,2,1,A\n"
    responses = "participant,claim,condition,after\nx,1,control,5\ny,1,facts,4\n"
    ratings = "annotator,claim,text,kpi,rating\nx,1,1,1,4\n"
    attempts = {
        "import_texts": {"topic": "moon", "file": upload("claim,text\n1,A late reply\n")},
        "import_claims": {"topic": "moon", "file": upload("claim\nA late claim\n")},
        "import_pairs": {"topic": "moon", "study": study.slug, "file": upload(pairs)},
        "import_judgments": {"topic": topic.pk, "study": "new", "file": upload(judgments)},
        "import_responses": {"topic": topic.pk, "study": "new", "file": upload(responses)},
        "import_ratings": {"topic": topic.pk, "study": "new", "file": upload(ratings)},
        "load_topic": {"shipped": "everyday-myths"},
        "annotation_claim_add": {"topic": topic.pk, "key": "9", "text": "A late claim"},
        "annotation_counternarrative_add": {"claim": claim.pk, "key": "9", "text": "A reply"},
    }
    for page, fields in attempts.items():
        assert not submit(client, reverse(f"admin:{page}"), **fields).redirect_chain, page
    spare = claim.texts.create(key="spare", text="Spare.")
    for action in ("approve", "delete_selected"):
        chosen = {"action": action, "_selected_action": [spare.pk], "post": "yes"}
        client.post(reverse("admin:annotation_counternarrative_changelist"), chosen)
    assert claim.texts.get(key="spare").status == "pending"
    spare.delete()
    assert [model.objects.count() for model in (Claim, CounterNarrative, Study)] == before
    # In their own topic, the other study's short name only makes a new study.
    submit(client, reverse("admin:import_pairs"), topic="sun", study=study.slug, file=upload(pairs))
    assert sun.studies.get(kind="pairs").slug == f"{study.slug}-2"


def test_an_accounts_own_permissions_stop_at_its_topics(topic, staff_with):
    client = staff_with("view_study")
    inside, outside = make_study(topic), make_study(make_topic("sun"), "other")
    statuses = [
        client.get(reverse("admin:study", args=[s.pk])).status_code for s in (inside, outside)
    ]
    assert statuses == [200, 404]


def test_nobody_promotes_themselves_or_points_a_key_elsewhere(admin_user, staff_with):
    client = staff_with("change_user", "change_modelprofile")
    user = User.objects.get(is_superuser=False)
    every = list(Permission.objects.values_list("pk", flat=True))
    change = reverse("admin:cnstudy_user_change", args=[user.pk])
    assert submit(client, change, is_superuser="on", user_permissions=every).redirect_chain
    user.refresh_from_db()
    assert (user.is_superuser, user.user_permissions.count()) == (False, 2)
    assert (
        client.get(reverse("admin:auth_user_password_change", args=[admin_user.pk])).status_code
        == 404
    )

    fixed = {"provider": "openai-compatible", "base_url": "http://127.0.0.1/a", "key_env": "A"}
    profile = ModelProfile.objects.create(name="m", model_id="m", concurrency=1, **fixed)
    other = {"provider": "anthropic", "base_url": "http://127.0.0.1/b", "key_env": "B"}
    submit(
        client, reverse("admin:agents_modelprofile_change", args=[profile.pk]), name="n", **other
    )
    assert ModelProfile.objects.values("name", *fixed).get() == fixed | {"name": "n"}


def test_ten_wrong_passwords_lock_that_account_out(admin_user):
    def log_in(username, password):
        return Client().post(reverse("admin:login"), {"username": username, "password": password})

    User.objects.create_user("other", password="theirs", is_staff=True)
    assert [log_in("admin", "guess").status_code for _ in range(10)] == [200] * 9 + [429]
    assert "Try again in 15 minutes" in log_in("admin", "password").text
    assert log_in("other", "theirs").status_code == 302


def test_a_list_cannot_be_filtered_by_a_hidden_column(topic):
    make_study(topic, completion_code="C1")
    client, studies = member("val", (topic, "viewer")), reverse("admin:annotation_study_changelist")
    assert (
        "Trial" in client.get(studies, {"topic__id__exact": topic.pk, "status__exact": "open"}).text
    )
    assert client.get(studies, {"completion_code__startswith": "C"}).status_code == 400


def test_a_study_that_a_run_is_writing_is_safe_from_those_who_cannot_stop_it(topic):
    study = make_study(topic, opened=False)
    Study.objects.update(status="building")
    member("rae", (topic, "researcher")).post(reverse("admin:study_delete", args=[study.pk]))
    assert Study.objects.exists()
