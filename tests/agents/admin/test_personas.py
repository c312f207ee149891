from django.urls import reverse

from agents.material.handles import mask_post
from tests.forms import submit


def test_a_hand_written_summary_is_masked_as_posts_are(admin_client, topic):
    panel = topic.panels.create(name="Doubters")
    persona = panel.personas.create(pseudonym="Reader", summary="Doubts.")
    words = (
        "Follows u/sky-watcher and thanks@skywatch, at https://example.org/sky or sky@example.org"
    )
    page = reverse("admin:agents_panel_change", args=[panel.pk])
    submit(admin_client, page, **{"personas-0-summary": words, "personas-0-own_posts": words})
    persona.refresh_from_db()
    assert [persona.summary] == persona.own_posts == [mask_post(words)]
    assert "sky" not in persona.summary
