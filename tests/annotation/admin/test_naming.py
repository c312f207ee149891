import json

from django.urls import reverse

from annotation.models import Topic
from tests.annotation.admin.addresses import url
from tests.cnstudy.lab import member
from tests.forms import submit


def add(client, model, **fields):
    return submit(client, reverse(f"admin:annotation_{model}_add"), **fields)


def test_a_topics_short_name_follows_its_name_in_any_script(admin_client, db):
    for name in ("Mythes sur l'été", "Mythes sur l'été", "מיתוסים 2024", "疫苗谣言"):
        add(admin_client, "topic", name=name)
    add(admin_client, "topic", name="Tides", slug="My Tides!")
    body = json.dumps({"name": "Bat myths"})
    member("rae", (Topic.objects.first(), "owner")).post(
        "/api/v1/topics/", body, "application/json"
    )
    assert list(Topic.objects.order_by("pk").values_list("slug", flat=True)) == [
        "mythes-sur-lete",
        "mythes-sur-lete-2",
        "topic",
        "topic-2",
        "my-tides",
        "bat-myths",
    ]


def test_the_ids_in_a_topics_lists_follow_their_names(admin_client, topic):
    typed = {
        "kpis-TOTAL_FORMS": 6,
        **{f"kpis-{row}-question": "Which?" for row in (3, 4, 5)},
        "kpis-3-name": "Trust in source",
        "kpis-4-name": "Доверие",
        "kpis-5-name": "Ясность",
        "themes-TOTAL_FORMS": 3,
        "themes-0-name": "Dry wit",
        "themes-1-name": "व्यंग्य",
        "themes-2-name": "Other",
        "themes-2-key": "dry-wit",
    }
    submit(admin_client, url(topic, "change"), **typed)
    assert [kpi.slug for kpi in topic.kpis.all()][3:] == ["trust_in_source", "kpi", "kpi-2"]
    assert [theme.key for theme in topic.themes.all()] == ["dry-wit-2", "व्यंग्य", "dry-wit"]


def test_new_claims_and_texts_get_the_next_id(admin_client, topic):
    add(admin_client, "claim", topic=topic.pk, text="The Moon is hollow.")
    claim = topic.claims.get(key="3")
    add(admin_client, "counternarrative", claim=claim.pk, text="It rang, but is solid.")
    assert claim.texts.get().key == "7"
    submit(admin_client, url(claim, "change"), key="")
    assert topic.claims.last().key == "3"
