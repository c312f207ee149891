from django.urls import reverse

from agents.models import ModelProfile
from tests.tabs import Tab


def test_the_connection_test_tries_what_is_typed_and_saves_nothing(
    admin_client, staff_with, monkeypatch
):
    monkeypatch.setattr("agents.admin.profiles.probe", lambda s: f"{s.model_id} at {s.base_url}")
    saved = {"model_id": "saved", "base_url": "http://127.0.0.1/saved"}
    profile = ModelProfile.objects.create(
        name="own", provider="openai-compatible", concurrency=1, **saved
    )
    page = Tab(admin_client, reverse("admin:agents_modelprofile_change", args=[profile.pk]))

    def tried(client, **typed):
        url = reverse("admin:model_test", args=[profile.pk])
        return client.post(url, page.fields | typed, headers={"HX-Request": "true"}).text

    typed = {"model_id": "typed", "base_url": "http://127.0.0.1/typed"}
    assert "typed at http://127.0.0.1/typed" in tried(admin_client, **typed)
    # Only a superuser decides where a key is sent.
    assert "typed at http://127.0.0.1/saved" in tried(staff_with("change_modelprofile"), **typed)
    assert "Concurrency: Enter a whole number" in tried(admin_client, concurrency="many")
    assert ModelProfile.objects.values(*saved).get() == saved
