import pytest
from django.core.management import CommandError
from django.urls import reverse

from cnstudy.models import User
from tests.cnstudy.lab import member
from tests.factories import command
from tests.forms import submit
from tests.tabs import Tab


@pytest.fixture
def page(topic):
    member("olive", (topic, "owner"))
    member("nadia", (topic, "owner", "can_spend", "can_see_sensitive"))
    return reverse("admin:topic_members", args=[topic.pk])


def rights(topic):
    hers = topic.memberships.filter(user__username="nadia")
    return hers.values_list("role", "can_spend", "can_see_sensitive").first()


def test_adding_a_member_again_keeps_their_rights(admin_client, topic, page):
    reply = submit(admin_client, page, username="nadia")
    assert rights(topic) == ("owner", True, True)
    assert "already a member" in reply.text


def test_the_command_changes_only_the_rights_that_it_names(topic, page):
    def after(*flags):
        command("member", "nadia", "--topic", "moon", *flags)
        return rights(topic)

    assert after("--role", "researcher") == ("researcher", True, True)
    assert after("--role", "researcher", "--no-sensitive") == ("researcher", True, False)
    assert after("--role", "viewer") == ("viewer", False, False)
    assert after("--role", "none") is None
    assert after("--role", "owner", "--spend") == ("owner", True, False)
    assert after("--role", "owner", "--no-spend") == ("owner", False, False)


def test_an_older_tab_does_not_give_back_what_was_taken(admin_client, topic, page):
    edit = f"{page}?edit={topic.memberships.last().pk}"
    older, oldest = Tab(admin_client, edit), Tab(admin_client, edit)
    submit(admin_client, edit, can_spend="")
    older.save({"role": "researcher"})
    assert rights(topic) == ("researcher", False, True)

    topic.memberships.last().delete()
    assert "no longer a member" in oldest.save().text
    assert rights(topic) is None


def test_a_deactivated_owner_cannot_be_left_in_charge(topic, page):
    User.objects.filter(username="olive").update(is_active=False)
    with pytest.raises(CommandError, match="only owner"):
        command("member", "nadia", "--topic", "moon", "--role", "none")
