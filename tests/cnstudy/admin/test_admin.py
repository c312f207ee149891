import logging

import pytest
from django.contrib import admin
from django.urls import reverse

from cnstudy.admin.first_account import first_account_path
from cnstudy.models import User
from cnstudy.serving.logs import RedactingFormatter
from tests.factories import make_study
from tests.forms import submit

ACCOUNT = {"username": "first", "password1": "correct horse 9", "password2": "correct horse 9"}


def test_every_list_and_add_form_opens(admin_client, topic):
    make_study(topic)
    statuses = {
        (model._meta.model_name, page): admin_client.get(
            reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}"), follow=True
        ).status_code
        for model in admin.site._registry
        for page in ("changelist", "add")
    }
    assert {page: code for page, code in statuses.items() if code != 200} == {("call", "add"): 403}


def test_every_own_page_needs_a_login_and_a_permission(client, staff_with):
    pages = [page for site in admin.site._registry.values() for page in getattr(site, "pages", ())]
    assert len(pages) > 20
    outsider = staff_with()
    for page in pages:
        url = reverse(f"admin:{page.name}", args=[1] * page.route.count("<"))
        assert "/login/" in client.get(url).headers["Location"]
        assert outsider.get(url).status_code == 403


def test_the_first_account_link_works_once(client, db):
    assert client.post("/first-account/guess/", ACCOUNT).status_code == 404
    assert (
        "too short"
        in submit(
            client, first_account_path(), **ACCOUNT | {"password2": "a", "password1": "a"}
        ).text
    )
    assert "Bring replies" in submit(client, first_account_path(), **ACCOUNT).text
    client.post(first_account_path(), ACCOUNT | {"username": "second"})
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]


def test_logs_hide_the_tokens_in_links():
    record = logging.makeLogRecord({"msg": "Error: /judge/abc-123/withdraw/"})
    assert RedactingFormatter().format(record) == "Error: /judge/[hidden]/withdraw/"


@pytest.mark.parametrize(("page", "status"), [("1", 200), ("nan", 404), ("2", 404), ("-1", 404)])
def test_the_search_refuses_a_page_that_it_lacks(admin_client, page, status):
    assert admin_client.get("/admin/search/", {"s": "stud", "page": page}).status_code == status
