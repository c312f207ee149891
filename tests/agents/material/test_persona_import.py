import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from agents.material.persona_import import import_personas
from agents.models import Panel, Persona
from annotation.errors import InputError
from tests.forms import submit

HEADER = "pseudonym,summary,invented,own_posts,held_out_posts\n"
FILE = HEADER + 'Reader 1,Trusts @some_guru.,FALSE,"Ask @some_guru\nSecond post",\n'


def test_personas_are_masked_and_added_once(admin_client, topic):
    file = SimpleUploadedFile("panel.csv", FILE.encode())
    submit(admin_client, reverse("admin:import_personas"), name="Doubters", file=file)
    assert import_personas(FILE.encode(), "panel.csv", topic, "Doubters").added == 0
    stored = Persona.objects.values_list("summary", "invented", "own_posts").get()
    assert stored == ("Trusts @someone.", False, ["Ask @someone", "Second post"])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("@real,Doubts.,1,,", "looks like a handle"),
        ("a,Doubts.,,,", "say whether the persona is invented"),
        ("a,Doubts.,1,,\na,Believes.,1,,", "another persona has this pseudonym"),
        ("a,Doubts.,1,the moon is made of cheese,the moon is made of cheese", "held-out post"),
    ],
)
def test_a_bad_persona_is_named_and_no_panel_is_made(topic, rows, cause):
    with pytest.raises(InputError, match=cause):
        import_personas(f"{HEADER}{rows}\n".encode(), "panel.csv", topic, "Doubters")
    assert not Panel.objects.exists()
